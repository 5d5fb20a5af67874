"""The public functions. Each command is one of them, with arguments and messages around it."""
