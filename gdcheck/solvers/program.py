"""The form in which a traced system of equations reaches the solvers.

All numbers live in one flat memory. A constant takes one slot. A varying quantity takes a row: its Taylor coefficients
from its address upwards, and its value at the time being reported just below (the r-th derivative of a variable is r
slots lower still).

`code` holds streams of records, each `kind, count, width` followed by `count` entries of `width` addresses, and ended
by END. An instruction's entry starts with the address of its result.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gdcheck.errors import InputError

# EXP, LOG, SINE, SOFTMAX, LOGISTIC and CENTRE have more rows than is said here, for their recurrences.
END = 0
LINEAR = 1  # result, constant term, then pairs (constant weight, operand)
PRODUCT = 2  # result, constant term, then pairs (operand, operand)
QUOTIENT = 3  # result, numerator, denominator
EXP = 4  # result, operand
LOG = 5  # result, operand; and the operand again if it vanishes only at an escape
SINE = 6  # result, operand; the row after the result is the cosine
SOFTMAX = 7  # result, operand
LOGISTIC = 8  # result x = 1/(1 + exp(-operand)), operand; the next two rows are 1 - x and x (1 - x)
MAXIMUM = 9  # result, then operands; constants only
SWITCH = 10  # result, operand: 1 if the operand is positive and else 0, frozen over a step (see events.py)
SELECT = 11  # result, a 0 or 1, the operand for 1, the operand for 0
LARGER = 12  # a SELECT of the larger operand, which is NaN if either is
FRICTION = 13  # result f + w v/t, then f, v, t, constant w; only as v's own derivative. The next row is v/t.
MATRIX = 14  # first result, the constant that locates the matrix, its rows, free slots, then the vector. Float64 only.
LOG_SHARE = 15  # result, a result of SOFTMAX
# These two act on a whole vector, like SOFTMAX.
EXCESS = 16  # result, operand: over the level at which the positive results sum to 1. Their SWITCH is the next record.
CENTRE = 17  # result, operand, weight: less the operand whose weight is largest when the step starts
# Variables: the variable, then its initial derivatives.
VARIABLE = 18  # its error is small both absolutely and beside its own size
SCORE = 19  # only its absolute error matters
DISTANCE = 20  # it ends the orbit when it reaches 0
GUARDED = EXP, LOG, SOFTMAX, LOGISTIC

ZERO, ONE = 0, 1  # addresses; from ONE upwards, slot j holds 1/j
PANEL = 32  # rows of a matrix that are stored together
NOW = -1  # from a row's address to its reported value

# How an orbit ended.
FINISHED, ESCAPED, STALLED, NOT_FINITE, OUT_OF_STEPS, SLIDING, NOT_AT_REST = range(7)
CAUSES = {
    ESCAPED: "it reaches the boundary",
    STALLED: "its steps shrank to nothing, so the equation is singular there, or has a kink where a root, power or "
    "logarithm reaches 0 (a kink that is written with abs or maximum is followed)",
    NOT_FINITE: "the equation overflows or is not defined there, as with a division by 0, or at the kink where a root, "
    "power or logarithm reaches 0",
    OUT_OF_STEPS: "it took too many steps, as it does if it moves very fast or switches ever more often; "
    "shorten the time",
    SLIDING: "it slides along a discontinuity of the field, which points back to it from both sides",
    NOT_AT_REST: "a friction r/t is infinite at t = 0, so it needs r >= 0 and a start at rest",
}
MAP_STEPS = 100  # a map may take so many times more steps than a flow, since each is that much cheaper


class Layout(NamedTuple):
    """Where each stream starts in `code`, and the sizes that go with them."""

    setup: int  # instructions on constants
    field: int  # instructions that the highest derivatives need
    report: int  # instructions that the outputs need
    forces: int  # each variable's highest derivative: entries as for LINEAR, in a record whose kind is the order
    variables: int
    guarded: int  # the field's exponentials and logarithms again, whose series limit a step
    kinks: int  # the entries of the field's switches again, without records
    degree: int  # how many Taylor coefficients of the field are computed
    order: int  # the highest order of a variable
    scratch: int  # address of free slots; the table of 1/j ends here
    size: int  # of the memory
    discrete: int  # whether the forces are the next state of a map
    switches: int  # how many the field has
    relative: int  # whether there is a VARIABLE or the time
    reported: int  # how many of each variable's derivatives, from the 0th, the outputs use


class Program(NamedTuple):
    code: np.ndarray
    layout: Layout
    literals: dict[float, int]  # value: address
    inputs: np.ndarray  # the address of each entry of each input, in order
    outputs: np.ndarray  # the address of each entry of each output, in order
    shapes: list[tuple[int, ...]]  # of the outputs
    matrices: range  # which inputs hold a matrix for each case


class Solution(NamedTuple):
    values: np.ndarray  # (output entries, times, cases); NaN once the orbit has ended
    status: np.ndarray  # (cases,)
    end: Any  # (cases,): the time reached
    steps: np.ndarray  # (cases,): how many were taken, with MAP_STEPS of a map counted as one


def require_whole_times(times: np.ndarray) -> None:
    steps = times.astype(float)
    if (steps % 1).any():
        raise InputError(f"times: a map has whole numbers as times, not {steps[steps % 1 != 0][0]:g}")


def degree_for(log_tolerance: float, order: int) -> int:
    """Convolutions cost least near -log(tolerance)/2 terms (Jorba and Zou, 2005), and the rest of a step asks for
    a few more. Odd: see recurrences.py.
    """
    return max(math.ceil(-log_tolerance / 2) + 4, 2 * order + 6) | 1
