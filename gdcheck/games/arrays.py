"""Games from NumPy's and MATLAB's files, and how an array of payoffs is laid out. Nothing is ever unpickled."""

import io
import math
import re
import struct
import warnings
import zlib
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.game import Game, require_game_shape
from gdcheck.games.naming import players_in_order
from gdcheck.games.reading import blamed_on_the_file, excerpt

_COMPRESSED = 15  # the type of an element in a .mat file


def players_first(payoffs: np.ndarray) -> tuple[np.ndarray, str]:
    """One table per player, also from a table whose cells hold every player's payoff. With any doubt about that."""
    players = payoffs.ndim - 1
    if players < 2 or payoffs.shape[-1] != players:
        return payoffs, ""
    if payoffs.shape[0] != players:
        return np.moveaxis(payoffs, -1, 0), ""
    return payoffs, (
        f"the shape {payoffs.shape} is ambiguous. It is read as one table per player, not as one table whose cells "
        'hold each player\'s payoff. To settle it, write JSON with "format": 1 and either "payoffs" or "cells"'
    )


def array_game(array: np.ndarray) -> Game:
    payoffs, doubt = players_first(array)
    return Game(payoffs).noting(doubt=doubt)


def npy_array(data: bytes) -> np.ndarray:
    stream = io.BytesIO(data)
    with blamed_on_the_file("the .npy header is damaged"):
        read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError("the array holds object values, not real numbers; save it with dtype=float")
    limits.require_at_most("payoff entries", math.prod(shape), limits.PAYOFF_ENTRIES)
    body, size = stream.read(), math.prod(shape) * dtype.itemsize
    if len(body) != size:
        raise InputError(f"the header promises {size:,} bytes of payoffs, but the file has {len(body):,}")
    with blamed_on_the_file("the .npy header is damaged"):
        return np.frombuffer(body, dtype).reshape(shape, order="F" if fortran_order else "C")


def npz_game(archive: ZipFile) -> Game:
    def unpacked(name: str) -> bytes:
        with blamed_on_the_file("the archive is damaged"), archive.open(name) as stream:
            return stream.read(archive.getinfo(name).file_size)

    names = [name for name in archive.namelist() if name.endswith(".npy")]
    return _game_among({name.removesuffix(".npy"): npy_array(unpacked(name)) for name in names})


def mat_game(data: bytes) -> Game:
    from scipy.io import loadmat, whosmat

    if data.startswith(b"MATLAB 7.3"):
        raise InputError("this is a MATLAB 7.3 file; write it with save(..., '-v7')")
    with blamed_on_the_file("the .mat file is damaged"), warnings.catch_warnings(action="error"):
        _require_small_when_unpacked(data)
        variables = whosmat(io.BytesIO(data))
        numeric = {name: shape for name, shape, kind in variables if re.search("double|single|int|logical", kind)}
        if "payoffs" in numeric:
            numeric = {"payoffs": numeric["payoffs"]}
        limits.require_at_most(
            "payoff entries", max(map(math.prod, numeric.values()), default=0), limits.PAYOFF_ENTRIES
        )
        arrays = loadmat(io.BytesIO(data), variable_names=[*numeric])
        return _game_among({name: arrays[name] for name in numeric})


def _require_small_when_unpacked(data: bytes) -> None:
    """SciPy unpacks a variable whatever its size, and a few kilobytes can hold gigabytes."""
    tag, at, total = struct.Struct("<II" if data[126:128] == b"IM" else ">II"), 128, 0
    for count in range(1, limits.FILE_PARTS + 2):
        if at + tag.size > len(data):
            return
        limits.require_at_most("variables", count, limits.FILE_PARTS)
        kind, size = tag.unpack_from(data, at)
        at += tag.size + size
        if kind == _COMPRESSED:
            total += len(zlib.decompressobj().decompress(data[at - size : at], limits.UNPACKED_BYTES + 1 - total))
            if total > limits.UNPACKED_BYTES:
                raise InputError(f"unpacked, the file is over the limit of {limits.UNPACKED_BYTES:,} bytes")


def _game_among(arrays: dict[str, np.ndarray]) -> Game:
    """The array named `payoffs`, or else the only table, or one table per player. Vectors are not tables."""
    if "payoffs" in arrays:
        return array_game(arrays["payoffs"])
    tables = {name: array for name, array in arrays.items() if sum(size > 1 for size in array.shape) > 1} or arrays
    if len(tables) == 1:
        return array_game(*tables.values())
    if not tables or any(table.ndim != len(tables) for table in tables.values()):
        found = ", ".join(f"{excerpt(name)} {table.shape}" for name, table in list(tables.items())[:4]) or "none"
        raise InputError(f"expected one array per player, or one named payoffs; found {found}")
    names, doubt = players_in_order([*tables])
    require_game_shape((len(names), *tables[names[0]].shape))
    return Game([tables[name] for name in names]).noting(doubt=doubt)  # type: ignore[arg-type]
