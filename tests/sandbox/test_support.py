import sys

import pytest

from openevolve_lite.errors import UsageError
from openevolve_lite.sandbox import SandboxSettings, check
from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.system import landlock, seatbelt, seccomp


@pytest.mark.parametrize(
    ("system", "version", "filters", "gaps"),
    [
        ("linux", 6, True, []),
        ("linux", 5, True, ["signal"]),
        ("linux", 1, True, ["empty files", "signal"]),
        ("linux", 0, True, ["read and write your files", "signal"]),
        ("linux", 6, False, ["sockets"]),
        ("darwin", 0, False, ["memory", "outlive"]),
        ("freebsd14", 0, False, ["your files"]),
    ],
)
def test_each_gap_is_named_and_strict_refuses_it(monkeypatch, system, version, filters, gaps):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(landlock, "version", lambda: version)
    monkeypatch.setattr(seccomp, "available", lambda: filters)
    sentences = check(SandboxSettings())
    assert all(gap in sentence for gap, sentence in zip(gaps, sentences, strict=True))
    if gaps:
        with pytest.raises(UsageError, match=gaps[0]):
            check(SandboxSettings(strict=True), subprocesses=True)


def test_strict_lets_plain_strategies_run_before_linux_6_12(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(landlock, "version", lambda: 5)
    monkeypatch.setattr(seccomp, "available", lambda: True)
    [gap] = check(SandboxSettings(strict=True))
    assert "may start subprocesses" in gap


def test_a_disabled_sandbox_is_one_gap(zygote):
    (sentence,) = check(SandboxSettings(enabled=False))
    assert "sandbox is off" in sentence
    with pytest.raises(UsageError, match=r"sandbox\.strict"):
        zygote.spawn("echo", SandboxSettings(enabled=False, strict=True), 30)


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(UsageError, match="WSL"):
        check(SandboxSettings())


def test_seatbelt_hides_other_processes():
    order = Order("", (), True, 1, (), (), (), False, False, None, (), False)
    rules = seatbelt.profile(order).split("\n")
    about_processes = [rule for rule in rules if "process-info" in rule]
    assert about_processes == ["(deny process-info*)", "(allow process-info* (target self))"]
