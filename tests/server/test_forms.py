"""Forms as browsers send them: twice, after Back, and from a tab that was left open."""

import csv
import html
import io

import pytest
from arena_support import COOPERATOR, DEFECTOR
from hosting import form_in

from openevolve_lite.server.contest.store import ContestStore

pytestmark = pytest.mark.slow


def links_of(desk):
    text = desk.client.get("/organiser/links.csv").content.decode("utf-8-sig")
    return {row["name"]: row["link"] for row in csv.DictReader(io.StringIO(text))}


def test_a_pasted_sheet_is_previewed_and_its_links_can_be_seen_again(host, desk):
    sheet = "Name\tEmail\nIda Müller\tida@example.org\nJo\tjo@example.org"
    preview = desk.send(desk.form("preview"), names=sheet).text
    assert "example.org" not in preview and links_of(desk) == {}
    pages = [desk.send(form_in(preview, job="invite")).text for _ in range(2)]
    links = links_of(desk)
    assert list(links) == ["Ida Müller", "Jo"]
    assert all(link in page for link in links.values() for page in pages)
    again = desk.send(desk.form("preview"), files={"file": ("class.csv", sheet.encode())}).text
    assert "so skipped: Ida Müller; Jo" in again

    renew = desk.agreed(desk.form("renew", "/organiser/links", entrant=host.id_of("Jo")))
    assert desk.send(renew).text == desk.send(renew).text
    assert [links[name] == link for name, link in links_of(desk).items()] == [True, False]
    assert host.http.post("/enter", data={"token": links["Jo"]}).status_code == 401

    desk.send(desk.agreed(desk.form("renew-all", "/organiser/links")))
    assert not set(links.values()) & set(links_of(desk).values())
    desk.send(desk.agreed(desk.form("undo")))
    assert links_of(desk)["Ida Müller"] == links["Ida Müller"]


def test_a_removal_hits_only_the_version_that_was_asked_about(host, desk):
    host.enter("kim", COOPERATOR)
    first = desk.form("remove", entrant=host.id_of("kim"))
    stale = desk.agreed(first)
    host.enter("kim", DEFECTOR)
    question = desk.send(stale).text
    assert "Nothing was done" in question and "version 2" in question
    agreed = form_in(question, job="remove")
    assert "Removed the entry of kim" in desk.send(agreed).text and host.settled() == {}
    desk.send(desk.agreed(desk.form("undo")))
    assert [each["playing"] for each in host.versions("kim")] == [False, True]

    host.enter("kim")
    for form in (agreed, stale, first):
        desk.send(form)
    assert host.versions("kim")[-1]["playing"]


def test_revoking_again_spares_a_newer_link(host, desk):
    host.token("lee")
    agreed = desk.agreed(desk.form("revoke", entrant=host.id_of("lee")))
    desk.send(agreed)
    assert host.post("lee").status_code == 401
    del host.tokens["lee"]
    host.token("lee"), desk.send(agreed)
    assert host.post("lee").status_code == 202


def test_new_rules_are_confirmed_and_told_and_an_older_tab_cannot_revert_them(host, desk):
    host.post("may", COOPERATOR), host.post("ned", DEFECTOR)
    host.settled()
    older = desk.form("settings")
    assert "all 2 entries play again" in desk.send(older, temptation="9").text
    assert "Changed the rules" in desk.send(desk.agreed(older, temptation="9")).text
    assert 'id="new-rules"' in host.http.get("/me", headers=host.bearer("may")).text

    refusal = desk.send(older, title="Cup")
    assert refusal.status_code == 422 and "Nothing was saved" in refusal.text
    desk.send(form_in(refusal.text, job="settings"))
    settings = ContestStore(host.folder).settings()
    assert (settings.title, settings.payoffs.temptation) == ("Cup", 9)


def test_a_wrong_setting_is_named_as_its_field_is(desk):
    form = desk.form("settings")
    for name, value, label in [
        ("prob_end", "2", "“Chance to end” is 2"),
        ("games", "many", "“Games a pair” is 'many'"),
        ("max_kb", "0", "“File size, KB” is '0'"),
        ("deadline", "soon", "“Deadline” is 'soon'"),
        ("reward", "", "The payoff reward is ''"),
    ]:
        page = desk.send(form, **{name: value}).text
        assert label in html.unescape(page) and form_in(page, job="settings")[name] == value


def test_a_house_file_that_crashes_is_refused(host, desk):
    file = {"file": ("crash.py", b"def strategy(a, b):\n    return 1 / 0")}
    answer = desk.send(desk.form("house-file"), files=file)
    assert answer.status_code == 422 and "crash failed its trial" in answer.text
    assert ContestStore(host.folder).entrant_named("crash") is None


def test_an_upload_that_is_sent_twice_is_one_version(host):
    with host.signed_in(host.token("oz")) as (client, home, _):
        for code in (COOPERATOR, COOPERATOR, DEFECTOR, COOPERATOR):
            client.post("/me", data=form_in(home, seen="0"), files={"file": ("a.asm", code)})
        assert len(host.versions("oz")) == 3
        assert client.post("/enter", data={"token": host.token("oz")}).headers["location"] == "/me"
        assert "Stay oz" in client.post("/enter", data={"token": host.token("pam")}).text


def test_a_page_that_the_browser_has_is_not_sent_again(host):
    host.settled()
    tag = host.http.get("/").headers["etag"]
    for known, status in ((tag, 304), (f'"other", W/{tag}', 304), ('"other"', 200)):
        assert host.http.get("/", headers={"If-None-Match": known}).status_code == status
