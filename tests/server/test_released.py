"""A contest that release 7d6d873 served, with what its `organise show --json` printed."""

import json
import shutil
from pathlib import Path

import pytest
from hosting import Host
from projects import cli

RELEASED = Path(__file__).with_name("released")
KEPT = json.loads((RELEASED / "shown.json").read_text("utf-8"))


def within(new, old):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict):
        return {key: within(new[key], value) for key, value in old.items()}
    return [within(*each) for each in zip(new, old, strict=True)] if isinstance(old, list) else new


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "contest")


def test_it_is_read_unchanged_and_migrated_whole(folder):
    def shown():
        return within(json.loads(cli("organise", "show", folder, "--json").out), KEPT["shown"])

    assert shown() == KEPT["shown"]
    assert (folder / "contest.sqlite").read_bytes() == (RELEASED / "contest.sqlite").read_bytes()
    cli("organise", "remove", folder, "Ada")
    cli("organise", "undo", folder)
    assert shown() == KEPT["shown"]


@pytest.mark.slow
def test_it_is_served_with_its_links_versions_and_games(folder, whole_sandbox):
    with Host(folder) as host:
        host.tokens["Ada"], before = KEPT["ada"], KEPT["shown"]["standings"]
        *ranked, out = host.http.get("/api/standings").json()["standings"]
        assert within(ranked, before[:3]) == before[:3] and out["disqualified"]
        assert [each["playing"] for each in host.versions("Ada")] == [False, True, False]
        game = host.http.get("/entrants/1/against/2", headers=host.bearer("Ada")).text
        assert "Game 1 was drawn, 33 : 33" in game
        with host.signed_in(KEPT["organiser"]) as (_, desk, _):
            assert "Bob Müller" in desk

        host.post("Newcomer")
        assert host.settled()["Newcomer"]["rank"]
        assert json.loads(host.organise("show", "--json").out)["pending"] == 0
