"""Property-based verification of game dynamics."""

import lazy_loader

# The names are those of __init__.pyi. Each is imported on first use, so `gdcheck --help` does not wait for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
