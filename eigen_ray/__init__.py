"""Extract typed fields from scans and PDFs, learnt from a few labels and rules.

Each name is imported on first use, so that a process loads only what it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
