import asyncio
import threading

import pytest
from endpoint import Endpoint, Response, ask, completion, error, hurry, over_quota

from openevolve_lite.errors import WorkError
from openevolve_lite.llm import Client, LLMSettings, Reply
from openevolve_lite.llm.reply import MAX_REPLY_CHARACTERS

KEY = "sk-a-long-secret"


def test_a_plain_call_sends_the_model_the_messages_and_one_cap():
    usage = {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 30}
    with Endpoint(lambda _: completion("hi", model="m-1", usage=usage)) as endpoint:
        assert ask(endpoint) == [Reply("m", "m-1", "hi", "stop", None, 7, 23)]
    (request,) = endpoint.requests
    assert set(request.body) == {"model", "messages", "max_tokens", "stream"}
    assert request.body["stream"] is False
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
    ("failure", "retry_delay", "least"),
    [
        (over_quota("PerMinute", 4.6), 0, 5),
        (over_quota("PerMinute", 0.1), 3, 3),
        (error(503, "wait", {"Retry-After": "2"}), 0, 3),
    ],
)
def test_the_wait_is_longer_than_asked_and_at_least_the_back_off(
    monkeypatch, failure, retry_delay, least
):
    clock, times = hurry(monkeypatch, 30), []

    def script(request):
        times.append(clock())
        return "hi" if request.number else failure

    with Endpoint(script) as endpoint:
        ask(endpoint, retry_delay=retry_delay)
    assert times[1] - times[0] >= least


@pytest.mark.parametrize(
    ("failure", "requests", "said"),
    [
        (error(401, f"Wrong key {KEY}"), 1, "Wrong key [key]"),
        (Response([{"error": {"message": "API key not valid"}}], 400), 1, "API key not valid"),
        (error(402, "No credit"), 1, "No credit"),
        (Response({"error": {"code": 402, "message": "No credit"}}), 1, "No credit"),
        (error(429, "Pay", code="insufficient_quota"), 1, "Pay"),
        (over_quota("PerDay", 9), 1, "Over quota"),
        (error(429, "Your prepayment credits are depleted."), 1, "no credit"),
        (error(429, "Request too large for m on tokens per min (TPM)"), 1, "lower llm.max_tokens"),
        (error(400, "max_tokens is too large: 4096.", param="max_tokens"), 1, "Lower llm.max_t"),
        (error(400, "max_tokens: 4096 > 2048, which is the maximum"), 1, "Lower llm.max_tokens"),
        (Response({"choices": [{"message": {"content": "Usage limit reached"}}]}), 1, "quota"),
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
        results = ask(endpoint, "mmm", concurrency=1, api_key=KEY)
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
        replies = ask(endpoint, "mm", told=told, concurrency=1, temperature=0, max_tokens=9)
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
        assert [reply.text for reply in ask(endpoint, "m" * 9, concurrency=3)] == ["hi"] * 9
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


@pytest.mark.parametrize(
    "code",
    [
        '```python\nTAGS = ["<think>", "</think>"]\nx = 1\n```',
        "Here:\n```\n<reasoning>\nsteps\n</reasoning>\n</think>\n```",
        "<<<<<<< SEARCH\nx\n=======\n</think>\n<think>\n>>>>>>> REPLACE",
        "Strip the `</think>` tag.\n```\nx\n```",
        "Answer inside\n<reasoning>\nsuch tags\n</reasoning>\nand stop.",
    ],
)
@pytest.mark.parametrize(
    "thought", ["", "<think>Hm.</think>", "Hm.</think>", "<THINK>```\n</think>\n```\n</think>"]
)
def test_thoughts_go_and_code_arrives_whole(thought, code):
    assert Reply("m", text=thought + code).answer == code


def test_a_thought_may_leave_its_fence_open():
    assert Reply("m", text="<think>```\na</think>\n```\nb\n```").answer == "\n```\nb\n```"
