"""The training loop under Ray Train."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ray
import ray.train
import ray.train.torch
import torch
from ray.util.queue import Queue
from torch import nn

from eigen_ray.cluster.rendezvous import torch_config
from eigen_ray.cluster.resources import Workers
from eigen_ray.errors import EigenRayError
from eigen_ray.storage import Location
from eigen_ray.training.loop import PROGRESS, Trainer, Worker
from eigen_ray.training.stage import Stage

_RESTARTS = 3


def train_on_ray(
    stage: Stage,
    workers: Workers,
    checkpoints: Location,
    folder: Path,
    stepped: Callable[[int], None],
) -> list[str]:
    """Train, put the weights in `folder`, and give the fields that were not learnt.

    The run is named after its data and settings, so it resumes from its own checkpoints only.
    """
    name = stage.fingerprint()
    with (
        _listening(stepped) as news,
        tempfile.TemporaryDirectory() as meeting_place,
    ):
        trainer = ray.train.torch.TorchTrainer(
            _train,
            train_loop_config={"stage": ray.put(stage), "news": news},
            torch_config=torch_config(meeting_place),
            scaling_config=ray.train.ScalingConfig(
                num_workers=workers.count,
                use_gpu=workers.gpu,
                resources_per_worker={"GPU": 1} if workers.gpu else {"CPU": workers.cpus},
            ),
            run_config=ray.train.RunConfig(
                name=name,
                storage_path=checkpoints.path,
                storage_filesystem=checkpoints.filesystem,
                checkpoint_config=ray.train.CheckpointConfig(num_to_keep=1),
                failure_config=ray.train.FailureConfig(
                    max_failures=_RESTARTS, controller_failure_limit=_RESTARTS
                ),
            ),
        )
        try:
            result = trainer.fit()
        except ray.train.TrainingFailedError as error:
            raise EigenRayError(
                f"Training failed: {str(error).strip().splitlines()[-1]} "
                "The same command resumes it; --verbose shows more."
            ) from error
    outcome = result.metrics
    if "error" not in outcome:
        with result.checkpoint.as_directory() as weights:
            shutil.copytree(weights, folder, dirs_exist_ok=True)
    (checkpoints / name).delete()
    if "error" in outcome:
        raise EigenRayError(outcome["error"])
    return outcome["unlearnt"]


class _RayWorker(Worker):
    def __init__(self, news: Queue) -> None:
        context = ray.train.get_context()
        self.rank, self.count = context.get_world_rank(), context.get_world_size()
        # A node may declare a GPU that it lacks, as those of a trial cluster do.
        usable = torch.cuda.is_available()
        self.device = ray.train.torch.get_device() if usable else torch.device("cpu")
        self.stepped = lambda step: news.put(step) if self.rank == 0 else None

    def wrap(self, model: nn.Module) -> nn.Module:
        # A step leaves out other types' heads, and parts of a backbone such as its pooler.
        return ray.train.torch.prepare_model(
            model, self.device, parallel_strategy_kwargs={"find_unused_parameters": True}
        )

    def restore(self, trainer: Trainer) -> None:
        if checkpoint := ray.train.get_checkpoint():
            with checkpoint.as_directory() as folder:
                if Path(folder, PROGRESS).exists():  # Otherwise it is a finished run's result.
                    trainer.load(Path(folder))

    def checkpoint(self, trainer: Trainer) -> None:
        self.report({"step": trainer.step}, trainer.save)

    def report(self, metrics: dict[str, Any], write: Callable[[Path], object]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            if self.rank == 0:
                write(Path(folder))
            checkpoint = ray.train.Checkpoint.from_directory(folder) if self.rank == 0 else None
            ray.train.report(metrics, checkpoint)


def _train(config: dict[str, Any]) -> None:
    worker = _RayWorker(config["news"])
    try:
        trainer = Trainer(ray.get(config["stage"]), worker)
        trainer.run()
    except EigenRayError as error:
        # Raising would only make Ray try again. Metrics are kept only with a checkpoint.
        worker.report({"error": str(error)}, lambda folder: (folder / "failed").touch())
    else:
        worker.report({"unlearnt": trainer.unlearnt_fields()}, trainer.export)


@contextmanager
def _listening(hear: Callable[[int], None]) -> Iterator[Queue]:
    """A queue for step numbers. Ray Train's own reports would stall the workers to pass them."""
    news = Queue(actor_options={"num_cpus": 0, "label_selector": _this_node()})

    def listen() -> None:
        try:
            while (step := news.get()) is not None:
                hear(step)
        except ray.exceptions.RayError:
            return

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    try:
        yield news
        news.put(None)
        listener.join()
    finally:
        news.shutdown(force=True)


def _this_node() -> dict[str, str]:
    return {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
