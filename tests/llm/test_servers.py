"""What particular servers do, each acted by a scripted one."""

import asyncio
import json
import sys
import threading

import pytest
from endpoint import Endpoint, Response, ask, completion, error, hurry, over_quota

from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.llm import Client, LLMSettings
from openevolve_lite.llm.endpoint import connect
from openevolve_lite.search.mutators.llm.replies import answer_of


def free_tier(**left):
    def script(request):
        left[request.model] -= 1
        return "hi" if left[request.model] >= 0 else over_quota("PerDay")

    return Endpoint(script)


def test_a_free_key_gets_as_far_as_all_its_quotas_allow():
    told, pair = [], {"primary_model": "a", "secondary_model": "b"}
    with free_tier(a=5, b=1) as endpoint:
        results = ask(endpoint, "babbabab", told=told, concurrency=1, **pair)
    assert sorted(each.model for each in results if not isinstance(each, WorkError)) == [*"aaaaab"]
    assert told == ["The quota for b is used up. Going on with a."]
    assert "`resume`" in str(results[-1]) and "tomorrow" in str(results[-1])
    assert len(endpoint.requests) == 8


def test_no_model_stands_in_where_that_is_not_wanted():
    with free_tier(a=5, b=0) as endpoint:
        (result,) = ask(endpoint, "b", substitute=False, primary_model="a", secondary_model="b")
    assert isinstance(result, WorkError)


def test_a_call_keeps_its_retries_while_others_get_through_a_rate_limit(monkeypatch):
    hurry(monkeypatch, 1000)
    arrived = threading.Semaphore(0)

    def script(request):
        if request.user == "other":
            return "hi"
        if request.number < 8:
            arrived.release()
            passed.acquire(timeout=20)
            return over_quota("PerMinute")
        return "at last"

    async def others(client):
        for _ in range(4):
            await asyncio.to_thread(arrived.acquire, timeout=20)
            await client.complete("m", "", "other")
            passed.release()

    async def run(url):
        async with Client(LLMSettings(api_base=url, retries=1)) as client:
            return await asyncio.gather(client.complete("m", "", "unlucky"), others(client))

    passed = threading.Semaphore(0)
    with Endpoint(script) as endpoint:
        assert asyncio.run(run(endpoint.url))[0].text == "at last"


def test_missing_usage_is_estimated_with_a_warning():
    told, answer = [], Response({"choices": [{"message": {"content": "word " * 50}}]})
    with Endpoint(lambda _: answer) as endpoint:
        (reply,) = ask(endpoint, user=" word" * 299, told=told)
    assert (reply.prompt_tokens, reply.completion_tokens) == (300, 50)
    assert "estimated" in told[0]


@pytest.mark.parametrize(
    ("price", "dollars"),
    [
        ({"input": 2, "output": 8}, 2800),
        ([2, 8, 0.5], 1900),
        ({"input": 2, "output": 8, "cached_input": 0, "cache_write": 3}, 1700),
    ],
)
def test_cached_tokens_cost_their_own_price(price, dollars):
    details = {"cached_tokens": 600, "cache_write_tokens": 100}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": details}
    with Endpoint(lambda _: completion("hi", usage=usage)) as endpoint:
        (reply,) = ask(endpoint)
    assert LLMSettings(prices={"m": price}).cost_of(reply) == pytest.approx(dollars / 1e6)
    assert LLMSettings().cost_of(reply) is None


def test_a_call_that_waits_in_a_queue_gets_advice_on_the_timeout():
    over, told = threading.Event(), []
    with Endpoint(lambda _: over.wait() and "late") as endpoint:
        (result,) = ask(endpoint, timeout=0.05, told=told)
        over.set()
    assert "llm.timeout" in str(result) and "llm.concurrency" in str(result)
    assert "api_base" not in str(result) and "billed" in told[0]


@pytest.mark.parametrize(
    ("words", "count", "cut"),
    [
        (4500, lambda words: min(words, 4096), True),
        (4500, lambda words: 2050, True),
        (9000, lambda words: 3000, True),
        (4500, lambda words: words - 404, False),
        (9000, lambda words: words * 0.55, False),
        (4500, lambda words: 1000, False),
    ],
)
def test_a_server_that_silently_cuts_prompts_stops_the_run(words, count, cut):
    def script(request):
        counted = count(len(request.user.split()))
        return completion("hi", usage={"prompt_tokens": counted, "completion_tokens": 1})

    with Endpoint(script) as endpoint:
        results = ask(endpoint, "mmm", user="word " * words, concurrency=1)
    assert ["OLLAMA_CONTEXT_LENGTH=" in str(each) for each in results] == [cut] * 3
    assert len(endpoint.requests) <= 4


def test_a_model_that_cannot_think_is_asked_again_without_reasoning_effort():
    refusal = error(400, '"m" does not support thinking')
    with Endpoint(
        lambda request: refusal if "reasoning_effort" in request.body else "hi"
    ) as ollama:
        assert ask(ollama, reasoning_effort="low")[0].text == "hi"


