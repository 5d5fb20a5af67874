import signal
import threading
import time
from functools import partial

import pytest

from eigen_ray import Limits, OcrSettings
from eigen_ray.errors import DocumentError
from eigen_ray.isolation import Isolated
from eigen_ray.reading.reader import Reader
from tests.support.files import WORDS, endless_pdf, pdf
from tests.support.hazards import hazardous


@pytest.fixture(scope="module")
def child():
    isolated = Isolated(hazardous, gigabytes=0.8)
    yield isolated
    isolated.close()


@pytest.mark.parametrize(
    ("hazard", "complaint"),
    [
        ("segfault", "crashed: .*Segmentation fault"),
        ("hang", "timed out"),
        ("hoard", "too large: over 0.8 GB"),
        ("raise", "failed: ZeroDivisionError"),
    ],
)
def test_a_failure_costs_one_request(child, hazard, complaint):
    with pytest.raises(DocumentError, match=complaint):
        child(hazard, deadline=1 if hazard == "hang" else 60)
    assert child("fine", deadline=60) == ["fine"]


def test_a_pdf_is_tried_again_after_the_renderer_crashes_and_the_next_is_read():
    reader = Isolated(partial(Reader, OcrSettings(), Limits()), gigabytes=8)
    try:
        reader(pdf(), deadline=60)
        first, _ = reader.start()
        threading.Timer(0.3, first.send_signal, [signal.SIGSEGV]).start()
        with pytest.raises(DocumentError, match="timed out"):
            reader(endless_pdf(), deadline=2)
        assert first.returncode == -signal.SIGSEGV
        assert list(reader(pdf(), deadline=60)[0].texts) == WORDS
    finally:
        reader.close()


def test_the_deadline_is_for_each_part(child):
    child("fine", deadline=60)
    started = time.monotonic()
    assert child("slow", deadline=1.5) == [0, 1, 2, 3]
    assert time.monotonic() - started > 1.5
