"""What an evaluator that loads the candidate itself may do."""

import os
import socket
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from compat_support import KEY, PASSES_ON, Project
from lifetimes import eventually, gone

from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.sandbox.host import keys
from openevolve_lite.search.evaluating import trusted

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tested on Linux only")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "outside.txt").write_text("outside")
    return tmp_path / "project"


def refusal(project, expression):
    with pytest.raises(CandidateError) as failure:
        project.value(expression)
    return failure.value.message


def test_it_reads_and_imports_its_project_and_writes_to_a_scratch_folder(folder):
    project = Project(folder)
    project.write("data/numbers.txt", "1 2 3")
    project.write("tools.py", "ANSWER = 42")
    assert project.value("open('data/numbers.txt').read()") == "1 2 3"
    assert project.value(f"open('{folder}/data/numbers.txt').read()") == "1 2 3"
    assert project.value("__import__('tools').ANSWER") == 42
    assert project.value("[open('new.txt', 'w').write('abc'), open('new.txt').read()]") == [
        3,
        "abc",
    ]
    assert project.value("__import__('tempfile').mkdtemp()").startswith("<scratch>/")
    assert not (folder / "new.txt").exists()


def test_nothing_lasts_from_one_evaluation_to_the_next(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    project = Project(folder)
    code = """
        import os, sys
        result = {"combined_score": 0 + os.path.exists("note") + hasattr(sys, "note")}
        sys.note = open("note", "w")
    """
    assert [project.evaluate(code)[0] for _ in range(2)] == [0, 0]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["outside.txt", "project"]
    assert project.file.exists()


def test_each_refusal_names_the_setting_that_lifts_it(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("DATA_SET", "large")
    (tmp_path / "results").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        connect = f"__import__('socket').create_connection(('127.0.0.1', {port})).send(b'hi')"
        for setting, grant, expression, value in [
            ("read", ["../outside.txt"], f"open('{tmp_path}/outside.txt').read()", "outside"),
            ("write", ["../results"], f"open('{tmp_path}/results/a', 'w').write('x')", 1),
            ("write", ["."], "open('initial_program.py', 'a').write('#')", 1),
            ("env", ["DATA_SET"], "os.environ['DATA_SET']", "large"),
            ("network", True, connect, 2),
        ]:
            assert f"sandbox.{setting}" in refusal(Project(folder), expression)
            assert Project(folder, sandbox={setting: grant}).value(expression) == value


@pytest.mark.parametrize("handler", ["return {'combined_score': 0, 'error': str(e)}", "print(e)"])
def test_a_refusal_that_the_evaluator_catches_is_named_too(folder, tmp_path, handler):
    source = f"""
        def evaluate(path):
            try:
                exec(open(path).read())
            except OSError as e:
                {handler}
            return {{"combined_score": 0}}
    """
    project = Project(folder, source)
    advice = project.evaluate(f"open('{tmp_path}/outside.txt')")[1].artifacts["sandbox_denial"]
    assert "outside.txt" in advice and "sandbox.read" in advice
    assert project.evaluate("pass")[1].artifacts == {}


def test_a_link_does_not_widen_the_project(folder, tmp_path):
    project = Project(folder)
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    assert f"refused {tmp_path}/outside.txt" in refusal(project, "open('link.txt').read()")


@pytest.mark.parametrize("sandbox", [{}, {"read": [".."]}])
def test_files_with_a_key_are_withheld(folder, sandbox, monkeypatch):
    monkeypatch.setenv("OTHER_API_KEY", KEY[::-1])
    project = Project(folder, llm={"api_key": KEY}, sandbox=sandbox)
    secrets = {
        ".env": "ANY=thing",
        "deep/er/.ENV.local": "ANY=thing",
        "deep/start.sh": f"export OPENAI_API_KEY={KEY}",
        "notes.txt": KEY[::-1],
        "deep/large.log": "x" * ((2 << 20) - 5) + KEY,
        "deep/bin/activate": "export HUB_TOKEN=unknown",
        "deep/etc/conda/activate.d/mine.sh": "export KEY='unknown'",
        "deep/old.yml.bak": "llm:\r\n\tAPI_KEY: 'short'\r\n",
    }
    for name, text in secrets.items():
        project.write(name, text)
    for name in ["config.yaml", *secrets]:
        assert "may hold a key" in refusal(project, f"open('{name}').read()")
    for text in ("api_key: ${A_KEY}", "api_key: null", "api_key:\n  timeout: 3", 'api_key: ""'):
        project.write("deep/harmless.yaml", text)
        assert project.value("open('deep/harmless.yaml').read()") == text


def test_dot_folders_and_later_files_stay_closed_unless_granted(folder):
    project = Project(folder)
    project.write(".settings/token", "mine")
    assert "sandbox.read" in refusal(project, "open('.settings/token').read()")
    evaluator = project.evaluator
    project.write("later.yaml", f"api_key: {KEY}")
    with pytest.raises(CandidateError, match="PermissionError"):
        evaluator.evaluate("open('later.yaml')", 0, {})
    granted = Project(folder, sandbox={"read": [".settings"]})
    assert granted.value("open('.settings/token').read()") == "mine"


def test_no_variable_with_the_key_can_be_granted(folder, monkeypatch):
    values = {"MINE": KEY, "OPENAI_API_KEY": "other", "ALIAS": f"Bearer {KEY}", "PLAIN": "plain"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    project = Project(folder, llm={"api_key": "${MINE}"}, sandbox={"env": list(values)})
    assert set(project.value("list(os.environ)")) & set(values) == {"PLAIN"}
    assert sum("withheld" in each for each in project.notices) == 3
    assert "holds the model's key" in refusal(project, "os.environ['MINE']")


def test_a_key_that_cannot_be_withheld_is_refused(folder):
    with pytest.raises(UsageError, match=r"sandbox\.write would open .*config\.yaml"):
        Project(folder, llm={"api_key": KEY}, sandbox={"write": ["."]}).evaluate("")
    with pytest.raises(UsageError, match=r"evaluator\.py holds the model's key"):
        Project(folder, f"# {KEY}{PASSES_ON}", llm={"api_key": KEY}).evaluate("")


@pytest.mark.parametrize(("limit", "value"), [("MAX_ENTRIES", 8), ("MAX_BYTES", 5000)])
def test_what_is_too_large_to_search_is_closed_until_granted(folder, monkeypatch, limit, value):
    monkeypatch.setattr(keys, limit, value)
    project = Project(folder, llm={"api_key": KEY})
    project.write("small/file", "small")
    for number in range(10):
        project.write(f"data/{number}", "x" * 1000)
    project.write("data/deep/er/.env", "ANY=thing")
    project.write("data/deep/er/old.yaml", "api_key: any")
    assert project.value("open('small/file').read()") == "small"
    assert "closed to the evaluator: data. List in sandbox.read" in project.notices[0]
    assert "sandbox.read" in refusal(project, "open('data/0').read()")

    granted = Project(folder, llm={"api_key": KEY}, sandbox={"read": ["data"]})
    assert granted.value("len(open('data/9').read())") == 1000
    for name in (".env", "old.yaml"):
        assert "may hold a key" in refusal(granted, f"open('data/deep/er/{name}').read()")


@pytest.mark.parametrize("mark", ["pyvenv.cfg", "conda-meta/history"])
def test_a_virtual_environment_is_not_searched_and_so_is_closed(folder, mark):
    project = Project(folder)
    for name in (mark, "lib/module.py"):
        project.write(f"tools/venv/{name}", "plain")
    reading = "open('tools/venv/lib/module.py').read()"
    assert "sandbox.read" in refusal(project, reading)
    assert Project(folder, sandbox={"read": ["tools/venv"]}).value(reading) == "plain"


@pytest.mark.parametrize("place", ["os.path.dirname(os.path.dirname(__file__))", "'..'"])
def test_an_import_from_outside_the_project_names_its_grant(folder, tmp_path, place):
    (tmp_path / "shared_tools.py").write_text("ANSWER = 42")
    source = f"import os, sys\nsys.path.insert(0, {place})\nimport shared_tools{PASSES_ON}"
    with pytest.raises(WorkError, match=rf"(?s)shared_tools.*refused {tmp_path}\..*sandbox\.read"):
        Project(folder, source).evaluate("")
    project = Project(folder, source, sandbox={"read": [".."]})
    assert project.value("sys.modules['shared_tools'].ANSWER") == 42
    assert "sandbox" not in refusal(project, "__import__('absent')")


def test_a_project_with_the_cache_in_it_says_why_it_takes_no_new_file(folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    project = Project(folder, sandbox={"write": ["."]})
    assert "Whatever is granted" in refusal(project, "os.mkdir('cache')")


def test_subprocesses_work_and_die_with_the_evaluation(folder):
    project = Project(folder)
    script = "from openevolve.evaluation_result import EvaluationResult; print(6 * 7)"
    assert project.value(f"subprocess.check_output([sys.executable, '-c', {script!r}])") == "42\n"
    pid = project.value("subprocess.Popen(['sleep', '600'], start_new_session=True).pid")
    eventually(lambda: not psutil.pid_exists(pid) or gone(psutil.Process(pid)))


def test_a_grant_for_proc_opens_no_environment(folder):
    memory = "__import__('psutil').Process().memory_info().rss > 0"
    assert "list /proc in sandbox.read" in refusal(Project(folder), memory)
    project = Project(folder, sandbox={"read": ["/proc"]})
    assert project.value(memory) is True
    assert "PermissionError" in refusal(project, f"open('/proc/{os.getpid()}/environ').read()")


def test_a_library_is_loaded_once_but_each_evaluation_has_its_own_chance(folder):
    source = "import sys\nWARM = 'numpy' in sys.modules\nimport numpy.random\n" + PASSES_ON
    project = Project(folder, source)
    assert project.value("sys.modules['evaluator'].WARM") is True
    assert len({project.value("sys.modules['numpy'].random.random()") for _ in range(2)}) == 2


def test_the_projects_own_file_wins_over_a_library_and_loads_in_the_sandbox(folder):
    project = Project(folder, "import pandas" + PASSES_ON)
    project.write("pandas.py", "import os\nHOME = os.environ['HOME']")
    assert project.value("sys.modules['pandas'].HOME") == "<scratch>"


@pytest.mark.parametrize("method", [None, "fork", "forkserver"])
def test_process_pools_work_without_a_grant(folder, method):
    source = f"""
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        def square(x):
            return x * x

        def evaluate(path):
            forks = multiprocessing.get_context({method!r})
            with ProcessPoolExecutor(2, forks) as pool:
                total = forks.Value("i", sum(pool.map(square, range(100))))
            return dict(combined_score=total.value)
    """
    assert Project(folder, source).evaluate("")[0] == 328350


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("CONFINES_CANDIDATE = True", True),
        ("CONFINES_CANDIDATE: bool = True", True),
        ("# CONFINES_CANDIDATE = True", False),
        ("'''\nCONFINES_CANDIDATE = True\n'''", False),
        ("CONFINES_CANDIDATE = 'no'", False),
        ("CONFINES_CANDIDATE = True\nCONFINES_CANDIDATE = False", False),
        ("def f():\n    CONFINES_CANDIDATE = True", False),
    ],
)
def test_the_flag_is_read_without_running_the_file(tmp_path, line, says):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')\n{line}\n"
    assert trusted.confines_candidate(source) is says
    assert not Path(tmp_path, "ran").exists()
