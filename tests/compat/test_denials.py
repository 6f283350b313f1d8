"""The advice on a refusal, from each way in which systems and tools word one."""

import os

import pytest

from openevolve_lite.search.evaluating import denials
from openevolve_lite.search.evaluating.grants import Grants
from openevolve_lite.search.settings import SearchConfig


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("PermissionError: [Errno 13] Permission denied: '/data/a'", "refused /data/a."),
        ("PermissionError: [Errno 1] Operation not permitted: '/data/a'", "refused /data/a."),
        ("cat: /data/a: Operation not permitted", "refused /data/a."),
        ("[Errno 1] Operation not permitted: '/granted/a'", "list it in sandbox.write"),
        ("PermissionError: [Errno 1] Operation not permitted", "sandbox.network"),
        ("[Errno 2] No such file or directory: 'own-tool'", "PATH in sandbox.env"),
        ("/bin/sh: 1: own-tool: not found", "PATH in sandbox.env"),
        ("bash: line 1: own-tool: command not found", "PATH in sandbox.env"),
        ("env: 'own-tool': No such file or directory", "PATH in sandbox.env"),
        ("[Errno 2] No such file or directory: 'nowhere'", None),
        ("[Errno 2] No such file or directory: 'sh'", None),
    ],
)
def test_advice(tmp_path, monkeypatch, text, says):
    (tmp_path / "own-tool").touch(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    advice = denials.advice(text, SearchConfig(), Grants(read=("/granted",)))
    assert says in advice if says else not advice
