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


@pytest.fixture
def page():
    """A tab in headless Chromium, which can reach nothing but loopback."""
    from playwright.sync_api import sync_playwright

    from tests.support.commands import OFFLINE_BROWSER, program

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=program("chromium"), args=OFFLINE_BROWSER
        ).new_page()
        complaints = []
        tab.on("pageerror", complaints.append)
        tab.on("console", lambda line: "Policy" in line.text and complaints.append(line.text))
        yield tab
        assert not complaints
