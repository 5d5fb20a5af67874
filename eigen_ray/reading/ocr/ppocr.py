"""The PP-OCR models that ship inside the rapidocr package.

They are run here directly. RapidOCR's own pipeline shrinks long receipts until they are
illegible, pads short lines to the width of long ones, and downloads a model that it misses.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from eigen_ray.document import Floats
from eigen_ray.graphs import open_graph, runs_on_gpu, thread_count
from eigen_ray.layout import runs
from eigen_ray.reading.ocr.engine import Pixels, Recognised
from eigen_ray.reading.ocr.int8 import quantised

_MODELS = Path(str(files("rapidocr"))) / "models"
_SURVEY_AREA = 1.5e6  # Pixels in which letters are measured.
_FEW_LETTERS = 100
_LETTER_HEIGHT = 12  # Pixels, at which detection is no worse than at any greater size.
_DETECTION_AREA = 1.2e6  # The most pixels in which text is looked for first.
_NARROWEST = 640  # A long receipt keeps this width, whatever area that makes.
_SMALLEST_LINE = 15  # Pixels; with lower lines, detection runs again on a larger image.
_STRIP_AREA = 3e6  # Taller images are searched in strips, to bound memory.
_STRIP_MARGIN = 96
_LINE_HEIGHT = 48
# The network gives a clear ₹ about 0.3, which loses to "nothing here", and other text under 1e-4.
_RUPEE_BOOST = 8
# The alphabet is mostly Chinese, and its wide forms of ASCII stray into Latin text.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


class PPOCR:
    def __init__(self) -> None:
        gpu, recogniser = runs_on_gpu(), _MODELS / "PP-OCRv6_rec_small.onnx"
        cv2.setNumThreads(thread_count())
        self._detector = open_graph(_MODELS / "PP-OCRv6_det_small.onnx", gpu=gpu)
        # A line is too small to share among cores, and a batch of them would need padding.
        self._recogniser = open_graph(
            recogniser if gpu else quantised(recogniser), threads=1, gpu=gpu
        )
        self._threads = ThreadPoolExecutor(thread_count())
        alphabet = self._recogniser.get_modelmeta().custom_metadata_map["character"]
        self._characters = np.array(["", *alphabet.translate(_NARROW).splitlines(), " "])
        self._rupee = self._characters.tolist().index("₹")
        self._to_boxes = DBPostProcess(
            thresh=0.3, box_thresh=0.5, max_candidates=100_000, unclip_ratio=2.0, use_dilation=False
        )

    def __call__(self, image: Pixels) -> Recognised:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR).astype(np.uint8, copy=False)
        lines = self._threads.map(lambda at: list(self._read(image, at)), self._find_lines(image))
        words = [word for line in lines for word in line]
        return Recognised(
            [text for text, _, _ in words],
            np.array([corners for _, corners, _ in words]).reshape(-1, 4, 2),
            np.array([confidence for _, _, confidence in words]),
        )

    def _find_lines(self, image: Pixels) -> Floats:
        """(lines, 4, 2) corners."""
        height, width = image.shape[:2]
        scale = max((_DETECTION_AREA / (height * width)) ** 0.5, _NARROWEST / min(height, width))
        scale = min(scale, 1.5)
        if letter := _letter_height(image):
            scale = np.clip(_LETTER_HEIGHT / letter, scale / 2.5, scale)
        lines = self._detect(image, scale)
        if len(lines):
            line_height = scale * np.median(np.linalg.norm(lines[:, 3] - lines[:, 0], axis=1))
            if line_height < _SMALLEST_LINE and scale < 1:
                return self._detect(image, min(scale * 1.5 * _SMALLEST_LINE / line_height, 1.5))
        return lines

    def _detect(self, image: Pixels, scale: float) -> Floats:
        height, width = (max(round(side * scale / 32), 1) * 32 for side in image.shape[:2])
        small = _resize(image, width, height)
        rows = max(int(_STRIP_AREA / width) // 32 * 32, 512)
        strips = []
        for top in range(0, height, rows):
            start = max(top - _STRIP_MARGIN, 0)
            found = _run(self._detector, small[start : top + rows + _STRIP_MARGIN])
            strips.append(found[:, :, top - start : top - start + rows])
        lines, _ = self._to_boxes(np.concatenate(strips, axis=2), image.shape[:2])
        return np.asarray(lines, np.float32).reshape(-1, 4, 2)

    def _read(self, image: Pixels, line: Floats) -> Iterator[tuple[str, Floats, float]]:
        """The words of one line, placed by where in it their characters were seen."""
        width, height = (int(np.linalg.norm(line[corner] - line[0])) for corner in (1, 3))
        target = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
        crop = cv2.warpPerspective(
            image,
            cv2.getPerspectiveTransform(line, target),
            (width, height),
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        scaled = max(round(width * _LINE_HEIGHT / height), 8)
        crop = _resize(crop, scaled, _LINE_HEIGHT)
        # The network learnt on lines followed by grey, and misreads their ends without it.
        crop = np.pad(crop, ((0, 0), (0, 24 + -scaled % 8), (0, 0)), constant_values=127)
        chances = _run(self._recogniser, crop)[0]

        chances[:, self._rupee] = np.minimum(_RUPEE_BOOST * chances[:, self._rupee], 1)
        best = chances.argmax(axis=1)
        frames = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        characters, confidence = self._characters[best[frames]], chances[frames, best[frames]]
        centres = (frames + 0.5) * crop.shape[1] / len(best) / scaled
        pitch = np.median(np.diff(centres)) if len(frames) > 1 else 1.0
        space = np.char.isspace(characters)
        for word in runs(space.astype(int)):
            if not space[word.start]:
                start = 0 if word.start == 0 else centres[word.start] - 0.6 * pitch
                stop = 1 if word.stop == len(frames) else centres[word[-1]] + 0.6 * pitch
                along = np.clip([start, stop, stop, start], 0, 1)[:, None]
                corners = line[[0, 0, 3, 3]] * (1 - along) + line[[1, 1, 2, 2]] * along
                yield "".join(characters[word]), corners, float(confidence[word].mean())


def _letter_height(image: Pixels) -> float:
    """The median height of the marks that are shaped like letters, or 0 if there are few."""
    scale = min((_SURVEY_AREA / (image.shape[0] * image.shape[1])) ** 0.5, 1)
    width, height = (max(round(side * scale), 1) for side in image.shape[1::-1])
    grey = _resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), width, height)
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 20)
    widths, heights = cv2.connectedComponentsWithStats(ink)[2][1:, 2:4].T
    letters = heights[(heights >= 5) & (widths < 3 * heights) & (heights < 6 * widths)]
    return float(np.median(letters)) / scale if len(letters) >= _FEW_LETTERS else 0


def _resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    shrinking = height < image.shape[0]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=method)


def _run(session: Any, image: np.ndarray) -> np.ndarray:
    batch = image.transpose(2, 0, 1)[None].astype(np.float32, order="C") / 127.5 - 1
    return session.run(None, {session.get_inputs()[0].name: batch})[0]
