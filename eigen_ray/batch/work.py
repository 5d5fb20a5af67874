"""A run's work folder: the one place, beside its output, where read text is kept."""

from contextlib import suppress

import pyarrow as pa

from eigen_ray.document import Document, Page, documents_from_arrow, documents_to_arrow
from eigen_ray.errors import EigenRayError
from eigen_ray.storage import Location

MARKER = "_eigen_ray_work.txt"
_EXPLANATION = (
    "eigen-ray keeps text read from your documents, and unfinished work, in this folder.\n"
    "It is as private as the documents. Deleting it loses only time.\n"
)


class WorkFolder:
    def __init__(self, location: Location) -> None:
        self.location = location
        if not (location / MARKER).exists():
            if location.is_occupied():
                raise EigenRayError(
                    f"{location} holds files that are not eigen-ray's. Name another with --work."
                )
            location.make_private_folder()
            (location / MARKER).write(_EXPLANATION.encode())

    def recall(self, key: str) -> tuple[Page, ...] | None:
        """The pages kept under a key, unless they are missing or damaged."""
        with suppress(OSError, pa.ArrowException):
            table = pa.ipc.open_file(self._entry(key).read()).read_all()
            return next(documents_from_arrow(table)).pages
        return None

    def keep(self, key: str, pages: tuple[Page, ...]) -> None:
        table = documents_to_arrow([Document("", "", pages)])
        sink = pa.BufferOutputStream()
        with pa.ipc.new_file(sink, table.schema) as writer:
            writer.write_table(table)
        self._entry(key).write(sink.getvalue().to_pybytes())

    def _entry(self, key: str) -> Location:
        return self.location / "read" / key[:2] / f"{key}.arrow"
