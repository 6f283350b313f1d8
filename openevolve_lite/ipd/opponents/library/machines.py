"""Strategies with a finite number of states, which all play by one kernel.

Most tables are not written down here. We say what a strategy pays attention to, and ask the
library's own player what it does in each case that it can tell apart.
"""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.engine.chance import random_move
from openevolve_lite.ipd.engine.kernel import Pointer, Seat, kernel
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.opponents.library.recipe import Recipe, Recipes, is_ending

State = TypeVar("State", bound=Hashable)

_ROW = 9


class Position:
    row: int
    meant: int


@kernel
def machine(me: Seat, table: Pointer[float], memory: Position) -> int:
    """The table starts with the number of last turns on which it defects, whatever its state.

    Then comes a row for each state: the chance to cooperate, and the next state's row by the move
    that it meant and the outcome that noise made of it.
    """
    if me.turn:
        memory.row = int(table[memory.row + 2 + 4 * memory.meant + me.outcome])
    memory.meant = random_move(me, table[memory.row + 1])
    return memory.meant | is_ending(me, table[0])


def _machine(
    start: State,
    chance: Callable[[State], float],
    after: Callable[[State, int, int], State],
    ending: int = 0,
) -> Recipe:
    """All states that can be reached. `after` takes a state, the move meant and the outcome."""
    states, rows, table = [start], {start: 0}, [float(ending)]

    def row_of(state: State) -> int:
        if state not in rows:
            rows[state] = _ROW * len(states)
            states.append(state)
        return rows[state]

    for state in states:
        table.append(cooperation := chance(state))
        for meant in (COOPERATE, DEFECT):
            is_possible = cooperation != meant
            table += [row_of(after(state, meant, it)) if is_possible else 0 for it in range(4)]
    return Recipe(machine, table)


def _finite_state(player: Any) -> Recipe:
    transitions, actions = player.fsm.state_transitions, tuple(quick_import.core().Action)
    return _machine(
        (player.initial_state, player.initial_action),
        lambda state: state[1].name == "C",
        lambda state, _, outcome: transitions[state[0], actions[outcome & 1]],
    )


def _cycler(player: Any) -> Recipe:
    cycle = player.cycle
    return _machine(0, lambda at: cycle[at] == "C", lambda at, *_: (at + 1) % len(cycle))


def _tricky_cooperator(_: Any) -> Recipe:
    """Defects from the fourth turn on, except in the ten turns after a defection of theirs."""
    return _machine(3, bool, lambda wait, _, outcome: 10 if outcome & 1 else max(0, wait - 1))


@dataclass(frozen=True)
class Sight:
    """All that a strategy's move depends on."""

    # So many of its own last moves, of their last moves, and of their first moves.
    ours: int = 0
    theirs: int = 0
    opening: int = 0
    # The turns, their defections and their cooperations, each counted up to this number.
    turns: int = 1
    defections: int = 0
    cooperations: int = 0
    # The turn's place in a cycle of this length.
    clock: int = 1
    # The names of the player's attributes that change. Of a list, only the last item counts.
    attributes: str = ""
    # It defects on so many last turns.
    ending: int = 0

    def __call__(self, player: Any) -> Recipe:
        interview = _Interview(player, self)
        return _machine(interview.start, interview.chance, interview.after, self.ending)

    def view(self, ours: bytes, theirs: bytes) -> Hashable:
        turn, defections = len(ours), theirs.count(DEFECT)
        return (
            ours[-self.ours :] if self.ours else None,
            theirs[-self.theirs :] if self.theirs else None,
            theirs[: self.opening],
            min(turn, self.turns),
            min(defections, self.defections),
            min(turn - defections, self.cooperations),
            turn % self.clock,
        )


class _History(list[Any]):
    """As much of the library's history as these players read, and far quicker to make."""

    def __init__(self, moves: bytes, actions: tuple[Any, ...]) -> None:
        super().__init__(map(actions.__getitem__, moves))
        self.defections = moves.count(DEFECT)
        self.cooperations = len(moves) - self.defections


class _Interview:
    """Puts a player in each situation and notes its answer. It is also the player's generator."""

    def __init__(self, player: Any, sight: Sight) -> None:
        axl = quick_import.core()
        self._player, self._other, self._actions = player, axl.Player(), tuple(axl.Action)
        self._sight, self._names = sight, sight.attributes.split()
        player._random = self
        self.start = None
        # By state, the first way that was found to reach it: both sides' moves and the attributes.
        self._ways: dict[Hashable, tuple[bytes, bytes, dict[str, Any]]] = {
            self.start: (b"", b"", dict(vars(player)))
        }
        # By the move that it meant in the latest state: its attributes, and those that count.
        self._left: dict[int, tuple[dict[str, Any], Hashable]] = {}

    def random_choice(self, p: float = 0.5) -> Any:
        self._asked: float | None = p
        return self._actions[1 - int(p) if p in (0, 1) else self._toss]

    def random(self) -> "_Interview":
        """It is only ever compared with a chance."""
        return self

    def __lt__(self, p: float) -> bool:
        return self.random_choice(p) is self._actions[COOPERATE]

    def chance(self, state: Hashable) -> float:
        move = self._answer(state, COOPERATE)
        if self._asked is None or self._asked in (0, 1):
            return 1 - move
        self._answer(state, DEFECT)
        return self._asked

    def _answer(self, state: Hashable, toss: int) -> int:
        ours, theirs, attributes = self._ways[state]
        now = self._player.__dict__ = dict(attributes)
        lists = [name for name in self._names if isinstance(now[name], list)]
        now.update({name: now[name][-1:] for name in lists}, _history=_History(ours, self._actions))
        self._other._history = _History(theirs, self._actions)
        self._toss, self._asked = toss, None
        move = self._actions.index(self._player.strategy(self._other))
        mood = tuple(now[name][-1] if name in lists else now[name] for name in self._names)
        self._left[move] = now, mood
        return move

    def after(self, state: Hashable, meant: int, outcome: int) -> Hashable:
        (ours, theirs, _), (attributes, mood) = self._ways[state], self._left[meant]
        ours, theirs = ours + _MOVES[outcome >> 1], theirs + _MOVES[outcome & 1]
        following = mood, self._sight.view(ours, theirs)
        self._ways.setdefault(following, (ours, theirs, attributes))
        return following


