"""A package's Jinja templates. Compiling them would be a tenth of a short run, so that is kept like Python's own."""

import contextlib
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket


class _Cache(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):  # the installation cannot be written
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


def environment(templates: Path, **options: Any) -> jinja2.Environment:
    cache = _Cache(str(templates.with_name("__pycache__")))
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates), bytecode_cache=cache, trim_blocks=True, **options
    )
