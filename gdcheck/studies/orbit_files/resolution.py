"""How far printing may have moved each number: half a unit in the last digit that its format would have shown.

Many formats drop trailing zeros, so 0.5 beside 0.512345 stands for 0.500000. A format keeps either a number of
significant digits or a number of decimals. The longest cells show how many, and the coarser of the two readings holds.
"""

import numpy as np

TELLING = 4  # so many distinct values, or digits in one, show a format


class Printed:
    """A column of numbers as they were printed."""

    def __init__(self, cells: list[str], values: np.ndarray) -> None:
        self.values, self.finite = values, np.isfinite(values)
        text = np.array(cells, np.dtypes.StringDType())
        length, point, e = np.strings.str_len(text), np.strings.find(text, "."), np.strings.find(text, "e")
        self.scientific, end = e >= 0, np.where(e >= 0, e, length)  # of the mantissa
        decimals = np.where(point >= 0, end - point - 1, 0)
        first = length - np.strings.str_len(np.strings.lstrip(text, "+-0."))  # significant digit
        self.digits = end - first - (point > first)
        self.place = -1.0 * decimals  # the power of ten of the last digit
        self.place[self.scientific] += [float(cell.partition("e")[2]) for cell in text[self.scientific].tolist()]
        # A needless zero shows a fixed format. Python and Julia write 1.0 for an exact 1.
        self.padded = (decimals > 1) & np.strings.endswith(text, "0", 0, end)

    def format(self, among: np.ndarray) -> tuple[float, float]:
        """The finest decimal place and the most significant digits among some cells."""
        return self.place[among].min(initial=np.inf), self.digits[among].max(initial=0)

    def shows_format(self, among: np.ndarray) -> bool:
        is_long = self.padded[among].any() or self.format(among)[1] >= TELLING
        return bool(is_long or len(np.unique(self.values[among])) >= TELLING)

    def resolution(self, place: float, digits: float) -> np.ndarray:
        """Half a unit in the last digit, if the format keeps that many decimals or digits."""
        by_digits = np.where(self.values == 0, -np.inf, self.place + self.digits - digits)
        last = np.minimum(self.place, np.maximum(place, by_digits))
        with np.errstate(over="ignore", invalid="ignore"):
            return np.where(self.finite, np.maximum(10.0**last, np.spacing(np.abs(self.values))) / 2, np.nan)


def resolutions(times: Printed, shares: list[Printed]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The resolution of every time and share. A column too plain to show its format borrows that of the shares."""
    places, digits = zip(*(column.format(column.finite) for column in shares))
    common = (-np.inf, np.inf) if all(map(_rests_at_a_plain_value, shares)) else (min(places), max(digits))
    time_format = own = times.format(times.finite)
    if not _times_are_rounded(times):  # the shares' significant digits are no limit to times that show more
        time_format = (common[0], np.inf if own[1] > common[1] else common[1])
    return times.resolution(*time_format), [_share_resolution(column, common) for column in shares]


def _share_resolution(column: Printed, common: tuple[float, float]) -> np.ndarray:
    resolution = column.resolution(*common)
    # A spreadsheet keeps fewer digits in 1.23457E-05 than in 0.123456789, so each notation speaks for itself if it can.
    for among in column.finite, column.finite & column.scientific, column.finite & ~column.scientific:
        if column.shows_format(among):
            resolution = np.where(among, column.resolution(*column.format(among)), resolution)
    return resolution


def _rests_at_a_plain_value(column: Printed) -> bool:
    values = np.unique(column.values[column.finite])
    return len(values) == 1 and values[0] in (0, 0.25, 0.5, 0.75, 1) and not column.padded.any()


def _times_are_rounded(times: Printed) -> bool:
    """An even grid (0, 0.1, 0.2) or a few round times (0, 0.5, 10) are short because they are exact."""
    place, digits = times.format(times.finite)
    steps = np.diff(times.values)
    uneven = not np.allclose(steps, steps[:1], rtol=1e-9, atol=0)
    was_even = len(steps) >= 8 and place < 0 and np.ptp(steps) < 1.5 * 10**place  # before it was rounded
    return bool(times.padded.any() or (uneven and (was_even or (place <= -2 and digits >= 3))))
