"""What an OCR engine is, and how one is chosen."""

import hashlib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from eigen_ray.document import Floats
from eigen_ray.errors import EigenRayError
from eigen_ray.privacy import silence_telemetry

Pixels = NDArray[np.uint8]
"""(height, width, 3), in RGB."""

_PACKAGES = {"rapidocr": "rapidocr", "doctr": "python-doctr"}


@dataclass(frozen=True)
class Recognised:
    """`corners` is (words, 4, 2): x and y in pixels, clockwise from the word's top left."""

    texts: list[str]
    corners: Floats
    confidence: Floats


class Engine(Protocol):
    def __call__(self, image: Pixels) -> Recognised:
        """Read an image whose text is upright, give or take a few degrees."""


class OcrSettings(BaseModel):
    """`weights` is a folder of docTR weights; without it, docTR fetches its published ones."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    engine: Literal["rapidocr", "doctr"] = "rapidocr"
    weights: Path | None = None

    def load(self) -> Engine:
        silence_telemetry()
        try:
            if self.engine == "doctr":
                from eigen_ray.reading.ocr.doctr import DocTR

                return DocTR(self.weights)
            from eigen_ray.reading.ocr.ppocr import PPOCR

            return PPOCR()
        except ImportError as error:
            # docTR installs the desktop build of OpenCV over the headless one.
            raise EigenRayError(
                f"Cannot start OCR: {error}. On a server, install libgl1 and libglib2.0-0."
            ) from None

    def fingerprint(self) -> str:
        """Changes with anything that could change what is read."""
        if self.weights and self.engine != "doctr":
            raise EigenRayError("--ocr-weights is for docTR. Add --ocr doctr.")
        if self.weights and not self.weights.is_dir():
            raise EigenRayError(f"There is no folder {self.weights}. Check --ocr-weights.")
        try:
            digest = hashlib.sha256(metadata.version(_PACKAGES[self.engine]).encode())
        except metadata.PackageNotFoundError:
            raise EigenRayError(
                f'{self.engine} is not installed. In the checkout, run: pip install ".[doctr]"'
            ) from None
        for path in sorted(filter(Path.is_file, self.weights.iterdir())) if self.weights else ():
            digest.update(path.read_bytes())
        return f"{self.engine}-{digest.hexdigest()}"
