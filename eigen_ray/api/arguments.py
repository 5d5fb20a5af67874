"""Turning what callers give into what the work needs."""

from eigen_ray import starters
from eigen_ray.batch.listing import Listing, list_documents
from eigen_ray.cluster.learning import Pile
from eigen_ray.extraction.model import Model
from eigen_ray.labels.files import match_labels, read_labels
from eigen_ray.labels.label import Label
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.schema import Schema
from eigen_ray.storage import PathLike
from eigen_ray.training.sources import Source


def open_model(model: PathLike) -> Model:
    return Model.open(starters.locate(model))


def ocr_for(chosen: OcrSettings | None, listing: Listing) -> OcrSettings:
    return chosen or listing.ocr or OcrSettings()


def labels_for(path: PathLike, schema: Schema, listing: Listing) -> dict[str, Label]:
    paths = {item.id: str(item.location) for item in listing.inputs}
    return match_labels(read_labels(path, schema), paths)


def pile_of(source: Source, ocr: OcrSettings | None) -> Pile:
    kind, listing = open_model(source.type).kind, list_documents(source.docs)
    return Pile(
        kind, listing, labels_for(source.labels, kind.schema, listing), ocr_for(ocr, listing)
    )
