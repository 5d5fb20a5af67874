"""Steps as a streaming Ray Data pipeline."""

import logging
import time
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import ray.data
from ray.exceptions import RayError

from eigen_ray.batch.steps import Step
from eigen_ray.cluster.resources import cpu_actor_count, gpu_count
from eigen_ray.errors import EigenRayError

log = logging.getLogger(__name__)

_FATAL = "fatal"
_FRUITLESS_ROUNDS = 4
_BLOCKS_PER_ACTOR = 16
_LARGEST_BLOCK = 32
_PAUSE = 3  # Seconds, for the cluster to notice a lost node.


class StepActor:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps

    def __call__(self, table: pa.Table) -> pa.Table:
        try:
            for step in self._steps if _FATAL not in table.column_names else ():
                table = step(table)
        except EigenRayError as error:
            # As data, the message arrives as written; Ray would bury an exception in its own.
            return pa.table({_FATAL: [str(error)]})
        return table


def run_on_ray(inputs: pa.Table, steps: Sequence[Step]) -> Iterator[pa.Table]:
    """Give each input's row once, in order, though actors or nodes die on the way.

    Ray would restart a lost actor for ever, and wait for it even where no node is left to hold it.
    Instead the pipeline fails, and is laid out again for the remaining inputs and nodes.
    """
    fruitless = 0
    while len(inputs):
        done: list[str] = []
        try:
            for table in _pipeline(inputs, steps):
                if _FATAL in table.column_names:
                    raise EigenRayError(table[_FATAL].drop_null()[0].as_py())
                done += table["id"].to_pylist()
                yield table
            return
        except RayError as error:
            fruitless = 0 if done else fruitless + 1
            if fruitless >= _FRUITLESS_ROUNDS:
                raise EigenRayError(
                    f"Ray's workers keep failing ({type(error).__name__}). Check that every node "
                    "has this version of eigen-ray; --verbose shows more."
                ) from error
            log.warning("A Ray worker was lost; going on with the remaining documents.")
            inputs = inputs.filter(pc.invert(pc.is_in(inputs["id"], pa.array(done, pa.string()))))
            time.sleep(_PAUSE * (1 + fruitless))


def _pipeline(inputs: pa.Table, steps: Sequence[Step]) -> Iterator[pa.Table]:
    actors, gpus = cpu_actor_count(), gpu_count(alive=True)
    size = min(max(len(inputs) // (actors * _BLOCKS_PER_ACTOR), 1), _LARGEST_BLOCK)
    blocks = [inputs.slice(start, size) for start in range(0, len(inputs), size)]
    dataset = ray.data.from_arrow(blocks)
    dataset.context.execution_options.preserve_order = True
    # Each document has a deadline of its own, and a long one may rightly take hours.
    dataset.context.execution_no_progress_timeout_s = -1

    # Without GPUs one pool does every step: two pools could not share few cores evenly.
    on_gpu = [step for step in steps if step.uses_gpu and gpus]
    on_cpu = [step for step in steps if step not in on_gpu]
    for stage, count, cpus in ((on_cpu, actors, 1), (on_gpu, gpus, 0)):
        if stage:
            count = min(count, len(blocks))
            # The pool grows from what is there now, and the autoscaler follows its demand.
            first = min(count, max(cpu_actor_count(alive=True), 1)) if cpus else count
            dataset = dataset.map_batches(
                StepActor,
                fn_constructor_args=[stage],
                compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=first, max_size=count),
                batch_format="pyarrow",
                batch_size=None if cpus else size,
                num_cpus=cpus,
                num_gpus=1 - cpus,
                max_restarts=0,
                scheduling_strategy="DEFAULT",  # Unlike SPREAD, it keeps off GPU nodes.
            )
    yield from dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
