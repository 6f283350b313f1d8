"""The code that a converted file has around the strategy's own.

Each form of strategy becomes a class `_Match`, and each format plays one of those in every match.
`$name` marks what the printer fills in.
"""

# By the strategy's form. `move` gives True to cooperate, and `tell` takes both moves as such.
MATCHES = {
    "axelrod": """\
class _Match:
    def __init__(self):
        self.player, self.opponent = _load()(), _Player()
        terms = {"length": LENGTH, "game": _Game(*PAYOFFS), "noise": NOISE}
        self.opponent.set_match_attributes(**terms)
        self.player.set_match_attributes(**terms)
        self.player.reset()
        self.player.set_match_attributes(**terms)

    def move(self):
        return self.player.strategy(self.opponent) is _Action.C

    def tell(self, ours, theirs):
        ours, theirs = _Action.C if ours else _Action.D, _Action.C if theirs else _Action.D
        self.player.update_history(ours, theirs)
        self.opponent.update_history(theirs, ours)
""",
    "autoevolve": """\
class _Match:
    def __init__(self):
        self.strategy, self.ours, self.theirs = _load(), [], []

    def move(self):
        return bool(self.strategy(self.ours[:], self.theirs[:]))

    def tell(self, ours, theirs):
        self.ours.append(ours)
        self.theirs.append(theirs)
""",
    "contest": """\
$is_defection

class _Match:
    def __init__(self):
        self.strategy, self.memory, self.history = _load(), None, _numpy.zeros((2, 0), int)

    def move(self):
        move, self.memory = self.strategy(self.history.copy(), self.memory)
        return not is_contest_defection(move)

    def tell(self, ours, theirs):
        self.history = _numpy.append(self.history, [[int(ours)], [int(theirs)]], axis=1)
""",
}

FORMATS = {
    "axelrod": """\
class Evolvo(_library.Player):
    name = $name
$classifier

    def strategy(self, opponent):
        C, D = _library.Action.C, _library.Action.D
        if self.history:
            self.match.tell(self.history[-1] == C, opponent.history[-1] == C)
        else:
            self.match = _Match()
        return C if self.match.move() else D
""",
    "contest": """\
def strategy(history, memory):
    if memory is None:
        memory = _Match()
    else:
        memory.tell(bool(history[0, -1]), bool(history[1, -1]))
    return int(memory.move()), memory
""",
    "autoevolve": """\
# The latest matches, each with the histories that it has seen. Several may be under way at once.
_ongoing = []


def strategy(my_history, opp_history):
    past = list(my_history[:-1]), list(opp_history[:-1])
    known = [each for each in _ongoing if my_history and each[0] == past]
    if known:
        _ongoing.remove(known[-1])
        match = known[-1][1]
        match.tell(bool(my_history[-1]), bool(opp_history[-1]))
    else:
        match = _Match()
        for ours, theirs in zip(my_history, opp_history):
            match.move()
            match.tell(bool(ours), bool(theirs))
    _ongoing[:] = [*_ongoing[-7:], ((list(my_history), list(opp_history)), match)]
    return match.move()
""",
    "bastille": """\
def _main():
    # Standard output carries the moves, so whatever the strategy prints goes elsewhere.
    moves, _sys.stdout = _sys.stdout.buffer, _sys.stderr
    match = _Match()
    while True:
        ours = match.move()
        moves.write(bytes([ours]))
        moves.flush()
        theirs = _sys.stdin.buffer.read(1)
        if not theirs:
            return
        match.tell(ours, bool(theirs[0]))


if __name__ == "__main__":
    _main()
""",
}

# By the name that a part uses.
IMPORTS = {
    "_collections": "collections",
    "_enum": "enum",
    "_random": "random",
    "_sys": "sys",
    "_library": "axelrod",
    "_numpy": "numpy",
}

