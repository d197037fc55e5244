"""What `gdcheck.solve` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Orbit:
    times: np.ndarray
    shares: list[np.ndarray]  # per player, (len(times), m_k), or (B, len(times), m_k) for a batch
    log_shares: list[np.ndarray]  # accurate where a share underflows
    escape_time: Any  # when the orbit reaches the boundary, after which its rows are NaN; infinite if it does not
