"""From LLVM code to functions in this process, through a cache on disk."""

import contextlib
import functools
import hashlib
import os
import tempfile
from pathlib import Path

import llvmlite
from llvmlite import binding

CACHE_BYTES = 100_000_000
_PACKAGE = Path(__file__).parent
_DIGEST = 32  # bytes at the start of a file
# LLVM asks for no memory for the addresses of sin and cos, and aborts unless a page of data has room for them.
_ROOM = "\n@room = global i64 1\n"

binding.initialize_native_target()
binding.initialize_native_asmprinter()


@functools.cache
def _processor() -> tuple[str, str]:
    try:
        return binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them everywhere
        return binding.get_host_cpu_name(), ""


def _machine(effort: int, processor: tuple[str, str]) -> binding.TargetMachine:
    """Constants are addressed from the code, which is faster. llvmlite's memory manager keeps the two together."""
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(*processor, effort, reloc="pic", codemodel="small", jit=True)


def assemble(code: str, entry: str | None = None) -> bytes:
    """An object file. With an `entry`, the code is optimised as a whole, and only that function is kept."""
    module, machine = binding.parse_assembly(code + _ROOM), _machine(3 if entry else 1, _processor())
    if entry:
        for value in (*module.functions, *module.global_variables):
            if not value.is_declaration and value.name not in (entry, "room"):
                value.linkage = "internal"
        options = binding.create_pipeline_tuning_options(3)
        # The loops are short, and on vectors already.
        options.loop_unrolling = options.loop_vectorization = options.loop_interleaving = options.slp_vectorization = (
            False
        )
        passes = binding.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


class Library:
    """The functions of an object file. They last as long as this object."""

    def __init__(self, object_file: bytes) -> None:
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine(0, ("", "")), use_lmm=True)
        self._engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        return self._engine.get_function_address(name)


@functools.cache
def _version() -> bytes:
    """A digest of all that machine code depends on, but for the program."""
    shared = (
        _PACKAGE.parent / f"{name}.py" for name in ("program", "primitives", "recurrences", "taylor", "steps", "events")
    )
    sources = [path.read_bytes() for path in (*shared, *sorted(_PACKAGE.glob("*.py")))]
    return hashlib.sha256(
        repr((llvmlite.__version__, binding.get_process_triple(), _processor())).encode() + b"".join(sources)
    ).digest()


def _folders() -> list[Path]:
    """Where numba would keep its own. A shared temporary folder would not do, since what a cache holds is run."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "gdcheck")]
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "gdcheck")  # noqa: PTH111 (it raises nothing)
    return [_PACKAGE / "__pycache__", *[home] * home.is_absolute()]


def _name(key: bytes) -> str:
    return f"{hashlib.sha256(_version() + key).hexdigest()[:40]}.code"


def recall(key: bytes) -> bytes | None:
    """The object file that was kept under this key, unless it is damaged."""
    name = _name(key)
    for folder in _folders():
        with contextlib.suppress(OSError):
            content = (folder / name).read_bytes()
            if content[:_DIGEST] == hashlib.sha256(name.encode() + content[_DIGEST:]).digest():
                with contextlib.suppress(OSError):
                    os.utime(folder / name)
                return content[_DIGEST:]
    return None


def keep(key: bytes, object_file: bytes) -> bytes:
    """In the first folder that can be written, if any. The files that were used longest ago make room."""
    name = _name(key)
    for folder in _folders():
        with contextlib.suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=folder, suffix=".code", delete=False) as file:
                file.write(hashlib.sha256(name.encode() + object_file).digest() + object_file)
            Path(file.name).chmod(0o644)  # an installation's cache serves all its users
            Path(file.name).replace(folder / name)
            _make_room(folder)
            break
    return object_file


def _make_room(folder: Path) -> None:
    room = CACHE_BYTES
    with contextlib.suppress(OSError):  # another process is at it
        for status, path in sorted(
            ((path.stat(), path) for path in folder.glob("*.code")), key=lambda file: -file[0].st_mtime
        ):
            if (room := room - status.st_size) < 0:
                path.unlink()
