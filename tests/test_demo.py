import pytest

from eigen_ray import RunOptions
from eigen_ray.demo import Demo


@pytest.mark.slow
def test_a_small_demo_learns_from_images(tmp_path):
    demo = Demo(tmp_path / "demo", unlabelled=10, unseen=5)
    demo.generate()
    scores = demo.run(RunOptions())
    assert scores["trained model"].overall.f1 >= 0.7
    assert demo.page.read_text().count("<img") == 5
