"""The largest input that gdcheck accepts. Anything larger is refused before memory is allocated for it."""

from gdcheck.errors import InputError

FILE_BYTES = 32 * 2**20
UNPACKED_BYTES = 2 * FILE_BYTES  # of a workbook, an .npz or a .mat file
FILE_PARTS = 1_000  # the files or variables in one of those
PLAYERS = 16
PAYOFF_ENTRIES = 1_000_000
ANALYSED_ACTIONS = 5_000  # of one player, for `gdcheck game`: each may be dominated, by a mixture of as many
ORDER = 12
DIGITS = 1_000
OUTPUT_TIMES = 1_000_000
OUTPUT_VALUES = 200_000_000  # orbits x times x actions, in one call
SOLVER_NUMBERS = 16_000_000  # in the series of one orbit's equations; float64 keeps 16 orbits, so this is 2 GB
TRACKED_VALUES = 1_500  # order x all players' actions, for `gdcheck check`


def require_at_most(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise InputError(f"{what}: {amount:,} is over the limit of {limit:,}")
