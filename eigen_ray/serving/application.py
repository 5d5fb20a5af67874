"""Putting the deployments together, and running them."""

import logging
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import ray
from ray import serve
from ray._private.utils import get_num_cpus

from eigen_ray import starters
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.resources import cpu_actor_count, gpu_count
from eigen_ray.cluster.session import cluster_address, ray_session
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import Model
from eigen_ray.privacy import NO_TELEMETRY
from eigen_ray.serving.ingress import Ingress
from eigen_ray.serving.replicas import BATCH, Extracting, Reading
from eigen_ray.serving.settings import ServingSettings, key_digest
from eigen_ray.serving.versions import Snapshot
from eigen_ray.storage import PathLike

NAME = "eigen-ray"
_GPU_SHARE = 0.25
_LOGGING = {"log_level": "WARNING", "enable_access_log": False}


def build(arguments: dict[str, Any]) -> Any:
    """The `import_path` for a Serve configuration. Its `args` are `models`, and any settings."""
    settings = ServingSettings(**{k: held for k, held in arguments.items() if k != "models"})
    return _bind(_open(arguments.get("models", [])), settings, key_digest(settings.host))


@contextmanager
def serving(
    given: Sequence[PathLike], settings: ServingSettings, options: RunOptions
) -> Iterator[str]:
    """Gives the server's URL, once it answers."""
    key, models = key_digest(settings.host), _open(given)
    for model in models.values():  # Serve would bury the reason in a replica's log.
        Snapshot.of(model.folder).try_out(model.folder, settings.limits)
    private, cpus = not cluster_address(options.address) and not ray.is_initialized(), None
    if private:
        _expect_free(settings.host, settings.port)
        settings = _sized(settings, get_num_cpus())
        # Ray's CPUs are only bookkeeping. With just the real ones, idle replicas would bar others.
        cpus = (settings.max_readers or 0) + len(models) * (settings.max_replicas or 0)
    with ray_session(options.address, verbose=options.verbose, cpus=cpus):
        logging.getLogger("ray.serve").setLevel(logging.INFO if options.verbose else logging.ERROR)
        application = _bind(models, settings, key)
        try:
            serve.start(
                http_options={"host": settings.host, "port": settings.port}, logging_config=_LOGGING
            )
            serve.run(application, name=NAME, logging_config=_LOGGING)
        except (RuntimeError, ray.serve.exceptions.RayServeException) as error:
            raise EigenRayError(
                f"The server did not start: {str(error).strip().splitlines()[-1]} "
                "--verbose shows more."
            ) from error
        try:
            host = f"[{settings.host}]" if ":" in settings.host else settings.host
            yield f"http://{host}:{settings.port}"
        finally:
            serve.delete(NAME)


def _open(given: Sequence[PathLike]) -> dict[str, Model]:
    models: dict[str, Model] = {}
    for model in (Model.open(starters.locate(each)) for each in given):
        if (other := models.setdefault(model.card.type.name, model)) is not model:
            raise EigenRayError(
                f"{other.folder} and {model.folder} are both of the type "
                f"{model.card.type.name!r}. Serve one."
            )
    if not models:
        raise EigenRayError("There is nothing to serve. Name a model.")
    return models


def _sized(settings: ServingSettings, cpus: int) -> ServingSettings:
    most = max(cpus, settings.min_replicas, 1)
    sizes = {name: getattr(settings, name) or most for name in ("max_readers", "max_replicas")}
    return settings.model_copy(update=sizes)


def _bind(models: Mapping[str, Model], settings: ServingSettings, key: bytes | None) -> Any:
    # No deployment may grow so far that another cannot get its first replica.
    cpus, gpu = cpu_actor_count(memory=0), _GPU_SHARE if gpu_count() else 0
    if cpus < (needed := (len(models) + 1) * max(settings.min_replicas, 1)):
        raise EigenRayError(
            f"Serving these needs {needed} CPUs, and the cluster has {cpus}. Add nodes."
        )
    spare = cpus - needed + max(settings.min_replicas, 1)
    if not settings.max_replicas:
        settings = settings.model_copy(
            update={"max_replicas": max(spare // (4 * len(models)), settings.min_replicas, 1)}
        )
    settings = _sized(settings, cpus - len(models) * (settings.max_replicas or 0))

    def scaling(most: int | None, busy: float) -> dict[str, Any]:
        return {
            "min_replicas": min(settings.min_replicas, most or 1),
            "max_replicas": most,
            "target_ongoing_requests": busy,
            "upscale_delay_s": settings.upscale_delay,
            "downscale_delay_s": settings.downscale_delay,
            "metrics_interval_s": 1,
            "look_back_period_s": 3,
        }

    def deployment(cls: type, name: str, gpus: float = 0, cpus: float = 1, **options: Any) -> Any:
        return serve.deployment(
            cls,
            name=name,
            ray_actor_options={
                "num_cpus": cpus,
                "num_gpus": gpus,
                "runtime_env": {"env_vars": NO_TELEMETRY},
            },
            max_constructor_retry_count=3,
            max_surge_percent=100,
            graceful_shutdown_wait_loop_s=0.5,
            graceful_shutdown_timeout_s=settings.timeout,
            **options,
        )

    reading = deployment(
        Reading,
        "reading",
        max_ongoing_requests=2,
        autoscaling_config=scaling(settings.max_readers, 1),
    )
    extracting = {
        name: deployment(
            Extracting,
            f"extracting-{name}",
            gpus=gpu if model.card.uses_tagger else 0,
            max_ongoing_requests=2 * BATCH,
            autoscaling_config=scaling(settings.max_replicas, BATCH / 2),
        ).bind(model.folder, settings.limits)
        for name, model in models.items()
    }
    # Room to refuse: past this, requests would wait in Serve's proxy instead.
    room = 2 * settings.queue * len(models) + 256
    ingress = deployment(
        Ingress,
        "ingress",
        cpus=0,
        max_ongoing_requests=room,
        max_queued_requests=room,
        backpressure_config={"status_code": 503, "retry_after_s": 2},
    )
    folders = {name: model.folder for name, model in models.items()}
    return ingress.bind(
        folders, settings, key, reading.bind(settings.limits, len(models)), extracting
    )


def _expect_free(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise EigenRayError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port."
        ) from None
