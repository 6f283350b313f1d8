"""A real `serve` process on loopback, and what its visitors do."""

import contextlib
import json
import re
import subprocess
import sys
import time

import httpx2
from projects import cli

from openevolve_lite.server.contest.starters import STARTERS

TIT_FOR_TAT = STARTERS["machine.asm"].code


def until(look, seconds=120):
    give_up = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < give_up
        time.sleep(0.15)
    return found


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
        for row in json.loads(self.organise("show", "--json").out)["entrants"]:
            if row["last_upload"] not in ("none", "removed"):
                self.organise("remove", "--", row["name"])

    @contextlib.contextmanager
    def signed_in(self, token):
        """A client with the token's cookie, its home page, and the key of its forms."""
        with self.client() as client:
            home = client.post("/enter", data={"token": token}, follow_redirects=True).text
            key = re.search(r'name="key" value="(\w+)"', home)
            yield client, home, key and key[1]
