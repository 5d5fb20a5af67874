"""The model folder: what training learnt, as JSON, safetensors and the rules' source."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from eigen_ray.errors import EigenRayError, first_problem
from eigen_ray.extraction.confidence import Calibration
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.schema import Schema
from eigen_ray.storage import Location, PathLike, replacing_folder
from eigen_ray.version import VERSION

Method = Literal["auto", "clues", "rules", "vote", "cage", "supervised", "eigen", "scorer"]
Part = Literal["clues", "scorer", "tagger"]

FORMAT = 1
CARD, AGGREGATOR, TAGGER = "model.json", "aggregator.safetensors", "tagger"
SCORER, CLUES = "scorer.safetensors", "clues.safetensors"
QUICK_TAGGER = f"{TAGGER}/int8.onnx"
_RULES, _OCR = "rules.py", "ocr"
CONTENTS = frozenset({CARD, AGGREGATOR, TAGGER, SCORER, CLUES, _RULES, _OCR})
_PARTS = {"clues": CLUES, "scorer": SCORER, "tagger": TAGGER}


class ModelCard(BaseModel):
    """The contents of `model.json`.

    `labelled` has a digest of each labelled document, and `weights` one of the other files.
    """

    format: int = FORMAT
    type: Schema
    method: Method = "rules"
    parts: list[Part] = []
    rules: list[tuple[str, str | None]] = []
    ocr: OcrSettings = OcrSettings()
    conventions: dict[str, str] = {}
    thresholds: dict[str, float] = {}
    calibration: Calibration | None = None
    training: dict[str, Any] = {}
    labelled: list[str] = []
    weights: str = ""

    @property
    def scored_by_word(self) -> list[str]:
        """The classes whose values are put together from words, not chosen among candidates."""
        classes = self.type.classes
        if "clues" in self.parts:
            return [name for name, spec in classes.items() if spec.many]
        return [] if "scorer" in self.parts else list(classes)

    @property
    def uses_tagger(self) -> bool:
        return "tagger" in self.parts


@dataclass(frozen=True)
class Model:
    """A model folder, or a document type whose rules extract alone. No weights are loaded yet."""

    folder: Path
    card: ModelCard
    kind: DocumentType

    @classmethod
    def open(cls, folder: Path) -> Self:
        folder = folder.absolute()
        if not (folder / CARD).exists():
            kind = DocumentType.from_folder(folder)
            return cls(folder, ModelCard(type=kind.schema), kind)
        card = _read_card(folder / CARD)
        kind = DocumentType.from_folder(folder, card.type)
        if (card.method == "cage" or "clues" in card.parts) and card.rules != rule_names(kind):
            raise EigenRayError(f"{folder / _RULES} has changed since training. Train again.")
        return cls(folder, card, kind)

    @property
    def ocr(self) -> OcrSettings:
        weights = self.card.ocr.weights
        return self.card.ocr.model_copy(update={"weights": weights and self.folder / weights})

    @property
    def fingerprint(self) -> str:
        """Changes with anything that could change a record."""
        parts = [VERSION, self.card.model_dump_json(), self.kind.rules.source]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def amend(self, card: ModelCard) -> None:
        """Replace `model.json` in one step, unless the model has changed since it was opened."""
        self.check_unchanged()
        Location.of(self.folder / CARD).write(card.model_dump_json(indent=2).encode())

    def check_unchanged(self) -> None:
        if self.card.weights and _read_card(self.folder / CARD).weights != self.card.weights:
            raise EigenRayError(f"{self.folder} was replaced during the run. Run again.")


def rule_names(kind: DocumentType) -> list[tuple[str, str | None]]:
    return [(rule.name, rule.field) for rule in kind.rules.rules]


def model_destination(out: PathLike) -> Path:
    """Where a model is to go, unless that place holds anything but a model."""
    if ":/" in str(out):
        raise EigenRayError("A model is a local folder. Give --out a path, and copy it afterwards.")
    folder = Path(out).expanduser().resolve()
    _check_replaceable(folder)
    return folder


def _check_replaceable(folder: Path) -> None:
    names = {path.name for path in folder.glob("*")} - {".DS_Store"}
    is_model = CARD in names and names <= CONTENTS
    if folder.is_file() or (names and not is_model):
        raise EigenRayError(f"{folder} holds files that are not a model's. Choose another --out.")


@contextmanager
def writing_model(folder: Path, kind: DocumentType, card: ModelCard) -> Iterator[Path]:
    """Give a draft folder for the weights; the model then appears whole, or not at all."""
    with replacing_folder(folder) as draft:
        yield draft
        if card.ocr.weights:
            from eigen_ray.reading.ocr.doctr import copy_weights

            copy_weights(card.ocr.weights, draft / _OCR)
            card = card.model_copy(update={"ocr": OcrSettings(engine="doctr", weights=Path(_OCR))})
        (draft / _RULES).write_text(kind.rules.source, encoding="utf-8")
        for path in draft.rglob("*.safetensors"):
            path.chmod((draft / _RULES).stat().st_mode)  # safetensors ignores the umask.
        parts = [part for part, name in _PARTS.items() if (draft / name).exists()]
        learnt = {"parts": parts, "weights": weights_digest(draft), "rules": rule_names(kind)}
        card = card.model_copy(update=learnt)
        (draft / CARD).write_text(card.model_dump_json(indent=2), encoding="utf-8")
        _check_replaceable(folder)  # Someone may have used the place during a long run.


def weights_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted((*folder.rglob("*.safetensors"), *folder.glob(QUICK_TAGGER))):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _read_card(path: Path) -> ModelCard:
    try:
        written = json.loads(path.read_bytes())
        if written["format"] > FORMAT:
            raise EigenRayError(f"{path.parent} is from a newer eigen-ray. Upgrade to use it.")
        return ModelCard.model_validate(written)
    except (OSError, LookupError, TypeError, ValueError) as error:
        cause = first_problem(error) if isinstance(error, ValidationError) else repr(error)
        raise EigenRayError(f"Cannot read {path}: {cause}. Copy the model again.") from None
