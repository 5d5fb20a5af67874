"""Real architectures with tiny random weights."""

import string

import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from eigen_ray import TrainingSettings

_WORDS = ["clerk", "date", "tea", "total", "due", "cash", "ann", "bob", "cy", "di", "filler"]
_SIZES = {"num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}


def tiny_backbone(folder, architecture="layoutlm"):
    if architecture == "layoutlmv3":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
        tokenizer = transformers.LayoutLMv3Tokenizer(vocab=_numbered(pieces), merges=[])
        extra = {"coordinate_size": 8, "shape_size": 16, "max_position_embeddings": 514}
    else:
        letters = string.ascii_lowercase + string.digits
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS, *letters, *"./"]
        pieces += [f"##{letter}" for letter in letters]
        tokenizer, extra = transformers.BertTokenizer(vocab=_numbered(pieces)), {}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(pieces), hidden_size=64, **_SIZES, **extra
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def tiny_settings(backbone, **changes):
    """A random network needs a far higher learning rate than a pretrained one."""
    return TrainingSettings(**{"backbone": backbone, "learning_rate": 2e-3} | changes)


def _numbered(pieces):
    return {piece: number for number, piece in enumerate(pieces)}
