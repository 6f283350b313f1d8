"""A command as the model, acted by small scripts."""

import json
import signal

import psutil
import pytest
from endpoint import Endpoint, ask
from lifetimes import eventually, gone
from projects import calls, cli, export, guessing, started, status

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.llm import LLMSettings

REPLY = "```python\ndef guess():\n    return [3, 14, 15, 9]\n```"


def shell(script):
    return ["sh", "-c", script]


def test_it_gets_the_prompt_in_an_empty_folder_and_its_secrets_stay_out(monkeypatch):
    monkeypatch.setenv("AGENT_TOKEN", "the-agents-own-token")
    command = shell(r"ls -A; echo {model} $AGENT_TOKEN; printf '\033[1m'; cat; echo noise >&2")
    (reply,) = ask(None, user="größe " * 30_000, command=command)
    assert reply.text == "m [key]\nsystem\n\n" + "größe " * 30_000
    assert reply.served_by and reply.prompt_tokens > 30_000


@pytest.mark.parametrize(
    ("script", "attempts", "said"),
    [
        ("echo broken >&2; exit 3", 3, "exit status 3. broken"),
        ("true", 3, "no output"),
        ("echo 'API Error: 529'", 3, "529"),
        ("echo 'Invalid API key. Please run /login'", 3, "/login"),
        ("echo 'Usage limit reached|1767225600'", 1, "quota is used up"),
        ("echo You have hit your limit, which resets at 3pm; exit 1", 1, "quota is used up"),
        ("echo Credit balance is too low", 1, "no credit"),
    ],
)
def test_a_failure_is_retried_if_it_may_pass_and_is_then_an_outage(
    tmp_path, script, attempts, said
):
    (result,) = ask(None, primary_model="m", command=shell(f"echo >> {tmp_path}/log; {script}"))
    assert isinstance(result, WorkError) and said in str(result)
    assert len((tmp_path / "log").read_text()) == attempts


@pytest.mark.parametrize(
    ("script", "timeout", "said"),
    [("wait", 0.5, "llm.timeout"), ("echo done", 30, "done"), ("yes", 30, "'length'")],
)
def test_no_process_outlives_a_call(tmp_path, script, timeout, said):
    command = shell(f"sleep 100 & echo $! > {tmp_path}/pid; {script}")
    assert said in repr(ask(None, command=command, timeout=timeout, retries=0)[0])
    pid = int((tmp_path / "pid").read_text())
    eventually(lambda: all(gone(each) for each in psutil.process_iter() if each.pid == pid))


def test_a_command_and_an_endpoint_share_the_calls_and_stand_in_for_each_other():
    models = [{"name": "a"}, {"name": "b", "command": "echo from b"}]
    models += [{"name": "c", "command": "echo Quota exceeded"}]
    with Endpoint(lambda _: "from a") as endpoint:
        replies = ask(endpoint, "abc", models=models)
    assert [each.text.strip() for each in replies] == ["from a", "from b", "from a"]


def test_it_answers_under_its_own_name_and_finds_files_beside_the_config(tmp_path):
    (tmp_path / "agent.sh").write_text("echo hello")
    replaced = {"api_base": "https://llm.example.com/v1", "primary_model": "hosted"}
    settings = LLMSettings(command=["sh", "agent.sh", 5], **replaced).anchored(tmp_path)
    assert settings.usable and [*settings.shares] == ["sh"]
    assert settings.command == ("sh", str(tmp_path / "agent.sh"), "5")
    assert [*LLMSettings(command=["sh"], primary_model="named").shares] == ["named"]
    assert isinstance(ask(None, command=["no-such-agent"])[0], UsageError)


@pytest.mark.slow
def test_a_run_resumes_after_a_quota_and_no_reader_starts_the_command(tmp_path):
    run, log, reply = tmp_path / "run", tmp_path / "log", tmp_path / "reply"
    reply.write_text("Usage limit reached")
    llm = {"command": shell(f"echo >> {log}; cat {reply}"), "concurrency": 1}
    config = guessing(tmp_path, mutator="auto", llm=llm, max_iterations=1)
    assert "resume" in cli("evolve", "-c", config, "-o", run, expect=1).err
    assert status(run)["iterations"] == 0 and not calls(run)
    for reader in (["report", run], ["ask", run], ["evolve", "-c", config, "--dry-run"]):
        cli(*reader)
    assert len(log.read_text()) == 1
    reply.write_text(REPLY)
    cli("resume", run)
    assert [step["detail"] for step in export(run) if step["mutator"] == "llm"] == ["sh"]
    assert calls(run)[0]["text"] == REPLY and status(run)["tokens"]


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_run(tmp_path, ending):
    llm = {"command": shell(f"sleep 100 & touch {tmp_path}/called; wait")}
    config = guessing(tmp_path, mutator="llm", llm=llm, max_iterations=1)
    with started("evolve", "-c", config, "-o", tmp_path / "run") as process:
        eventually((tmp_path / "called").exists)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
        eventually(lambda: gone(*family))


@pytest.mark.slow
def test_a_command_can_be_profiled(tmp_path):
    (config := tmp_path / "config.yaml").write_text("llm: {command: [echo, Defect]}")
    size = ("--games", 1, "--rounds", 2)
    found = json.loads(cli("profile", "-c", config, *size, "-o", tmp_path / "p", "--json").out)
    assert (found["player"], found["calls"]) == ("echo", 16)
