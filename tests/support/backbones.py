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
        merges = list(dict.fromkeys((f"Ġ{w[:n]}", w[n]) for w in _WORDS for n in range(len(w))))
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
        pieces += ["".join(pair) for pair in merges]
        tokenizer = transformers.LayoutLMv3Tokenizer(vocab=_numbered(pieces), merges=merges)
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
        model = transformers.AutoModel.from_config(config)
    # As after pretraining, what a word is should outweigh where it is.
    model.get_input_embeddings().weight.data *= 10
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def tiny_settings(backbone, **changes):
    """A random network needs a far higher learning rate than a pretrained one."""
    usual = {"method": "eigen", "backbone": backbone, "learning_rate": 2e-3, "learn_rules": False}
    # Otherwise results would depend on whether the processor has bf16.
    return TrainingSettings(**usual | {"precision": "fp32"} | changes)


def _numbered(pieces):
    return {piece: number for number, piece in enumerate(pieces)}
