"""Records drawn over their pages."""

from collections.abc import Iterable

from eigen_ray.reading.pictures import data_uri
from eigen_ray.record import Record
from eigen_ray.reports.album import Album
from eigen_ray.reports.rendering import MOST_PAGES, render
from eigen_ray.schema import Schema

MOST_RECORDS = 50


def overlay_page(
    title: str, caption: str, records: Iterable[Record], schema: Schema, album: Album
) -> str:
    def pictures(record: Record) -> list[str]:
        pages = [] if record.error else album.pages(record.id, range(1, MOST_PAGES + 1))
        return list(map(data_uri, pages))

    documents = ((record, pictures(record)) for record in records)
    return render("overlays.html", schema, title=title, caption=caption, documents=documents)