@pytest.mark.parametrize(
    ("failure", "said", "returns"),
    [(error(503, "High demand"), "overloaded", True), (error(404, "Retired"), "not served", False)],
)
def test_the_others_take_the_calls_of_a_model_that_is_out(failure, said, returns):
    told, pair = [], {"primary_model": "a", "secondary_model": "b", "concurrency": 1}

    def script(request):
        if request.model == "b":
            return failure if request.number < 5 else "back"
        return "hi" if request.number < 5 else over_quota("PerDay")

    with Endpoint(script) as endpoint:
        results = ask(endpoint, "bbbbb", told=told, retries=9, **pair)
    assert [each.model for each in results[:2]] == ["a", "a"]
    assert any(f"b is {said}" in each and "Going on with a" in each for each in told)
    if returns:
        assert results[-1].text == "back"
    else:
        assert "Retired" in str(results[-1]) and "quota is used up" in str(results[-1])


@pytest.mark.parametrize("status", [200, 401])
def test_headers_and_the_query_are_sent_and_their_secrets_never_shown(monkeypatch, status):
    monkeypatch.setenv("GATE", "from-a-variable")
    headers = {"X-Team": "blue", "api-key": "written/in-the-config", "Cookie": "${GATE}"}
    settings = {"default_headers": headers, "default_query": {"code": "in/the-query"}}

    def echo(request):
        said = f"{request.path} {request.headers}"
        return said if status == 200 else error(status, said)

    with Endpoint(echo) as endpoint:
        (result,) = ask(endpoint, api_base=f"{endpoint.url}?api-version=2024-10-21", **settings)
    (request,) = endpoint.requests
    assert request.path == "/v1/chat/completions?api-version=2024-10-21&code=in%2Fthe-query"
    assert request.headers.items() >= {"x-team": "blue", "cookie": "from-a-variable"}.items()
    assert request.headers["api-key"] == headers["api-key"]
    assert str(result).count("[key]") == 3 and "blue" in str(result)


def test_calls_that_share_a_context_are_made_fewer_at_once():
    full, together = error(500, "Context size has been exceeded."), threading.Barrier(4, timeout=20)
    running, counts, told = set(), [], []

    def script(request):
        if request.number < 4:
            together.wait()
            return full
        running.add(request.number)
        threading.Event().wait(0.02)
        counts.append(len(running))
        running.remove(request.number)
        return "hi"

    with Endpoint(script) as endpoint:
        assert [each.text for each in ask(endpoint, "m" * 6, told=told)] == ["hi"] * 6
    assert max(counts) <= 2 and "Going on with 2" in told[0]
    with Endpoint(lambda _: full) as endpoint:
        assert "prompt.max_characters" in str(ask(endpoint)[0])
    assert len(endpoint.requests) == 3


FLAGGED = {"code": 403, "message": "Needs moderation", "metadata": {"reasons": ["violence"]}}


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (Response({"error": FLAGGED}, 403), "refusal"),
        (Response({"error": FLAGGED}), "refusal"),
        (error(400, "Stopped, as max_tokens or model output limit was reached."), "truncated"),
        (Response({"choices": [], "usage": {"prompt_tokens": 1}}), "empty"),
        (Response({"choices": None}), "empty"),
    ],
)
def test_an_answer_without_a_reply_is_one_counted_failure(response, kind):
    with Endpoint(lambda _: response) as endpoint:
        (reply,) = ask(endpoint)
    with pytest.raises(CandidateError) as caught:
        answer_of(reply)
    assert (caught.value.kind, len(endpoint.requests), bool(reply.prompt_tokens)) == (kind, 1, True)


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (error(400, "Provider failed", metadata={"raw": "No images"}), "failed: No images"),
        (
            error(
                400, "Provider failed", metadata={"raw": json.dumps({"error": {"message": "Hm"}})}
            ),
            "failed: Hm\n",
        ),
        (error(400, "Your credit balance is too low."), "no credit"),
        (error(403, "Forbidden"), "to your key"),
    ],
)
def test_the_real_cause_is_shown(response, said):
    with Endpoint(lambda _: response) as endpoint:
        assert said in str(ask(endpoint)[0])


def test_reasoning_effort_and_extra_body_are_sent_also_per_model():
    models = [{"name": "a"}, {"name": "b", "reasoning_effort": "high", "extra_body": {"k": [2]}}]
    with Endpoint(lambda _: "hi") as endpoint:
        ask(endpoint, "ab", models=models, reasoning_effort="low", extra_body={"k": 1, "j": 0})
    sent = {each.model: each.body for each in endpoint.requests}
    assert sent["a"].items() >= {"reasoning_effort": "low", "k": 1, "j": 0}.items()
    assert [sent["b"][name] for name in ("reasoning_effort", "k", "j")] == ["high", [2], 0]


@pytest.mark.parametrize("at_home", [False, True])
def test_the_librarys_headers_go_only_to_their_own_host(monkeypatch, at_home):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "ambient")
    with Endpoint(lambda _: "hi") as endpoint:
        if at_home:
            monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        ask(endpoint, api_key="own")
    (request,) = endpoint.requests
    assert str(request.headers).count("ambient") == 4 * at_home
    assert at_home or request.key == "own"


@pytest.mark.parametrize(("scheme", "said"), [("socks5", "socksio"), ("socks", "socks5://")])
def test_a_proxy_that_cannot_be_used_is_explained(monkeypatch, scheme, said):
    monkeypatch.setitem(sys.modules, "socksio", None)
    with Endpoint(lambda _: "hi") as proxy:
        monkeypatch.setenv("all_proxy", proxy.url.replace("http", scheme).removesuffix("/v1"))
        # Setting a connection up sends nothing.
        with pytest.raises(UsageError, match=said):
            connect(LLMSettings(api_base="https://llm.example.com/v1").route("m"))
