"""Loading the pretrained encoder that a tagger is built on."""

from typing import Any

import torch

from eigen_ray.errors import EigenRayError
from eigen_ray.privacy import silence_telemetry

BOX_GRIDS = {"layoutlm": 1000, "layoutlmv3": 1000, "bros": None}
"""The architectures that work, with the integer grid of their boxes; BROS takes fractions."""


def load_backbone(name: str, layers: int | None = None) -> tuple[Any, Any]:
    """The encoder and tokenizer in a folder or a Hugging Face repository.

    `layers` keeps only that many of the lowest layers. Dropout is off: training varies its inputs
    instead, which is faster and gives the same update on any number of workers.
    """
    silence_telemetry()
    import transformers

    transformers.logging.set_verbosity_error()

    def load(local: bool) -> tuple[Any, Any]:
        if not local:  # A download is long enough to show.
            transformers.logging.enable_progress_bar()
        config = transformers.AutoConfig.from_pretrained(name, local_files_only=local)
        if config.model_type not in BOX_GRIDS:
            raise EigenRayError(
                f"Backbone {name!r} is a {config.model_type} model. "
                f"Choose one of these architectures: {', '.join(BOX_GRIDS)}."
            )
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0.0
        config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
        encoder = transformers.AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, local_files_only=local
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, local_files_only=local)
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers says nothing of this.
            raise OSError("Its tokenizer's files are missing.")
        tokenizer.backend_tokenizer.no_padding()
        tokenizer.backend_tokenizer.no_truncation()
        return encoder, tokenizer

    # What is on disk comes first, so that a machine with the weights contacts nothing.
    transformers.logging.disable_progress_bar()
    for local in (True, False):
        try:
            return load(local)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
        finally:
            transformers.logging.disable_progress_bar()
    raise EigenRayError(
        f"Cannot load the backbone {name!r}: {cause} "
        "Give --backbone a Hugging Face model that this machine can reach, or a folder."
    )
