"""One command's run: on Ray or in this process, with its work folder and progress."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack

import pyarrow as pa

from eigen_ray.batch.inputs import Input, inputs_to_arrow
from eigen_ray.batch.steps import Step
from eigen_ray.batch.work import WorkFolder
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.session import cluster_address, ray_session
from eigen_ray.storage import Location

_FEW_FILES = 20
_WORD_DOCUMENTS_PER_FILE = 10  # In cost, roughly.


class Runner(ExitStack):
    """Ray starts when first needed, and stops when the run is left."""

    def __init__(self, options: RunOptions | None) -> None:
        super().__init__()
        self.options = options or RunOptions()
        self._connected = False
        if not cluster_address(self.options.address):
            # Otherwise S3 without credentials ends by asking the EC2 metadata address for some.
            os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")

    def connect(self) -> None:
        if not self._connected:
            self.enter_context(ray_session(self.options.address, verbose=self.options.verbose))
            self._connected = True

    def work_folder(self, out: Location | None = None) -> WorkFolder | None:
        """The folder that was named, else one beside the output. No output, no kept text."""
        if self.options.work is not None:
            return WorkFolder(Location.of(self.options.work))
        return None if out is None else WorkFolder(out.beside(".work"))

    def run(
        self, inputs: Sequence[Input], steps: Sequence[Step], known: Mapping[str, str] | None = None
    ) -> Iterator[pa.Table]:
        """Pass inputs through the steps. Rows come out in the order that they went in."""
        title, done = steps[-1].title, 0
        self.options.progress(title, done, len(inputs))
        table = inputs_to_arrow(inputs, known or {})
        if self._wants_ray(inputs):
            self.connect()
            from eigen_ray.cluster.data import run_on_ray

            results = run_on_ray(table, steps)
        else:
            results = _run_here(table, steps)
        for result in results:
            done += len(result)
            self.options.progress(title, done, len(inputs))
            yield result

    def _wants_ray(self, inputs: Sequence[Input]) -> bool:
        if self.options.ray is not None:
            return self.options.ray
        size = sum(1 if item.kind == "file" else 1 / _WORD_DOCUMENTS_PER_FILE for item in inputs)
        return self._connected or bool(self.options.address) or size > _FEW_FILES


def _run_here(inputs: pa.Table, steps: Sequence[Step]) -> Iterator[pa.Table]:
    try:
        steps[-1].child.start()  # The model loads while the first file is read.
        for row in range(len(inputs)):
            table = inputs.slice(row, 1)
            for step in steps:
                table = step(table)
            yield table
    finally:
        for step in steps:
            step.child.close()
