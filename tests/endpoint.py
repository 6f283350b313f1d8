"""A scripted OpenAI-compatible server on a loopback port.

with Endpoint(lambda request: "a reply") as endpoint:
    ...  # call endpoint.url
assert endpoint.requests[0].model == "m"
"""

import asyncio
import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openevolve_lite.llm import Client, LLMSettings, client


@dataclass(frozen=True)
class Request:
    number: int
    path: str
    headers: dict
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        return "".join(m["content"] for m in self.body["messages"] if m["role"] == "system")

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def key(self):
        return self.headers.get("authorization", "").removeprefix("Bearer ")


@dataclass(frozen=True)
class Response:
    """A raw response. A body that is not text or bytes is sent as JSON."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(text, finish_reason="stop", model="scripted", usage=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": text, **message},
    }
    usage = usage or {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return Response(
        {"object": "chat.completion", "model": model, "choices": [choice], "usage": usage}
    )


def error(status, message, headers=None, **details):
    return Response({"error": {"message": message, **details}}, status, headers or {})


def ask(endpoint, names="m", user="user", told=None, substitute=True, **config):
    """One call for each letter of `names`, all at once. Gives their replies or errors."""
    base = {"api_base": endpoint.url} if endpoint else {}
    settings = LLMSettings(**{**base, "retry_delay": 0, "retries": 2, **config})

    async def run():
        async with Client(settings, ([] if told is None else told).append) as client:
            asked = (client.complete(each, "system", user, substitute=substitute) for each in names)
            return await asyncio.gather(*asked, return_exceptions=True)

    return asyncio.run(run())


def hurry(monkeypatch, factor):
    """Make the client's waits so many times shorter. Gives its clock."""
    monkeypatch.setattr(client, "monotonic", lambda: time.monotonic() * factor)
    monkeypatch.setattr(client, "sleep", lambda seconds: asyncio.sleep(seconds / factor))
    return client.monotonic


def over_quota(period, delay=0):
    """Gemini's answer, with its delay rounded down."""
    quota = {"violations": [{"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}]}
    details = [quota, {"retryDelay": f"{int(delay)}s"}]
    return Response([{"error": {"code": 429, "message": "Over quota", "details": details}}], 429)


class Endpoint:
    """`script(request)` runs in the request's thread and gives a reply's text or a Response.

    A text reply counts 10 prompt and 5 completion tokens.
    """

    def __init__(self, script):
        self.script = script
        self.requests = []
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, headers, body):
        with self._lock:
            request = Request(len(self.requests), path, headers, body)
            self.requests.append(request)
        result = self.script(request)
        return result if isinstance(result, Response) else completion(result, model=request.model)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Tests kill their clients and let them time out.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        sent = self.rfile.read(length)
        if len(sent) < length:
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.endpoint.answer(self.path, headers, json.loads(sent))
        body, kind = response.body, "text/plain"
        if not isinstance(body, str | bytes):
            body, kind = json.dumps(body), "application/json"
        data = body.encode() if isinstance(body, str) else body
        self.send_response(response.status)
        for name, value in {"Content-Type": kind, **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