# What the stand-in has of axelrod's names, and of its modules.
STAND_IN_NAMES = ("Action", "DefaultGame", "Game", "History", "Player", "actions_to_str")
STAND_IN_MODULES = ("action", "game", "history", "player")
STAND_IN = """\
# A stand-in for the little that a strategy needs of the axelrod library.
class _Action(_enum.Enum):
    C, D = 0, 1

    def __repr__(self):
        return self.name

    def __str__(self):
        return self.name

    def __lt__(self, other):
        return self.value < other.value

    def flip(self):
        return _Action(1 - self.value)


def _actions_to_str(moves):
    return "".join(move.name for move in moves)


class _History(list):
    def __init__(self, plays=(), coplays=()):
        self.coplays, self.cooperations, self.defections = [], 0, 0
        self.state_distribution = _collections.Counter()
        for pair in zip(plays, coplays):
            self.append(*pair)

    def __str__(self):
        return _actions_to_str(self)

    def append(self, play, coplay):
        list.append(self, play)
        self.coplays.append(coplay)
        self.cooperations += play is _Action.C
        self.defections += play is _Action.D
        self.state_distribution[play, coplay] += 1

    def copy(self):
        return _History(self, self.coplays)


class _Game:
    def __init__(self, r=3, s=0, t=5, p=1):
        C, D = _Action
        self.scores = {(C, C): (r, r), (D, D): (p, p), (C, D): (s, t), (D, C): (t, s)}
        self.points = r, p, s, t

    def score(self, pair):
        return self.scores[tuple(pair)]

    def RPST(self):
        return self.points


class _Generator:
    source = _random

    def random(self):
        return self.source.random()

    def random_choice(self, p=0.5):
        return _Action.C if p == 1 or (p != 0 and self.random() < p) else _Action.D

    def random_flip(self, action, threshold):
        return action.flip() if self.random_choice(threshold) is _Action.C else action

    def uniform(self, low=0.0, high=1.0):
        return low + (high - low) * self.random()

    def randrange(self, low, high):
        return low + int((high - low) * self.random())

    def randint(self, low, high=None):
        low, largest = (0, low - 1) if high is None else (low, high - low - 1)
        while largest > 0:
            drawn = self.source.getrandbits(32) % 2 ** int(largest).bit_length()
            if drawn <= largest:
                return low + drawn
        return low

    def choice(self, options, p=None):
        options = range(options) if isinstance(options, int) else options
        if p is None:
            return options[self.randint(len(options))]
        drawn = self.random() * sum(p)
        return options[sum(sum(p[:end]) <= drawn for end in range(1, len(p)))]


class _Player:
    name, classifier, _random = "Opponent", {}, _Generator()

    def __init__(self):
        self._history = _History()
        self.set_match_attributes()

    def __repr__(self):
        return self.name

    def set_match_attributes(self, length=-1, game=None, noise=0):
        self.match_attributes = {"length": length, "game": game or _Game(), "noise": noise}
        self.receive_match_attributes()

    def receive_match_attributes(self):
        pass

    def reset(self):
        self.__init__()

    def update_history(self, play, coplay):
        self.history.append(play, coplay)

    history = property(lambda self: self._history)
    cooperations = property(lambda self: self._history.cooperations)
    defections = property(lambda self: self._history.defections)
    state_distribution = property(lambda self: self._history.state_distribution)


class _Names:
    Action, Game, History, Player = _Action, _Game, _History, _Player
    DefaultGame, actions_to_str = _Game(), _actions_to_str


class _axl(_Names):
    action = game = history = player = _Names
"""

# Only for the check: these make a file draw the numbers that the original does with `$seed`.
SEEDED_PLAYER = """\
_Generator.source = _random.Random(0)
_Generator.source.setstate((3, $state, None))
"""
SEEDED_PROCESS = """\
_random.seed($seed)
"""
SEEDED_NUMPY = """\
_numpy.random.seed($seed + 1)
"""
