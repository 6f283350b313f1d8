import re
from pathlib import Path

import pytest
from compat_support import KEY, Project
from projects import cli

from openevolve_lite.commands.runs import stored_config
from openevolve_lite.config import Config, keys, load_config, resuming
from openevolve_lite.errors import UsageError

ROOT = Path(__file__).parents[1]
CLEAN = """\
max_iterations: 7
mutator: builtin
log_level: debug
llm:
  models:
    - name: Big-Model
      weight: 2
database:
  feature_dimensions: [Speed]
"""


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "config.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(tmp_path / "config.yaml")

    return loaded


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("  ", "\t"),
        re.sub(r"\w+:|builtin|debug", lambda found: found[0].upper(), CLEAN),
        CLEAN + "prompt:\nrandom_seed: null\n",
    ],
)
def test_a_file_as_users_save_it_equals_the_clean_one(load, text):
    config, warnings = load(text)
    assert (config, warnings) == (load(CLEAN)[0], [])
    assert (config.llm.models[0].name, *config.database.feature_dimensions) == (
        "Big-Model",
        "Speed",
    )


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("max_iteration: 5", "max_iteration: Did you mean max_iterations?"),
        ("num_islands: 5", "Did you mean database.num_islands?"),
        ("database: {popluation_size: 5}", "Did you mean database.population_size?"),
        ("prompt: {temperature: 1}", "prompt.temperature: Did you mean llm.temp"),
        ("database.num_islands: 5", "not with a dot"),
        ("llm: {models: [{name: a, wieght: 1}, {name: b, wieght: 1}]}", "llm.models.weight?"),
        ("game: {noize: 0.05}", "game.noize: Did you mean game.noise?"),
        ("sandbox: {gpu: true}", "sandbox.gpu: There is no such key"),
        ("".join(f"key{number}: 1\n" for number in range(250)), "250 keys"),
    ],
    ids=lambda value: value[:30],
)
def test_a_misspelt_key_is_refused(load, text, says):
    with pytest.raises(UsageError, match=re.escape(says)):
        load(text)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("dataset_name: for the evaluator", "dataset_name has no effect"),
        ("sandbox: {strict: true}", "strict has no effect"),
        ("search: {polish_interval: 2}", "polish_interval has no effect"),
        ("database: {exploration_ratio: 0.2}", "key database.exploration_ratio has no effect here"),
        ("evolution_trace: {enabled: true, format: json}", "evolution_trace has no effect here"),
    ],
)
def test_a_key_without_effect_gets_one_warning(load, text, says):
    [warning] = load(text)[1]
    assert says in warning


@pytest.mark.parametrize(
    ("line", "points"),
    [
        ("snowdrift", (3, 1, 5, 0)),
        ("Stag Hunt", (5, 0, 3, 1)),
        ("{Benefit: 3, cost: 1}", (2, -1, 3, 0)),
    ],
)
def test_another_dilemma_is_one_line(load, line, points):
    config, warnings = load(f"game: {{payoffs: {line}}}")
    assert config.game.payoffs.by_outcome == points and not warnings


