"""A document that came over HTTP."""

import codecs
import math
import time
from dataclasses import dataclass

from pydantic import ValidationError

from eigen_ray.batch.naming import name_files
from eigen_ray.document import Document
from eigen_ray.errors import DocumentError
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.wordfile import Heading, parse_words

_GRACE = 1  # Seconds. Work that is nearly done costs less to finish than a new child does.


@dataclass(frozen=True)
class Upload:
    """`name` is only ever a label: nothing is opened by it."""

    name: str
    data: bytes

    @property
    def holds_words(self) -> bool:
        return self.data[:1024].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")

    @property
    def id(self) -> str:
        return name_files([self.name], [1])[0]

    def words(self, limits: Limits) -> Document:
        line = self.data.removeprefix(codecs.BOM_UTF8)
        try:
            heading = Heading.model_validate_json(line)
        except ValidationError as error:
            if "trailing characters" in error.errors()[0]["msg"]:
                raise DocumentError("bad word file", "send one document a request") from None
            heading = Heading(id=self.id)
        return parse_words(line, heading.id, heading.source or self.name, self.name, limits)


class Waiter:
    """Stands for a caller, within `with`. Calling it says whether that caller has gone."""

    _left = math.inf

    def __enter__(self) -> "Waiter":
        return self

    def __exit__(self, *_: object) -> None:
        self._left = time.monotonic()

    def __call__(self) -> bool:
        return time.monotonic() > self._left + _GRACE
