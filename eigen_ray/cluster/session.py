"""Starting a private Ray, or joining a cluster."""

import logging
import os
import secrets
import socket
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from eigen_ray.errors import EigenRayError
from eigen_ray.privacy import NO_TELEMETRY, silence_telemetry

_TOKEN = secrets.token_hex(32)
_SOCKET_ROOM = 25  # Ray's sockets lie deep in its folder, and their paths may have 107 bytes.


def cluster_address(given: str | None) -> str | None:
    address = given or os.environ.get("RAY_ADDRESS")
    return None if address in ("", "local") else address


@contextmanager
def ray_session(
    address: str | None = None, *, verbose: bool = False, cpus: int | None = None
) -> Iterator[None]:
    """Be connected to Ray. A connection that the caller has made already is used, and kept.

    `cpus` is how many a private Ray counts, if not the machine's own.
    """
    silence_telemetry()
    import ray

    with ExitStack() as stack:
        if not ray.is_initialized():
            level = "INFO" if verbose else "CRITICAL"
            options = {"log_to_driver": verbose, "logging_level": level}
            workers = dict(NO_TELEMETRY)
            if address := cluster_address(address):
                stack.callback(ray.shutdown)
                _join(address, options | {"runtime_env": {"env_vars": workers}})
            else:
                folder = stack.enter_context(private_environment())
                stack.callback(ray.shutdown)
                with no_cloud_probe(folder) as home:
                    ray.init(
                        address="local",
                        num_cpus=cpus,
                        include_dashboard=False,
                        runtime_env={"env_vars": workers | {"HOME": home}},
                        _temp_dir=str(folder),
                        **options,
                    )
        _configure_libraries(stack, verbose)
        yield


@contextmanager
def private_environment() -> Iterator[Path]:
    """Settings under which Ray uses loopback and a token, and a folder that is deleted after.

    Ray's logs and spilled objects go in that folder, since they may hold documents' text.
    """
    settings = {
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    }
    parent = tempfile.gettempdir() if len(tempfile.gettempdir()) <= _SOCKET_ROOM else "/tmp"
    try:
        with (
            _environment(settings),
            tempfile.TemporaryDirectory("", "er", parent, ignore_cleanup_errors=True) as folder,
        ):
            _reread_environment()
            yield Path(folder)
    finally:
        _reread_environment()


@contextmanager
def no_cloud_probe(folder: Path) -> Iterator[str]:
    """Start a head node within this. It gives the real home folder, for the workers.

    Whatever its settings, a head asks cloud metadata addresses where it is, unless its home
    folder has this file.
    """
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    home = str(Path.home())
    # Packages installed with `pip --user` must still be found.
    user_base = os.environ.get("PYTHONUSERBASE", f"{home}/.local")
    with _environment({"HOME": str(folder), "PYTHONUSERBASE": user_base}):
        yield home


def _join(address: str, options: dict[str, Any]) -> None:
    import ray

    try:
        if "://" in address:
            raise ConnectionError("it should be the head's HOST:PORT, usually port 6379")
        if address != "auto":
            # Ray itself would keep trying for minutes.
            head = urlsplit(f"//{address}")
            socket.create_connection((head.hostname, head.port or 6379), timeout=10).close()
        ray.init(address=address, **options)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise EigenRayError(
            f"Cannot join the Ray cluster at {address}: {cause}. "
            "Check --address or RAY_ADDRESS, and RAY_AUTH_TOKEN."
        ) from None


def _configure_libraries(stack: ExitStack, verbose: bool) -> None:
    import ray.data

    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = verbose
    context.print_on_execution_start = verbose
    warnings.filterwarnings("ignore", message=".*ray_remote_args")
    for name in () if verbose else ("ray.data", "ray.train", "ray.serve"):
        logger = logging.getLogger(name)
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)


def _reread_environment() -> None:
    """Ray reads these two settings once, which may have been before they changed."""
    from ray._private import ray_constants
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    ray_constants.ENABLE_RAY_CLUSTER = ray_constants.env_bool(
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", sys.platform == "linux"
    )
    AuthenticationTokenLoader.instance().reset_cache()


@contextmanager
def _environment(settings: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in settings}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name, held in before.items():
            if held is None:
                del os.environ[name]
            else:
                os.environ[name] = held