BEGUN = "random_seed: 1\ngame: {noise: 0.05, turns: 50}\n"


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        (BEGUN, None),
        ("random_seed: 7\nevaluator: {seeds: 5}", None),
        (BEGUN.replace("seed: 1", "seed: 2"), "random_seed"),
        (BEGUN.replace("0.05", "0.1"), "game.noise"),
        ("game: {turns: 50}", "game.noise"),
        ("database: {num_islands: 2}", "database.num_islands"),
        ("evaluator: {file: other.py}", "evaluator.file"),
    ],
)
def test_a_resumed_run_takes_what_can_change_and_refuses_the_rest(load, text, refused):
    begun = load(BEGUN)[0].changed(random_seed=7)  # As by `evolve --seed 7`.
    newer = load(f"{text}\nmax_iterations: 3\ncheckpoint_interval: 2")[0]
    if refused:
        with pytest.raises(UsageError, match=f"^{refused} cannot change"):
            resuming.adjusted(begun, newer, begun.written)
    else:
        expected = begun.changed(max_iterations=3, checkpoint_interval=2)
        assert resuming.adjusted(begun, newer, begun.written) == expected


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("max_iterations: many", "max_iterations: .*integer"),
        ("database: {num_islands: 0}", r"database\.num_islands"),
        ("evaluator: {timeout: .nan}", r"evaluator\.timeout"),
        ("evaluator: {evaluator_args: {size: .inf}}", r"evaluator\.evaluator_args"),
        ("file_suffix: ../x", "file ending"),
        ("llm: text", "llm"),
        ("- a list", "keys and values"),
        ("mutator: llm\nMutator: auto", "line 2: Mutator is given twice"),
        (f"llm:\n  api_key: {KEY}: oops", "line 2"),
        (f"llm:\n  api_key: [{KEY}]", r"llm\.api_key"),
        ("a: !!python/object/apply:os.getcwd []", "line 1"),
        ("a: &a [*a]", "nested too deeply"),
        ("a: " + "[" * 1000, "nested too deeply"),
        (LAUGHS, "50,000 values"),
        (MERGES, "50,000 values"),
        ("a: " + "9" * 5000, "not valid YAML"),
        ('initial_programs: ["a\\0b"]', "no character"),
        ("#" * (2 << 20), "larger than the limit"),
        ("mutator: auto".encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_wrong_or_hostile_file_is_refused_without_quoting_a_key(load, text, says):
    with pytest.raises(UsageError, match=says) as refusal:
        load(text)
    assert KEY not in str(refusal.value)


def test_paths_are_relative_to_the_config(load, tmp_path):
    (tmp_path / "initial_program.rs").touch()
    config, _ = load("evaluator: {file: e.py}\nprompt: {template_dir: t}\nsandbox: {read: [r]}")
    paths = [config.evaluator.file, config.prompt.template_dir, *config.sandbox.read]
    names = ["e.py", "t", "r", "initial_program.rs"]
    assert [*paths, *config.initial_programs] == [str(tmp_path / each) for each in names]


def test_a_missing_config_is_an_error(tmp_path):
    ran = cli("evolve", "-c", tmp_path / "absent.yaml", "-o", tmp_path / "run", expect=2)
    assert "absent.yaml" in ran.err and not (tmp_path / "run").exists()


def test_a_flag_wins(tmp_path):
    settings = {"max_iterations": 9, "random_seed": 9, "target_score": 9, "max_minutes": 9}
    project = Project(tmp_path, mutator="llm", log_level="error", **settings)
    flags = ["-i", 0, "--seed", 0, "-t", 0, "--max-minutes", 1, "--mutator", "builtin"]
    cli(*project.evolve, *flags, "-l", "INFO")
    found = stored_config(project.run)
    assert [getattr(found, key) for key in settings] == [0, 0, 0, 1]
    assert (found.mutator, found.log_level) == ("builtin", "info")


def keys_in(page, column):
    """The keys in one column of a page's tables. A heading may name the section of those below."""
    section = ""
    for line in (ROOT / "docs/reference" / page).read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            section = "".join(f"{name}." for name in re.findall(r"`(\w+)`", line))
        elif line.startswith("|"):
            yield from (section + key for key in re.findall(r"`([\w.]+)`", line.split("|")[column]))


def test_every_key_is_documented_and_no_other():
    sections = {key.rpartition(".")[0] for key in keys.all_keys(Config)}
    names = set(keys.all_keys(Config)) - sections
    # The page says once that a model may repeat the keys of its section.
    own = {
        key for key in names if "llm.models." not in key or key.replace("models.", "") not in names
    }
    pages = ("config.md", "config-game.md", "config-models.md")
    documented = {key for page in pages for key in keys_in(page, 1)}
    documented |= {f"sandbox.{key}" for key in keys_in("sandbox.md", 1)} & own
    assert documented - sections == own


def test_no_key_is_both_ours_and_without_effect():
    assert not keys.OPENEVOLVE_ONLY & set(keys.all_keys(Config))
