import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray import EigenRayError
from eigen_ray.layout import Layout
from eigen_ray.models.backbone import load_backbone
from eigen_ray.models.tagger import Tagger
from eigen_ray.models.windows import cut_windows
from tests.support.backbones import tiny_backbone
from tests.support.pages import typeset


@given(st.lists(st.integers(1, 4), max_size=300), st.integers(8, 64))
def test_windows_fit_and_own_every_word_once(lengths, size):
    words = range(len(lengths))
    windows = cut_windows(np.array(lengths, int), size)
    assert [word for window in windows for word in words[window.owned]] == list(words)
    for window in windows:
        assert sum(lengths[window.words]) <= size
        assert set(words[window.owned]) <= set(words[window.words])


@pytest.mark.parametrize("architecture", ["layoutlm", "layoutlmv3", "bros"])
def test_each_architecture_tags_every_word_uses_boxes_and_survives_saving(tmp_path, architecture):
    folder = tiny_backbone(tmp_path / "backbone", architecture)
    tagger = Tagger(*load_backbone(str(folder)), class_count=3).eval()
    layout = Layout(typeset("\n".join(["total \u200b 12.00   due"] * 150)))
    encoded, windows = tagger.vocabulary.encode(layout)
    ((classes, begins),) = tagger.predict([layout])
    assert len(windows) > 1
    assert classes.shape == begins.shape == (600, 3)
    np.testing.assert_allclose(classes.sum(axis=1), 1, atol=1e-5)

    short, long = encoded[:5], encoded[:40]
    with torch.no_grad():
        alone = tagger.read_batch([short])
        torch.testing.assert_close(tagger.read_batch([short, long])[:5], alone, atol=1e-4, rtol=0)
        moved = type(short)(short.pieces, short.boxes[::-1])
        assert not torch.equal(tagger.read_batch([moved]), alone)

    tagger.save(tmp_path / "saved")
    np.testing.assert_array_equal(Tagger.load(tmp_path / "saved").predict([layout])[0][0], classes)


def test_a_backbone_without_its_vocabulary_is_refused(tmp_path):
    (tiny_backbone(tmp_path) / "tokenizer.json").unlink()
    with pytest.raises(EigenRayError, match="tokenizer"):
        load_backbone(str(tmp_path))


def test_a_backbone_without_layout_is_refused(tmp_path):
    with pytest.raises(EigenRayError, match=r"is a bert model\. .* layoutlm, layoutlmv3, bros"):
        load_backbone(str(tiny_backbone(tmp_path, "bert")))
