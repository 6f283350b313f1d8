import pytest
from reference import MIXED, SEEDS

from openevolve_lite.blocks import Source
from openevolve_lite.evaluation import Brief, Record, Relative, Specimen
from openevolve_lite.ipd import task
from openevolve_lite.ipd.guards import inheritance, rulebook
from openevolve_lite.ipd.guards.rule import Rule, When
from openevolve_lite.ipd.settings import Setup

BOOK = rulebook.read((SEEDS / "seed1.py").read_text())


@pytest.fixture
def play(tmp_path):
    def play(code, config, seed=0, relatives=()):
        (tmp_path / "program.py").write_text(code)
        return task.evaluate(str(tmp_path / "program.py"), seed, config, relatives)

    return play


@pytest.mark.parametrize(
    "game",
    [{}, {"noise": 0.05, "repetitions": 2}, {"prob_end": 0.05}, {"objective": "robust"}],
    ids=str,
)
def test_inherited_matches_are_those_that_would_be_played(game, play):
    config = {"game": {"opponents": MIXED, "turns": 40} | game}
    code = BOOK.code([])
    result, spared = play(code, config), 0
    for step in range(12):
        child = task.mutate(Brief(Specimen(code, {0: result})), step, config=config).code
        assert Source.parse(child).frozen == Source.parse(code).frozen
        for seed in (1, 0):
            relatives = [Relative(code, result, same_seed=seed == 0)]
            spared += len(inheritance.inherited(child, relatives, Setup.of(config)))
            played = play(child, config, seed)
            assert play(child, config, seed, relatives) == played
        code, result = child, played
    assert spared > 4 * len(MIXED)


def test_nothing_is_inherited_past_an_edit_or_from_a_random_program(play):
    config = {"game": {"opponents": MIXED, "turns": 20}}
    setup, late = Setup.of(config), Rule(When(50), (), "defect")

    def inherited(child, parent):
        return inheritance.inherited(child, [Relative(parent, play(parent, config), True)], setup)

    assert len(inherited(BOOK.code([late]), BOOK.code([]))) == len(MIXED)
    assert not inherited(BOOK.code([late]).replace("else C", "else D"), BOOK.code([]))
    assert not inherited(BOOK.code([Rule(When(50), ("self.mood",), "defect")]), BOOK.code([]))
    forgetful = rulebook.read((SEEDS / "seed2.py").read_text())
    assert not inherited(forgetful.code([late]), forgetful.code([]))


def test_crossing_keeps_a_mates_gain_and_leaves_its_loss(play):
    config = {"game": {"opponents": ["Alternator", "Cycler DC", "Grudger", "Prober"], "turns": 50}}
    parent, mate = (BOOK.code(rules) for rules in ([], [Rule(When(4), (), "defect")]))
    ours, theirs = play(parent, config), play(mate, config)
    brief = Brief(Specimen(parent, {0: ours}), (Specimen(mate, {0: theirs}),))
    child = task.mutate(brief, 0, config=config)
    assert child.operator == "cross"
    best = {name: max(score, theirs.cases[name]) for name, score in ours.cases.items()}
    assert play(child.code, config).cases == best
    assert best not in (ours.cases, theirs.cases)


def test_a_record_shows_the_way_to_a_handshake(play):
    config = {"game": {"opponents": ["Fortress4", *MIXED], "turns": 50}}
    parent = BOOK.code([])
    best = play(BOOK.code([Rule(When(1), (), "cooperate", "CDDD")]), config)
    specimen = Specimen(parent, {0: play(parent, config)})
    gap = best.cases["Fortress4"] - specimen.results[0].cases["Fortress4"]
    assert gap > 0.3
    record = Record("Fortress4", best.cases["Fortress4"], gap, best.traces["Fortress4"])

    def hits(*records):
        brief = Brief(specimen, records=records)
        children = (task.mutate(brief, seed, config=config).code for seed in range(15))
        return sum(play(each, config).cases["Fortress4"] >= record.score for each in children)

    assert hits(record) > 2 * hits()


def test_a_child_stays_within_the_length_limit(play):
    config = {"game": {"opponents": MIXED, "turns": 40}, "max_code_length": 3500}
    code, lengths = BOOK.code([]), []
    for step in range(20):
        brief = Brief(Specimen(code, {0: play(code, config)}))
        code = task.mutate(brief, step, config=config).code
        lengths.append(len(code))
    assert 3000 < max(lengths) <= 3500
