"""One player's shares over time, on Matplotlib axes."""

from typing import Any

import numpy as np

from gdcheck.games.game import Game
from gdcheck.games.wording import action_label, label

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#7f3c8d")
UNNAMED = "#c4c4c4"
MOST_ORBITS, MOST_POINTS = 50, 5_000
LOWEST_SHARE = 1e-30


def literal(text: str) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")


def telling_colours(log_shares: np.ndarray) -> dict[int, str]:
    """A colour for each action or, if they are too many, for those that are used most."""
    usage = np.nansum(np.exp(np.asarray(log_shares, float)).reshape(-1, log_shares.shape[-1]), axis=0)
    return dict(zip(sorted(np.argsort(-usage, kind="stable")[: len(COLOURS)].tolist()), COLOURS))


def draw_shares(
    axes: Any, times: np.ndarray, log_shares: np.ndarray, log: bool, colours: dict[int, str] | None = None
) -> dict[int, str]:
    """Of one orbit or a batch. Returns the colours of the actions."""
    every = slice(None, None, -(-times.shape[-1] // MOST_POINTS))
    logs = np.asarray(log_shares.reshape(-1, *log_shares.shape[-2:])[:MOST_ORBITS, every], float)
    t, x = np.asarray(np.atleast_2d(times)[:MOST_ORBITS, every], float).T, np.exp(logs)
    colours = colours or telling_colours(logs)
    for a in range(x.shape[-1]):
        look = {"color": colours.get(a, UNNAMED), "zorder": 2 + (a in colours), "marker": "o" * (len(t) == 1)}
        axes.plot(t, x[..., a].T, linewidth=1.6 if a in colours and len(x) == 1 else 0.7, **look)
    axes.margins(x=0)
    if log:
        axes.set(yscale="log", ylim=(max(np.min(x, initial=0.1, where=x > 0) / 2, LOWEST_SHARE), 2))
    else:
        axes.set_ylim(-0.03, 1.03)
    return colours


def legend(axes: Any, colours: dict[int, str], game: Game | None, k: int, bounded: bool = False) -> None:
    """To the right of the axes, under the player's name."""
    from matplotlib.lines import Line2D

    lines = [Line2D([], [], color=colour, linewidth=2) for colour in colours.values()]
    names = [literal(action_label(game, k, a)) if game else f"action {a + 1}" for a in colours]
    if bounded:
        lines, names = [*lines, Line2D([], [], color="black", linestyle="--")], [*names, "theorem's bound"]
    title = literal(label(game.players[k])) if game else f"Player {k + 1}"
    options = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False, "alignment": "left"}
    key = axes.legend(lines, ["-"] * len(lines), title=title, labelspacing=0.25, **options)
    for text, name in zip(key.get_texts(), names):  # given directly, a name that starts with _ would be left out
        text.set_text(name)
