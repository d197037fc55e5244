"""Sphinx's settings. `make manual` builds the pages of this folder into build/manual."""

import re

from sphinx.application import Sphinx

project = "gdcheck"
extensions = ["myst_parser", "sphinx.ext.autodoc"]
html_theme, html_title = "furo", "gdcheck"
html_show_copyright = False
myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"  # ArrayLike alone would take three lines
smartquotes = False  # a prime is a derivative
default_role = "code"


def as_written(_app: object, _what: str, _name: str, _object: object, _options: object, lines: list[str]) -> None:
    """Docstrings are plain text, with `code`, and with a line for each argument."""
    parts = re.split("(`[^`]*`)", "\n".join(lines))
    parts[::2] = [re.sub(r"[*|]|_\b", r"\\\g<0>", part) for part in parts[::2]]
    lines[:] = re.sub(r"(?m)^(\w+(?:, \w+)*): ", r"\n**\1**: ", "".join(parts)).splitlines()


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", as_written)
