"""The estimate of a run's cost, and what the run then counts."""

import json

import pytest
from endpoint import Endpoint, completion
from projects import calls, cli, guesser, guessing, status

from openevolve_lite.llm.tokens import estimate_tokens
from openevolve_lite.search.mutators.llm.bill import USUAL_REPLY, Bill
from openevolve_lite.search.settings import SearchConfig

PROMPT = "word " * 1000
MODELS = {"primary_model": "cheap", "secondary_model": "dear", "max_tokens": 2 * USUAL_REPLY}
PRICES = {"cheap": [1, 2], "dear": [10, 20]}


def bill(prices=PRICES, iteration=1, **settings):
    config = SearchConfig.model_validate({"llm": MODELS | {"prices": prices}, **settings})
    return Bill.expected(config, PROMPT, iteration)


def test_the_cost_follows_each_models_share():
    found = bill(max_iterations=1)
    assert (found.calls, found.prompt_tokens, found.completion_tokens) == (1, 1000, USUAL_REPLY)
    assert found.cost == pytest.approx(2.8 * (1000 + 2 * USUAL_REPLY) / 1e6)
    assert found.highest_cost == pytest.approx(2.8 * (1000 + 4 * USUAL_REPLY) / 1e6)
    assert "$0.0140" in str(found)


def test_a_model_without_a_price_leaves_the_cost_open():
    found = bill({"cheap": [1, 2]})
    assert found.cost is None and "llm.prices" in str(found)


def test_only_a_new_run_allows_for_growth_and_budgets_limit_the_calls():
    assert 2_300_000 < bill().prompt_tokens < 2_400_000
    assert bill(iteration=901).prompt_tokens == 100_000
    assert bill(iteration=2, max_tokens=10 * (1000 + USUAL_REPLY)).calls == 10
    assert 1 <= bill(max_cost=1).cost < 1.02


@pytest.mark.slow
def test_a_dry_run_leaves_nothing_and_says_what_the_real_run_says(tmp_path, monkeypatch):
    def script(request):
        usage = {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}}
        return completion(guesser(request), usage=usage | {"completion_tokens": 10})

    monkeypatch.chdir(tmp_path)
    llm = {"prices": {"scripted": {"input": 1000, "output": 2000, "cached_input": 100}}}
    with Endpoint(script) as endpoint:
        config = guessing(tmp_path, endpoint, llm=llm)
        before = set(tmp_path.iterdir())
        said = cli("evolve", "-c", config, "--dry-run").out.strip()
        found = json.loads(cli("evolve", "-c", config, "--dry-run", "--json", "-o", "run").out)
        assert not endpoint.requests and set(tmp_path.iterdir()) == before
        assert said.startswith("Estimate: 12 calls")
        assert cli("evolve", "-c", config, "-o", "run").err.count(said) == 1
    first = [row for row in calls(tmp_path / "run") if not row["attempt"]]
    sent = sum(estimate_tokens(row["system"] + row["prompt"]) for row in first)
    assert found["calls"] == len(first) and 0.6 < found["prompt_tokens"] / sent < 1.6
    each = (40 * 1000 + 60 * 100 + 10 * 2000) / 1e6
    assert status("run")["cost"] == pytest.approx(each * len(endpoint.requests))


def test_a_run_without_a_model_costs_nothing(tmp_path):
    config = guessing(tmp_path, mutator="auto")
    found = json.loads(cli("evolve", "-c", config, "--dry-run", "--json").out)
    assert (found["calls"], found["prompt_tokens"], found["cost"]) == (0, 0, None)
    refused = cli("evolve", "-c", config, "--dry-run", "--mutator", "llm", expect=2)
    assert "primary_model" in refused.err
