import os

import pytest
from hypothesis import settings

from eigen_ray.privacy import silence_telemetry

silence_telemetry()
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.pop("RAY_ADDRESS", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=80)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    from tests.support.backbones import tiny_backbone

    return str(tiny_backbone(tmp_path_factory.mktemp("backbone")))


@pytest.fixture(scope="session")
def reader():
    from eigen_ray import Limits, OcrSettings
    from eigen_ray.reading.reader import Reader

    return Reader(OcrSettings(), Limits())


@pytest.fixture
def shop(tmp_path):
    from tests.support.shop import Shop

    return Shop(tmp_path)
