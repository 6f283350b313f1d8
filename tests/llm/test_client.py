import asyncio
import threading
import time

import pytest
from endpoint import Endpoint, Response, completion, error

from openevolve_lite.errors import WorkError
from openevolve_lite.llm import Client, LLMSettings, Reply
from openevolve_lite.llm.reply import MAX_REPLY_CHARACTERS

KEY = "sk-a-long-secret"


def ask(endpoint, calls=1, user="user", notify=lambda _: None, **config):
    settings = LLMSettings(**{"api_base": endpoint.url, "retry_delay": 0, "retries": 2, **config})

    async def run():
        async with Client(settings, notify) as client:
            asked = (client.complete("m", "system", user) for _ in range(calls))
            return await asyncio.gather(*asked, return_exceptions=True)

    return asyncio.run(run())


def gemini_quota(quota, delay):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": delay}]
    return Response([{"error": {"code": 429, "message": "Over quota", "details": details}}], 429)


def test_a_plain_call_sends_the_model_the_messages_and_one_cap():
    usage = {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 30}
    with Endpoint(lambda _: completion("hi", model="m-1", usage=usage)) as endpoint:
        assert ask(endpoint) == [Reply("m", "m-1", "hi", "stop", None, 7, 23)]
    (request,) = endpoint.requests
    assert set(request.body) == {"model", "messages", "max_tokens"}
    assert (request.system, request.user, request.key) == ("system", "user", "no-key")


@pytest.mark.parametrize(
    "failure",
    [
        error(500, "oops"),
        error(429, "slow down"),
        Response("<html>Bad gateway</html>", 502),
        Response("not JSON"),
        Response("[" * 100_000),
        Response({"error": {"code": 502, "message": "upstream"}}),
        completion("half", finish_reason="error"),
    ],
)
def test_passing_failures_are_retried(failure):
    with Endpoint(lambda request: "hi" if request.number == 2 else failure) as endpoint:
        assert ask(endpoint)[0].text == "hi"


@pytest.mark.parametrize(
    "failure", [gemini_quota("PerMinute", "0.2s"), error(429, "wait", {"Retry-After": "0.2"})]
)
def test_the_servers_delay_is_kept(failure):
    times = []

    def script(request):
        times.append(time.monotonic())
        return "hi" if request.number else failure

    with Endpoint(script) as endpoint:
        ask(endpoint)
    assert times[1] - times[0] >= 0.19


@pytest.mark.parametrize(
    ("failure", "requests", "said"),
    [
        (error(401, f"Wrong key {KEY}"), 1, "Wrong key [key]"),
        (Response([{"error": {"message": "API key not valid"}}], 400), 1, "API key not valid"),
        (error(402, "No credit"), 1, "No credit"),
        (Response({"error": {"code": 402, "message": "No credit"}}), 1, "No credit"),
        (error(429, "Pay", code="insufficient_quota"), 1, "Pay"),
        (gemini_quota("GenerateRequestsPerDayPerProject", "9s"), 1, "Over quota"),
        (error(429, "Tomorrow", {"Retry-After": "86400"}), 1, "Tomorrow"),
        (Response("no such model", 404), 1, "no such model"),
        (Response("", 307, {"Location": "/elsewhere"}), 1, "HTTP 307"),
        (error(503, "Busy"), 3, "Busy"),
        (error(400, "Too long", type="exceed_context_size_error"), 1, "prompt.max_characters"),
        (
            error(400, "'max_tokens' or 'max_completion_tokens' exceeds maximum context length"),
            1,
            "llm.max_tokens",
        ),
    ],
)
def test_an_outage_stops_every_call_with_the_servers_message(failure, requests, said):
    with Endpoint(lambda _: failure) as endpoint:
        results = ask(endpoint, calls=3, concurrency=1, api_key=KEY)
    assert all(isinstance(result, WorkError) and said in str(result) for result in results)
    assert KEY not in str(results)
    assert len(endpoint.requests) == requests


def test_a_dead_endpoint_is_given_up_early():
    with Endpoint(lambda _: "hi") as endpoint:
        pass
    assert "failed 2 times: the connection failed" in str(ask(endpoint, retries=50)[0])


def test_refused_parameters_are_learnt():
    def script(request):
        for name in ("max_tokens", "temperature"):
            if name in request.body:
                return error(400, "Unsupported parameter", param=name)
        return str(request.body["max_completion_tokens"])

    told = []
    with Endpoint(script) as endpoint:
        replies = ask(endpoint, 2, notify=told.append, concurrency=1, temperature=0, max_tokens=9)
    assert [reply.text for reply in replies] == ["9", "9"]
    assert len(endpoint.requests) == 4
    assert told == ["m refuses temperature, so its own default applies."]


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("a\0b\ud800", {"text": "a\ufffdb\ufffd"}),
        (f"Your key is {KEY}", {"text": "Your key is [key]"}),
        (completion([{"type": "thinking"}, {"type": "text", "text": "hi"}]), {"text": "hi"}),
        (completion(None, "length", reasoning_content="Hm"), {"text": None}),
        (completion(None, refusal="No"), {"refusal": "No"}),
        (error(400, "Flagged", code="content_filter"), {"refusal": "Flagged"}),
        (completion("hi", usage={"prompt_tokens": 1e99}), {"prompt_tokens": 2}),
        (completion("x" * (MAX_REPLY_CHARACTERS + 1)), {"finish_reason": "length"}),
        (Response(b" " * (9 << 20)), {"text": None, "finish_reason": "length"}),
    ],
)
def test_odd_replies(response, expected):
    with Endpoint(lambda _: response) as endpoint:
        (reply,) = ask(endpoint, user="\udc80", api_key=KEY)
    assert {name: getattr(reply, name) for name in expected} == expected


def test_calls_overlap_up_to_the_concurrency():
    together, running, counts = threading.Barrier(3, timeout=20), set(), []

    def script(request):
        running.add(request.number)
        together.wait()
        counts.append(len(running))
        running.remove(request.number)
        return "hi"

    with Endpoint(script) as endpoint:
        assert [reply.text for reply in ask(endpoint, 9, concurrency=3)] == ["hi"] * 9
    assert max(counts) == 3


def test_the_throttle_holds_back_retries_too():
    async def run(url):
        settings = LLMSettings(api_base=url, requests_per_minute=2, retry_delay=0)
        async with Client(settings) as client:
            await client.complete("m", "", "first")
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(client.complete("m", "", "second"), 0.5)

    with Endpoint(lambda request: error(500, "oops") if request.number else "hi") as endpoint:
        asyncio.run(run(endpoint.url))
    assert len(endpoint.requests) <= 2
