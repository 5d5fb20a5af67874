"""Records drawn over their pages."""

import base64
import io
from collections.abc import Iterable, Iterator
from typing import Any

from jinja2 import Environment, PackageLoader

from eigen_ray.reading.limits import Limits
from eigen_ray.reading.reader import page_pictures
from eigen_ray.record import Record
from eigen_ray.schema import Schema
from eigen_ray.storage import Location

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#6a3d9a", "#666666")
_LARGEST = (900, 2400)


def overlay_page(title: str, caption: str, records: Iterable[Record], schema: Schema) -> str:
    """HTML that shows each record beside the file that it came from."""
    templates = Environment(loader=PackageLoader("eigen_ray.reports", "."), autoescape=True)
    return templates.get_template("overlays.html").render(
        title=title,
        caption=caption,
        colours={name: _COLOURS[at % len(_COLOURS)] for at, name in enumerate(schema.classes)},
        schema=schema,
        documents=((record, list(_pictures(record))) for record in records),
    )


def _pictures(record: Record) -> Iterator[dict[str, Any]]:
    if record.error:
        return
    for number, image in enumerate(page_pictures(Location.of(record.source).read(), Limits()), 1):
        image.thumbnail(_LARGEST)
        jpeg = io.BytesIO()
        image.save(jpeg, "JPEG", quality=70)
        yield {"number": number, "jpeg": base64.b64encode(jpeg.getvalue()).decode()}
