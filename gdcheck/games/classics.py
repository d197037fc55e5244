"""Games that are built in by name. The figures are those of "Higher order game dynamics"."""

import numpy as np

from gdcheck.games.game import Game


def _bimatrix(title: str, first: list, second: list, rows: str, columns: str = "") -> Game:
    game = Game(np.array([first, second]), title, actions=(rows.split(", "), (columns or rows).split(", ")))
    return game.noting(written=",".join(map(str, game.payoffs.flat)))


def _symmetric(title: str, table: list, actions: str) -> Game:
    return _bimatrix(title, table, np.transpose(table).tolist(), actions)


def _three_player_pennies() -> Game:
    """Player 1 wants to match player 2, who wants to match player 3, who wants to differ from player 1."""
    a, b, c = np.indices((2, 2, 2))
    return Game(np.where([a == b, b == c, c != a], 1, -1), "Three-player pennies", actions=[("Heads", "Tails")] * 3)


CLASSICS: dict[str, Game] = {
    "fig1": _bimatrix(
        "Dominance-solvable game (Fig. 1)", [[1, 1], [0, 0]], [[1, 0], [1, 0.9]], "Top, Bottom", "Left, Right"
    ),
    # The caption of Fig. 2 gives the payoffs of (b) only; (a) is the game to which (b) adds an outside option.
    "fig2a": _bimatrix(
        "Entry deterrence (Fig. 2a)", [[2, 0], [0, 2]], [[2, 0], [0, 0]], "Enter, Stay out", "Share, Fight"
    ),
    "fig2b": _bimatrix(
        "Outside option (Fig. 2b)",
        [[2, 0], [0, 2], [-1, 1]],
        [[2, 0], [0, 0], [0, 3]],
        "Enter, Stay out, Outside option",
        "Share, Fight",
    ),
    "fig3": _symmetric("Coordination (Fig. 3)", [[1, 0], [0, 1]], "A, B"),
    "prisoners-dilemma": _symmetric("Prisoner's dilemma", [[3, 0], [5, 1]], "Cooperate, Defect"),
    "matching-pennies": _bimatrix("Matching pennies", [[1, -1], [-1, 1]], [[-1, 1], [1, -1]], "Heads, Tails"),
    "rock-paper-scissors": _symmetric(
        "Rock-paper-scissors", [[0, -1, 1], [1, 0, -1], [-1, 1, 0]], "Rock, Paper, Scissors"
    ),
    "stag-hunt": _symmetric("Stag hunt", [[4, 0], [3, 3]], "Stag, Hare"),
    "battle-of-the-sexes": _bimatrix("Battle of the sexes", [[3, 0], [0, 2]], [[2, 0], [0, 3]], "Opera, Football"),
    "chicken": _symmetric("Chicken", [[0, -1], [1, -10]], "Swerve, Straight"),
    "hawk-dove": Game(np.array([[-1, 4], [0, 2]]), "Hawk-dove", actions=[("Hawk", "Dove")]),
    "shapley": _symmetric("Shapley's game", [[0, 0, 1], [1, 0, 0], [0, 1, 0]], "A, B, C"),
    "three-player-pennies": _three_player_pennies(),
}
