import pytest

from eigen_ray import RunOptions, TrainingSettings
from eigen_ray.demo import Demo


@pytest.mark.slow
def test_a_small_demo_learns_from_images_with_the_real_layoutlm(tmp_path):
    demo = Demo(tmp_path / "demo", unlabelled=10, unseen=5, settings=TrainingSettings(steps=40))
    demo.generate()
    scores = demo.run(RunOptions())
    assert scores["trained model"].overall.f1 >= 0.7
    assert demo.page.read_text().count("<img") == 5