_MOVES = (bytes([COOPERATE]), bytes([DEFECT]))
_MEMORY_ONE = """
    ALLCorALLD Alternator AntiTitForTat Appeaser Bully BurnBothEnds Cooperator Defector Desperate
    FirstByGrofman Hopeless MemoryOnePlayer NaiveProber Negation Random SuspiciousTitForTat
    TitForTat Willing WinStayLoseShift
"""
_grudge = functools.partial(Sight, attributes="grudged grudge_memory")


def _look_up(player: Any) -> Recipe:
    table = player._lookup
    depths = table.player_depth, table.op_depth, table.op_openings_depth
    return Sight(*depths, turns=table.table_depth)(player)


RECIPES: Recipes = {
    **dict.fromkeys(_MEMORY_ONE.split(), Sight(ours=1, theirs=1)),
    "Cycler": _cycler,
    "FSMPlayer": _finite_state,
    "LookerUp": _look_up,
    "TrickyCooperator": _tricky_cooperator,
    # Those that look a few turns back.
    "Alexei": Sight(theirs=1, ending=1),
    "Capri": Sight(ours=3, theirs=3),
    "DoubleResurrection": Sight(ours=5, theirs=1),
    "FirstByFeld": Sight(theirs=1, turns=200),
    "FirstByNydegger": Sight(ours=3, theirs=3),
    "FirstByTullock": Sight(theirs=10, turns=11),
    "HardTitFor2Tats": Sight(theirs=3),
    "HardTitForTat": Sight(theirs=3),
    "MemoryTwoPlayer": Sight(ours=2, theirs=2),
    "Resurrection": Sight(ours=5, theirs=1),
    "SecondByBlack": Sight(theirs=5),
    "SecondByGrofman": Sight(ours=1, theirs=8),
    "SecondByLeyvraz": Sight(theirs=3),
    "SelfSteem": Sight(theirs=1, clock=10),
    "SlowTitForTwoTats2": Sight(ours=1, theirs=2),
    "TitFor2Tats": Sight(theirs=2),
    "TwoTitsForTat": Sight(theirs=2),
    # Those that never forget a few moves.
    "Aggravater": Sight(turns=3, defections=1),
    "BackStabber": Sight(defections=4, ending=2),
    "CooperatorHunter": Sight(turns=4, defections=1),
    "DefectorHunter": Sight(turns=4, cooperations=1),
    "EasyGo": Sight(defections=1),
    "EugineNier": Sight(theirs=1, defections=5, ending=1),
    "FirstByDavis": Sight(turns=10, defections=1),
    "FoolMeOnce": Sight(defections=2),
    "Grudger": Sight(defections=1),
    "GrudgerAlternator": Sight(ours=1, defections=1),
    "OppositeGrudger": Sight(cooperations=1),
    "SneakyTitForTat": Sight(ours=2, theirs=1, defections=1),
    "SpitefulCC": Sight(turns=2, defections=1),
    "TrickyDefector": Sight(theirs=3, cooperations=1),
    # Those that judge by the opening.
    "AlternatorHunter": Sight(opening=6, turns=7),
    "CollectiveStrategy": Sight(opening=2, defections=2),
    "Detective": Sight(theirs=1, opening=4),
    "GradualKiller": Sight(opening=7),
    "Handshake": Sight(opening=2),
    "HardProber": Sight(theirs=1, opening=4),
    "Prober": Sight(theirs=1, opening=3),
    "Prober2": Sight(theirs=1, opening=3),
    "Prober3": Sight(theirs=1, opening=2),
    # Those with moods.
    "APavlov2006": Sight(theirs=6, clock=6, attributes="opponent_class"),
    "APavlov2011": Sight(theirs=6, clock=6, attributes="opponent_class"),
    "ContriteTitForTat": Sight(ours=1, theirs=1, attributes="contrite _recorded_history"),
    "ForgetfulGrudger": _grudge(theirs=1),
    "GeneralSoftGrudger": _grudge(theirs=1),
    "MEM2": Sight(ours=2, theirs=2, clock=2, attributes="play_as alld_counter"),
    "Michaelos": Sight(ours=1, theirs=1, attributes="is_defector", ending=1),
    "NTitsForMTats": Sight(theirs=2, attributes="retaliate_count"),
    "OnceBitten": _grudge(theirs=2),
    "RandomTitForTat": Sight(theirs=1, attributes="act_random"),
    "RemorsefulProber": Sight(theirs=1, attributes="probing"),
    "SecondByTester": Sight(ours=1, theirs=1, turns=3, attributes="is_TFT"),
    "SoftGrudger": _grudge(theirs=1),
    "SpitefulTitForTat": Sight(theirs=2, attributes="retaliating"),
}
