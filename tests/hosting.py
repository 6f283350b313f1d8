"""A real `serve` process on loopback, and what its visitors do."""

import contextlib
import json
import re
import subprocess
import sys
import time
from html.parser import HTMLParser

import httpx2
from projects import cli

from openevolve_lite.server.contest.starters import STARTERS
from openevolve_lite.server.contest.store import ContestStore

TIT_FOR_TAT = STARTERS["machine.asm"].code


def until(look, seconds=120):
    give_up = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < give_up
        time.sleep(0.1)
    return found


class Forms(HTMLParser):
    """Each form of a page, as the fields that a browser would send with its first button."""

    def __init__(self, page):
        super().__init__()
        self.all, self._name = [], None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.all.append({})
        elif tag == "select":
            self._select = given["name"]
        elif tag == "textarea" or "selected" in given:
            self._name = given.get("name") or self._select
            self.all[-1][self._name] = ""
        elif tag in ("input", "button") and "name" in given and given.get("type") != "file":
            self.all[-1][given["name"]] = given.get("value", "")

    def handle_data(self, text):
        if self._name:
            self.all[-1][self._name] += text

    def handle_endtag(self, tag):
        self._name = None


def form_in(page, **having):
    return next(form for form in Forms(page).all if having.items() <= form.items())


class Desk:
    """The organiser's browser."""

    def __init__(self, client):
        self.client = client

    def form(self, job, path="/organiser", **having):
        return form_in(self.client.get(path).text, job=job, **having)

    def send(self, form, files=None, **typed):
        return self.client.post("/organiser", data=form | typed, files=files, follow_redirects=True)

    def agreed(self, form, **typed):
        """The form by which the question that this one raises is answered with yes."""
        question = self.send(form, **typed).text
        assert "Are you sure?" in question
        return form_in(question, job=form["job"])


class Host:
    def __init__(self, folder, *flags):
        self.folder, self.flags, self.log = folder, flags, folder.parent / "server.log"
        self.tokens = {}

    def start(self):
        command = [sys.executable, "-m", "openevolve_lite", "serve", self.folder, "--port", "0"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--workers", "1", *self.flags],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=self.folder.parent,
            )
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        self.url = line.split()[-1]
        self.http = self.client()
        return self

    def kill(self):
        self.http.close()
        self.process.kill()
        self.process.communicate()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()

    def client(self):
        return httpx2.Client(base_url=self.url, timeout=60, trust_env=False, verify=False)

    def organise(self, job, *arguments, **expected):
        return cli("organise", job, self.folder, *arguments, **expected)

    def id_of(self, name):
        return str(ContestStore(self.folder).entrant_named(name).id)

    def organiser_token(self):
        return self.organise("link").out.strip().rpartition("#")[2]

    def token(self, name):
        if name not in self.tokens:
            [row] = json.loads(cli("invite", self.folder, "--json", "--", name).out)["entrants"]
            self.tokens[name] = row["token"]
        return self.tokens[name]

    def bearer(self, name):
        return {"Authorization": f"Bearer {self.token(name)}"}

    def post(self, name, code=TIT_FOR_TAT, filename="mine.asm"):
        files = {"file": (filename, code.encode() if isinstance(code, str) else code)}
        return self.http.post("/api/entries", files=files, headers=self.bearer(name))

    def versions(self, name):
        return self.http.get("/api/entries", headers=self.bearer(name)).json()["versions"]

    def verdict(self, name):
        until(lambda: self.versions(name)[-1]["state"] != "waiting")
        return self.versions(name)[-1]

    def enter(self, name, *file):
        assert self.post(name, *file).status_code == 202
        return self.verdict(name)

    def settled(self):
        """The standings by name, once nothing is left to play."""
        until(lambda: self.http.get("/api/standings").json()["pending"] == 0)
        return {row["name"]: row for row in self.http.get("/api/standings").json()["standings"]}

    def clear(self):
        store = ContestStore(self.folder)
        with store.writing():
            for entrant in store.entrants():
                store.withdraw(entrant)

    @contextlib.contextmanager
    def signed_in(self, token):
        """A client with the token's cookie, its home page, and the key of its forms."""
        with self.client() as client:
            home = client.post("/enter", data={"token": token}, follow_redirects=True).text
            key = re.search(r'name="key" value="(\w+)"', home)
            yield client, home, key and key[1]
