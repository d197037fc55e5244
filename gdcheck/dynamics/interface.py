"""What a dynamics is: one player's rule."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from gdcheck.dynamics.parameters import PER_PLAYER, of_player
from gdcheck.dynamics.subclasses import require_understood
from gdcheck.errors import InputError
from gdcheck.maths import Array, Operand
from gdcheck.maths.pointwise import Pointwise
from gdcheck.maths.symbolic import Symbolic
from gdcheck.maths.trees import Record, rebuilt

State = tuple[Array, ...]


class Dynamics(Record):
    """One player's rule. Define `field`, or `step` for a map; `start` and `shares` if the state is not the shares.

    Write them with NumPy, for one player at one time. Each returns one array per state array, and a lone array needs no
    tuple. The fields of a dataclass are the parameters; one of type float may be given per player.
    """

    # Each has as many arguments as the state has arrays, which a signature cannot say.
    field: Callable[..., Array | State]
    """field(t, u, *state): the time derivative of the state, where u is the player's payoff vector."""
    step: Callable[..., Array | State]
    """step(t, u, *state): the state at time t + 1. Times are then whole numbers."""

    def start(self, x: Array, *_: Any, **__: Any) -> Array | State:
        """The state in which the shares are x. With a parameter named `u`, it is also given the payoffs at time 0."""
        return x

    def shares(self, *state: Any, **_: Any) -> Array:
        """The shares in a state."""
        return state[0]

    # The rest is optional.

    order: int = 1
    """How often payoffs are integrated before they move the shares."""
    discrete: ClassVar[bool] = False
    """Whether the class has a `step`."""
    needs_positive_payoffs: ClassVar[bool] = False
    motion: ClassVar[str | None] = None
    """The initial motion that `start` takes, as a keyword: "derivatives" or "velocity". None is passed for rest."""
    escapes: ClassVar[bool] = False
    """Whether an orbit ends when a share reaches 0."""
    ignores_common_term: ClassVar[bool] = False
    """Whether shares move alike if a term is added to all of u. One is then taken out, so that it costs no digits."""
    is_chain: ClassVar[bool] = False
    """Whether the state is logit scores and their derivatives, with a highest derivative that reads only the scores."""
    absolute_error: ClassVar[bool] = False
    """Whether only the absolute error of the state matters, as for log x. That allows longer steps."""
    out_of_play: ClassVar[float] = math.nan
    """What a state array reports for an action that is not in play."""

    def __init_subclass__(cls) -> None:
        defined = vars(cls)
        redefines = require_understood(cls, Dynamics)
        if "field" in defined or "step" in defined:
            cls.discrete = "step" in defined
        for promise in ("is_chain", "ignores_common_term"):  # the parent's were about the parent's equations
            if redefines and promise not in defined:
                setattr(cls, promise, False)

    def incentives(self, u: Array, x: Array) -> Array:
        """What `field` is handed as u. Both arguments have an entry for every action, in play or not."""
        return u

    def keeps_faces(self, actions: int) -> bool:
        """Whether a zero share stays zero, and is left out of the state: so it is if it has no finite state."""
        vertex = Pointwise(np.eye(actions)[0][:, None, None])
        with np.errstate(all="ignore"):
            state = self.initial_state(vertex, lambda: vertex * 0 + 1, None)
        return not all(np.isfinite(vertex.coerce(array).array).all() for array in state)

    def chart(self) -> Array | int:
        """For each case, the number of the coordinates to solve it in. The methods read it as `self._chart`."""
        return 0

    _chart: ClassVar[int] = 0

    @property
    def ends_at_zero(self) -> bool:
        """Whether the first state array is a distance to the boundary."""
        return False

    @property
    def stops_at_zero(self) -> bool:
        """Whether a share can arrive at 0 and rest there. One within rounding of 0 is then reported as 0."""
        return False

    def quantities(self, *state: Array) -> dict[str, Array]:
        """What a claim may read along the orbit, with actions on the last axis: the state, as `field` names it."""
        return dict(zip(_parameter_names(type(self).step if self.discrete else type(self).field)[3:], state))

    def derived(self, *state: Array) -> dict[str, Array]:
        """What an integrand may read besides."""
        return {}

    def features(self) -> dict[str, Any]:
        """What a report counts the cases by: a word, or an array with one for each case."""
        return {"order": str(self.order)}

    def theorems(self) -> tuple[str, ...]:
        """The claims of the catalogue from which `gdcheck game` may predict, if they hold for every player's rule."""
        return ()

    def in_words(self) -> str:
        """A short name for a table or a plot. By default it is the text of --dynamics."""
        return ""

    # What gdcheck calls, and a subclass leaves alone.

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @property
    def feels_payoffs(self) -> bool:
        """Whether its `incentives` are the payoffs themselves."""
        return type(self).incentives is Dynamics.incentives

    @classmethod
    @functools.cache
    def per_player(cls) -> frozenset[str]:
        """The parameters that may have a value for each player."""
        fields = getattr(cls, "__dataclass_fields__", {}).values()
        return frozenset(
            f.name for f in fields if f.type in (float, "float", Operand) or f.metadata.keys() & PER_PLAYER
        )

    def for_player(self, k: int, players: int) -> Self:
        return rebuilt(self, **{name: of_player(name, getattr(self, name), k, players) for name in self.per_player()})

    def initial_state(self, x: Array, u: Callable[[], Array], motion: Array | None) -> State:
        given = {self.motion: motion} if self.motion else {}
        names = _parameter_names(type(self).start)
        if motion is not None and self.motion not in names:
            raise InputError(f"{type(self).__name__}.start takes no `{self.motion}`, so it can only start at rest")
        state = self.start(x, **{name: value for name, value in given.items() if name in names}, **_payoffs(names, u))
        several = isinstance(state, tuple) or (isinstance(state, list) and all(_is_array(part) for part in state))
        return tuple(map(Symbolic.owner(x).coerce, state if several else [state]))

    def on_simplex(self, state: Sequence[Array]) -> State:
        """A state that is the shares is read with their sum at 1, or a negative mean payoff would amplify its error."""
        is_shares = type(self).shares is Dynamics.shares
        return (state[0] / state[0].sum() if is_shares else state[0], *state[1:])

    def advance(self, t: Array, u: Array, state: Sequence[Array]) -> State:
        """`field` or `step`, as one array for each state array."""
        name = "step" if self.discrete else "field"
        if not hasattr(self, name):
            raise InputError(f"{type(self).__name__} needs a method field(self, t, u, x), or step for a map")
        if _parameter_names(getattr(type(self), name))[1:3] == ("u", "t"):
            raise InputError(f"{type(self).__name__}.{name} takes the time first: write {name}(self, t, u, ...)")
        result = getattr(self, name)(t, u, *state)
        lone = len(state) == 1 and not (isinstance(result, tuple | list) and len(result) == 1)
        parts = [result] if lone or not isinstance(result, tuple | list) else result
        coerce = Symbolic.owner(*state).coerce
        shapes = [coerce(part).shape for part in parts]
        if len(parts) != len(state) or any(shape not in (y.shape, ()) for shape, y in zip(shapes, state)):
            expected = [y.shape for y in state]
            raise InputError(f"{type(self).__name__}.{name} gives shapes {shapes} for a state of shapes {expected}")
        return tuple(coerce(part) if shape == y.shape else 0 * y + part for part, shape, y in zip(parts, shapes, state))


@functools.lru_cache(256)
def _parameter_names(method: Callable[..., object]) -> tuple[str, ...]:
    parameters = inspect.signature(method).parameters.values()
    return tuple(p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))


def _payoffs(names: Sequence[str], u: Callable[[], Array]) -> dict[str, Array]:
    return {"u": u()} if "u" in names else {}


def _is_array(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
