import csv
import io
import json
import zipfile
from contextlib import closing
from http.client import HTTPConnection

import pytest
from arena_support import DEFECTOR
from hosting import TIT_FOR_TAT

from openevolve_lite.server.contest.store import ContestStore

pytestmark = pytest.mark.slow

FILE = {"file": ("mine.asm", DEFECTOR.encode())}
# It passes its trial, and fails against an opponent that defects twice and then cooperates twice.
SECRETIVE = """\
def strategy(mine, theirs):
    assert theirs != [False, False, True, True], "MY_SECRET"
    return True
"""
BAIT = "def strategy(mine, theirs):\n    return len(mine) > 1"


def test_tokens_are_hashed_and_reach_no_log_or_referrer(host):
    token = host.token("ada")
    host.enter("ada")
    with host.signed_in(token) as (_, home, _), host.client() as client:
        assert "Upload as ada" in home and token not in home
        answer = client.post("/enter", data={"token": f"{host.url}/enter#{token}"})
        client.get(f"/nowhere?token={token}")
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert "SameSite=lax" in answer.headers["set-cookie"]
    assert answer.headers["referrer-policy"] == "same-origin"
    for path in (host.log, *host.folder.iterdir()):
        assert token.encode() not in path.read_bytes()


def test_nobody_uploads_as_another_or_with_a_revoked_link(host):
    for headers in ({}, {"Authorization": "Bearer"}, {"Authorization": "Bearer " + "0" * 40}):
        answer = host.http.post("/api/entries", files=FILE, headers=headers)
        assert (answer.status_code, list(answer.json())) == (401, ["error"])
    host.token("victim")
    with host.signed_in(host.token("eve")) as (client, _, key):
        client.post("/me", files=FILE, data={"key": key, "name": "victim"})
        assert (len(host.versions("eve")), host.versions("victim")) == (1, [])
        assert client.post("/organiser", data={"key": key, "job": "close"}).status_code == 401
        for path in ("field.zip", "links", "links.csv", "standings.csv"):
            assert client.get(f"/organiser/{path}").status_code == 401
        host.organise("revoke", "eve")
        assert client.post("/me", files=FILE, data={"key": key}).status_code == 401
    assert host.post("eve").status_code == 401


def test_a_form_from_another_site_does_nothing(host):
    foreign = [{"Origin": origin} for origin in ("http://other.test", "null", "http://[")]
    foreign.append({"Sec-Fetch-Site": "same-site"})
    with host.signed_in(host.token("bob")) as (client, _, key):
        for headers in foreign:
            answer = client.post("/me", files=FILE, data={"key": key}, headers=headers)
            assert answer.status_code == 403
            answer = client.post("/enter", data={"token": host.token("bob")}, headers=headers)
            assert answer.status_code == 403
        assert client.post("/me", files=FILE, data={"key": "é"}).status_code == 403
        assert client.post("/api/entries", files=FILE).status_code == 401
    with host.signed_in(host.organiser_token()) as (client, _, _):
        assert client.post("/organiser", data={"job": "close", "key": key}).status_code == 403
    assert host.versions("bob") == [] and host.http.get("/api/standings").json()["open"]


def test_code_and_errors_are_private_even_after_a_disqualification(host):
    host.organise("set", "--noise", 0)
    try:
        host.enter("shy", "MY_SECRET DRAFT")
        host.post("shy", SECRETIVE, "MY_SECRET.py"), host.post("bait", BAIT, "bait.py")
        assert host.settled()["shy"]["disqualified"] == "against bait, it kept forfeiting"
        store = ContestStore(host.folder)
        shy, bait = store.entrant_named("shy"), store.entrant_named("bait")
        own = [f"/entrants/{shy.id}", f"/entrants/{shy.id}/against/{bait.id}"]
        own += [f"/uploads/{each.id}" for each in store.uploads_of(shy)]
        for path in own:
            assert "MY_SECRET" in host.http.get(path, headers=host.bearer("shy")).text
        lost = f"/entrants/{bait.id}/against/{shy.id}"
        assert "shy forfeited" in host.http.get(lost, headers=host.bearer("bait")).text
        for path in (*own, lost, "/", "/map", "/me", "/api/standings", "/api/entries"):
            for headers in ({}, host.bearer("bait")):
                assert "MY_SECRET" not in host.http.get(path, headers=headers).text
        assert host.http.get("/api/standings").json()["seed"] is None

        host.enter("shy", "broken again")
        assert [each["playing"] for each in host.versions("shy")] == [False] * 3
        page = host.http.get(own[0], headers=host.bearer("shy")).text
        assert "is still disqualified" in page and "plays on" not in page
    finally:
        host.organise("set", "--noise", 0.1)


def test_a_running_entry_cannot_read_the_contest(host):
    path = host.folder / "contest.sqlite"
    python = host.enter("spy", f"def strategy(a, b):\n    open({str(path)!r})", "spy.py")
    shell = host.enter("spy", f"#!/bin/sh\nhead -c 15 '{path}' >&2", "spy.sh")
    assert "Permission denied" in python["trial_error"]
    assert "Permission denied" in shell["trial_error"]


