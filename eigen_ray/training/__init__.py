"""Plain PyTorch training, which runs with or without Ray."""
