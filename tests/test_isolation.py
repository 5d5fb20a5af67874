import time

import pytest

from eigen_ray.errors import DocumentError
from eigen_ray.isolation import Isolated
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


def test_the_deadline_is_for_each_part(child):
    child("fine", deadline=60)
    started = time.monotonic()
    assert child("slow", deadline=1.5) == [0, 1, 2, 3]
    assert time.monotonic() - started > 1.5
