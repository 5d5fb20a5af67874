"""Small docTR networks fitted to one generated page, in place of the published weights."""

import json

import numpy as np
import torch
from doctr.models import detection, recognition, recognition_predictor
from PIL import Image, ImageDraw, ImageFont
from safetensors.torch import save_file

from tests.support.files import FONT

SIDE = 128
WORDS = {"TOTAL": (8, 24), "9.50": (72, 76)}
CONFIG = {
    "detection": {"arch": "linknet_resnet18", "input_shape": [3, SIDE, SIDE]},
    "recognition": {"arch": "crnn_mobilenet_v3_small", "vocab": "TOAL9.50"},
}


def page():
    """The image, and its words' boxes in pixels."""
    image = Image.new("RGB", (SIDE, SIDE), "white")
    draw, font, boxes = ImageDraw.Draw(image), ImageFont.truetype(FONT, 20), []
    for word, place in WORDS.items():
        draw.text(place, word, "black", font)
        boxes.append(np.add(draw.textbbox(place, word, font), (-2, -2, 2, 2)))
    return image, np.array(boxes)


def fit_weights(folder, seed=0):
    image, boxes = page()
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        detector = detection.linknet_resnet18(pretrained_backbone=False)
        mean, std = (torch.tensor(detector.cfg[key])[:, None, None] for key in ("mean", "std"))
        pixels = (torch.tensor(np.asarray(image)).permute(2, 0, 1)[None] / 255 - mean) / std
        target = [{"words": (boxes / SIDE).astype(np.float32)}]
        _fit(detector, lambda: (pixels, target), steps=100, rate=2e-2)

        recogniser = recognition.crnn_mobilenet_v3_small(
            pretrained_backbone=False, vocab=CONFIG["recognition"]["vocab"]
        )
        prepare = recognition_predictor(recogniser).pre_processor

        def crops():
            moved = np.tile(boxes, (4, 1)) + rng.integers(-3, 4, (4 * len(boxes), 4))
            return prepare([np.array(image.crop(tuple(box))) for box in moved])[0], list(WORDS) * 4

        _fit(recogniser, crops, steps=300, rate=6e-3)
        # A page that it read rightly but unsurely would be tried sideways, where it sees anything.
        for weights in recogniser.linear.parameters():
            weights.data *= 100
    folder.mkdir()
    (folder / "doctr.json").write_text(json.dumps(CONFIG))
    torch.save(detector.state_dict(), folder / "detection.pt")
    save_file(recogniser.state_dict(), folder / "recognition.safetensors")
    return folder


def _fit(network, batch, steps, rate):
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 0.2  # The default needs hundreds of steps to settle.
    optimizer = torch.optim.Adam(network.train().parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps)
    for _ in range(steps):
        optimizer.zero_grad()
        network(*batch())["loss"].backward()
        optimizer.step()
        schedule.step()
