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

END = 0
LINEAR = 1  # result, constant term, then pairs (constant weight, operand)
PRODUCT = 2  # result, constant term, then pairs (operand, operand)
QUOTIENT = 3  # result, numerator, denominator
EXP = 4  # result, operand
LOG = 5  # result, operand
SINE = 6  # result, operand; the row after the result is the cosine
SOFTMAX = 7  # result, operand; the row after the result is its logarithm
LOGISTIC = 8  # result x = 1/(1 + exp(-operand)), operand; the next two rows are 1 - x and x (1 - x)
MAXIMUM = 9  # result, then operands; constants only
VARIABLE = 10  # variable, then its initial derivatives
DISTANCE = 11  # a VARIABLE that ends the orbit when it reaches 0

ZERO, ONE = 0, 1  # addresses; from ONE upwards, slot j holds 1/j
NOW = -1  # from a row's address to its reported value

# How an orbit ended.
FINISHED, ESCAPED, STALLED, NOT_FINITE, OUT_OF_STEPS = range(5)


class Layout(NamedTuple):
    """Where each stream starts in `code`, and the sizes that go with them."""

    setup: int  # instructions on constants
    field: int  # instructions that the highest derivatives need
    report: int  # instructions that the outputs need
    forces: int  # each variable's highest derivative: entries as for LINEAR, in a record whose kind is the order
    variables: int
    degree: int  # how many Taylor coefficients of the field are computed
    order: int  # the highest order of a variable
    scratch: int  # address of free slots; the table of 1/j ends here
    size: int  # of the memory


class Program(NamedTuple):
    code: np.ndarray
    layout: Layout
    literals: dict[float, int]  # value: address
    inputs: np.ndarray  # the address of each entry of each input, in order
    outputs: np.ndarray  # the address of each entry of each output, in order
    shapes: list[tuple[int, ...]]  # of the outputs
    reported_derivatives: int  # how many of each variable's, from the 0th, the outputs use


class Solution(NamedTuple):
    values: np.ndarray  # (output entries, times, cases); NaN once the orbit has ended
    status: np.ndarray  # (cases,)
    end: Any  # (cases,): the time reached


def degree_for(log_tolerance: float, order: int) -> int:
    """Work per unit of time is least near -log(tolerance)/2 terms (Jorba and Zou, 2005). Odd: see recurrences.py."""
    return max(math.ceil(-log_tolerance / 2) + 2, 2 * order + 6) | 1
