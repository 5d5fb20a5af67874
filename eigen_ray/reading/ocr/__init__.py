"""OCR engines behind one interface."""

from eigen_ray.reading.ocr.engine import Engine, OcrSettings, Recognised
from eigen_ray.reading.ocr.orientation import read_page

__all__ = ["Engine", "OcrSettings", "Recognised", "read_page"]