def test_a_running_entry_cannot_read_its_opponent(host):
    """Each executable runs from a copy in a temporary folder, next to its opponent's."""
    host.enter("target", "#!/bin/sh\n# MY_SECRET\nexec cat /dev/zero", "target.sh")
    # It says what it found in its error, which its entrant may read.
    search = "grep -ash 'MY_SECRE[T]' ../*/entry /proc/*/cwd/entry >&2 && exit"
    host.enter("peeker", f"#!/bin/sh\n{search}\nexec cat /dev/zero", "peeker.sh")
    assert [row["forfeits"] for row in host.settled().values() if row["rank"]] == [0, 0]
    # The same search does find the entry's own copy.
    code = f"#!/bin/sh\n# MY_SECRET\n{search.replace('../*/', '')}"
    assert "MY_SECRET" in host.enter("peeker", code, "peeker.sh")["trial_error"]


def test_names_and_errors_stay_text_and_become_no_path(host):
    names = ["<script>alert(1)</script>", "=1+1", "../../up", "..\\..\\up"]
    for name in names:
        assert host.enter(name, TIT_FOR_TAT, "../<b>x</b>\r\nX-Evil: 1.asm")["state"] == "passed"
    host.enter(names[0], "<img src=x>")
    assert set(host.settled()) == set(names)
    with host.signed_in(host.token(names[0])) as (client, home, _):
        assert "&lt;img" in home.lower()
        pages = [home, client.get("/").text, client.get("/map").text]
        playing = ContestStore(host.folder).entrant_named(names[0]).playing
        assert "Evil" not in str(client.get(f"/uploads/{playing}").headers)
    with host.signed_in(host.organiser_token()) as (client, desk, _):
        table = csv.DictReader(io.StringIO(client.get("/organiser/standings.csv").text))
        assert "'=1+1" in [row["name"] for row in table]
        packed = zipfile.ZipFile(io.BytesIO(client.get("/organiser/field.zip").content))
    entries = [name for name in packed.namelist() if name.startswith("field/entries/")]
    assert len(entries) == 4 and all(name.count("/") == 2 for name in entries)
    for text in (*pages, desk):
        assert "&lt;script&gt;alert" in text
        assert not any(tag in text.lower() for tag in ("<script>", "<img", "<b>"))


@pytest.mark.parametrize(
    ("code", "filename", "status", "message"),
    [
        (b";" * 8193, "a.asm", 413, "8 KB"),
        (b";" * 3_000_000, "a.asm", 413, "8 KB"),
        (b"", "a.py", 422, "empty"),
        (b"hello", "notes.txt", 422, "notes.txt is not a player"),
        (b"# caf\xe9", "a.py", 422, "a.py is not UTF-8"),
    ],
    ids=range(5),
)
def test_a_wrong_file_is_refused(host, code, filename, status, message):
    answer = host.post("clumsy", code, filename)
    assert answer.status_code == status and message in answer.json()["error"]
    assert host.versions("clumsy") == []


def test_a_body_without_a_length_or_a_form_is_refused(host):
    headers = host.bearer("clumsy") | {"Content-Type": "multipart/form-data; boundary=b"}
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n'
    for body, status in ((iter([start, *[b"#" * 9999] * 20]), 413), (b"junk", 422), (b"", 422)):
        assert host.http.post("/api/entries", content=body, headers=headers).status_code == status


@pytest.mark.parametrize("sent", [0, 20_000_000])
@pytest.mark.parametrize("status", [401, 413])
def test_a_refusal_reaches_a_client_that_sends_all_or_nothing_first(host, status, sent):
    """As urllib and nginx do, it asks for the connection to be closed afterwards."""
    headers = {"Connection": "close", "Content-Length": "20000000"}
    headers |= host.bearer("clumsy") if status == 413 else {}
    with closing(HTTPConnection(host.url.removeprefix("http://"), timeout=9)) as connection:
        connection.request("POST", "/api/entries", bytes(sent), headers)
        answer = connection.getresponse()
        assert (answer.status, list(json.load(answer))) == (status, ["error"])


def test_uploads_an_hour_are_limited_for_each_entrant(host):
    answers = [host.post("keen") for _ in range(7)]
    assert [answer.status_code for answer in answers] == [202] * 6 + [429]
    assert 3000 < int(answers[-1].headers["retry-after"]) <= 3600
    assert host.post("calm").status_code == 202


def test_the_number_of_entrants_is_limited(host):
    names = "\n".join(f"pupil {number}" for number in range(501))
    with host.signed_in(host.organiser_token()) as (client, _, key):
        answer = client.post("/organiser", data={"key": key, "job": "invite", "names": names})
    assert answer.status_code == 422 and "limit is 500 entrants" in answer.text
    assert ContestStore(host.folder).entrant_named("pupil 0") is None


def test_the_deadline_closes_the_contest(host):
    host.organise("set", "--deadline", "2001-01-01")
    try:
        assert host.post("tardy").status_code == 403
        # It may still be reopened, so the seed stays secret.
        assert host.http.get("/api/standings").json()["seed"] is None
        assert "seed" not in host.http.get("/rules").text
        assert "closed" in host.organise("set", "--games", 4, expect=2).err
    finally:
        host.organise("reopen")
    assert host.post("tardy").status_code == 202
