"""Steps that study documents beside their labels, for training and evaluation."""

import pickle
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Generic, TypeVar

import pyarrow as pa

from eigen_ray.batch.steps import Step
from eigen_ray.document import Document, documents_from_arrow
from eigen_ray.errors import DocumentError
from eigen_ray.evaluation.assessment import Assessment, assess
from eigen_ray.evaluation.metrics import Metric
from eigen_ray.extraction.explanation import Explanation, explain
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.model import Model, Part
from eigen_ray.isolation import Isolated
from eigen_ray.labels.label import Label
from eigen_ray.reading.limits import Limits
from eigen_ray.record import Record
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.training.corpus import VotedDocument, vote_on

Finding = TypeVar("Finding")


class Study(Step, Generic[Finding]):
    """Documents to Python objects. They are pickled only to cross Ray, and are never stored."""

    def __init__(
        self,
        factory: Callable[[], Callable[..., Finding]],
        labels: Mapping[str, Label],
        limits: Limits,
    ) -> None:
        self._labels, self._deadline = labels, limits.deadline
        self.child = Isolated(partial(_answering, factory), limits.memory)

    def __call__(self, table: pa.Table) -> pa.Table:
        findings = [pickle.dumps(self._study(document)) for document in documents_from_arrow(table)]
        return pa.table({"id": table["id"], "finding": pa.array(findings, pa.large_binary())})

    def unpack(self, table: pa.Table) -> Iterator[Finding]:
        return map(pickle.loads, table["finding"].to_pylist())

    def _study(self, document: Document) -> Finding:
        request = document, self._labels.get(document.id)
        try:
            return self.child(request, self._deadline * max(len(document.pages), 1))[0]
        except DocumentError as error:
            return self._failed(document, error)

    def _failed(self, document: Document, error: DocumentError) -> Finding:
        raise NotImplementedError


class Vote(Study[VotedDocument]):
    """A rule that fails stops the run."""

    title = "Reading and applying rules"

    def __init__(
        self,
        kind: DocumentType,
        labels: Mapping[str, Label],
        limits: Limits,
        parts: Collection[Part] = (),
    ) -> None:
        super().__init__(partial(_voting, kind, parts), labels, limits)

    def _failed(self, document: Document, error: DocumentError) -> VotedDocument:
        if error.reason == "rule failed":
            raise error
        raise DocumentError("rules failed", f"on {document.id!r}, {error}") from None


class Assess(Study[Assessment]):
    title = "Extracting"

    def __init__(
        self, model: Model, labels: Mapping[str, Label], metric: Metric, limits: Limits
    ) -> None:
        super().__init__(partial(_assessing, model, metric), labels, limits)
        self._schema, self.uses_gpu = model.kind.schema, model.card.uses_tagger

    def _failed(self, document: Document, error: DocumentError) -> Assessment:
        record = Record.of(document, self._schema, {}, str(error))
        return Assessment(record, record, record)


class Explain(Study[Explanation]):
    title = "Explaining"

    def __init__(self, model: Model, name: str, limits: Limits) -> None:
        super().__init__(partial(_explaining, model, name), {}, limits)

    def _failed(self, document: Document, error: DocumentError) -> Explanation:
        raise error


def _explaining(model: Model, name: str) -> Callable[..., Explanation]:
    extractor = Extractor(model)
    return lambda document, _: explain(extractor, document, name)


def _answering(factory: Callable[[], Callable[..., Finding]]) -> Callable[..., list[Finding]]:
    study = factory()
    return lambda request: [study(*request)]


def _voting(kind: DocumentType, parts: Collection[Part]) -> Callable[..., VotedDocument]:
    return lambda document, label: vote_on(document, kind, label, parts)


def _assessing(model: Model, metric: Metric) -> Callable[..., Assessment]:
    return partial(assess, Extractor(model), metric=metric)
