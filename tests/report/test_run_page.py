import html
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from endpoint import Endpoint
from projects import calls, cli, export, guesser, guessing, status
from synthetic_runs import TIT_FOR_TAT, Writer, long_run, played, writing

from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.report.gather import ancestry, write_run_report
from openevolve_lite.report.gather.run import gather_run
from openevolve_lite.report.render import run_page, shelf
from openevolve_lite.report.render.makers import Maker, Spending
from openevolve_lite.report.render.trust import cards
from openevolve_lite.search import store
from openevolve_lite.search.mutators.llm.ideas import Note
from openevolve_lite.search.summary import FreshScore

GAME = played({"Defector": "SPPP", "Cooperator": "RRRR"})
SMALL = {"game": {"opponents": ["Defector", "Cooperator"], "turns": 4}}
WINNER = TIT_FOR_TAT + "# better\n"


def words(run):
    body = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", run_page(run))
    return " ".join(html.unescape(body).split())


def verdicts(run):
    return {card.title: card.verdict for card in cards(run)}


def estimate(name, mean, standard_error=0.001):
    return {"name": name, "mean": mean, "standard_error": standard_error}


def summary(**changes):
    return {
        **{"step": 2, "program": 2, "code": WINNER, "search_score": 2.9, "metrics": {}},
        **{"fresh_seeds": 10, "winner": estimate("winner", 2.9)},
        **{"seeds": [estimate("seed1", 2.6)], "baselines": [estimate("Champion", 2.8)]},
    } | changes


def validation(code=WINNER, noisy_rank=1, failures=None):
    rival = {"name": "Champion", "score": 2.8}
    return {
        **{"rank": 1, "score": 2.9, "seed": 0, "repetitions": 5, "code": code},
        "standings": [{"name": "best_program", "score": 2.9}, *[rival] * 19],
        "conditions": [{"name": "noise", "rank": noisy_rank, "score": 2.2, "rival": rival}],
        "failures": failures or {},
    }


def two_steps(folder, settings=None, result=None, code=WINNER, patience=0, **facts):
    with writing(folder, **settings or {}) as run:
        run.step("seed", "seed1", code=TIT_FOR_TAT, scores={0: 2.6}, result=result)
        scores = {0: 2.899, 1: 2.901, 2: 2.9}
        run.step("builtin", "aimed rule", code=code, scores=scores, parent=1, result=result)
        run.finish(2, 1, **facts)
    return gather_run(folder, patience)


def test_a_gain_is_taken_within_shared_trials_and_a_rescore_is_no_ancestor(tmp_path):
    with writing(tmp_path) as run:
        seed = run.step("seed", "seed1", code="a", scores={0: 1})
        run.step("rescore", parent=seed, scores={1: 5})
        child = run.step("builtin", "cross", code="b", parent=seed, scores={1: 5.5, 2: 0})
        run.step("builtin", "cross", code="c", parent=seed, scores={0: 0.5})
        stranger = run.step("tuner", "CMA-ES", code="d", parent=child, scores={7: 9})
        run.finish(stranger)
    found = gather_run(tmp_path)
    line = [(each.step, each.gain, each.shared_seeds) for each in found.winner.lineage.ancestors]
    assert line == [(1, None, 0), (3, 0.5, 1), (5, None, 0)]
    work = {each.maker.detail: (each.steps, each.improved, each.gain) for each in found.accounts}
    assert work == {"cross": (2, 1, 0.5), "CMA-ES": (1, 0, 0)}
    assert "its gain is unknown" in words(found)


def test_steps_of_several_operators_share_one_account_and_a_borrower_names_its_mates(tmp_path):
    with writing(tmp_path) as run:
        run.step("seed", "seed1", scores={0: 1})
        run.step("builtin", "add rule, drop rule", parent=1, scores={0: 2}, mates="[1]")
        run.finish(run.step("builtin", "add rule, borrow", parent=2, scores={0: 3}, mates="[1]"))
    found = gather_run(tmp_path)
    assert [(it.maker.detail, it.steps) for it in found.accounts] == [("several operators", 2)]
    assert [list(each.mates) for each in found.winner.lineage.ancestors] == [[], [], [1]]


def test_an_island_s_line_ends_at_its_present_leader(tmp_path):
    with writing(tmp_path) as run:
        run.step("seed", "seed1", scores={0: 1})
        # Its last step was on another island, from which it migrated.
        run.finish(run.step("builtin", "constant", parent=1, scores={0: 2}, island=1))
    assert gather_run(tmp_path).islands[0] == [(0, 1), (1, 2)]


def test_each_maker_gets_its_own_credit_and_bill(tmp_path):
    with writing(tmp_path) as run:
        run.step("seed", "seed1", scores={0: 1})
        run.call(run.step("llm", "big", parent=1, scores={0: 2}), "big", cost=0.25)
        run.step("builtin", "cross", parent=2, scores={0: 3}, mates="[1]")
        run.call(
            run.step("external", "notebook", parent=3, scores={0: 4}), "notebook", served_by=""
        )
        run.call(run.step("llm", "small", parent=4, error_kind="syntax", error="oops"), "small")
        run.call(None, "big", cost=0.5, plan=6)  # paid for, and not yet committed
        run.finish(4)
    found = gather_run(tmp_path)
    assert {each.maker: each.bill for each in found.accounts} == {
        Maker("llm", "big"): Spending(2, 200, 0, 20, 0.75, 0),
        Maker("llm", "small"): Spending(1, 100, 0, 10, None, 1),
        Maker("builtin", "cross"): None,
        Maker("external", "notebook"): None,
    }
    text = words(found)
    assert "1 by the model big , 1 by the built-in mutator , 1 by notebook" in text
    assert "Cost at least $0.75" in text and "1 of 5 steps failed: 1 syntax" in text
    assert "Its mates: step 1 (initial seed1)" in text and "No LLM" not in text


def test_a_keyless_run_names_no_model(tmp_path):
    text = words(two_steps(tmp_path, {"llm": {"primary_model": "gemini-9"}}, summary=summary()))
    assert "by the built-in mutator . No LLM took part" in text
    assert "gemini" not in text and "Tokens" not in text


def test_a_finished_run_leads_with_the_fresh_score(tmp_path):
    found = two_steps(tmp_path, summary=summary(winner=estimate("winner", 2.8995)))
    assert "The winner 2.8995 ± 0.0010 standard error" in words(found)
    # Student's t for nine degrees of freedom.
    assert found.winner.score.margin == pytest.approx(0.002262, abs=1e-6)
    assert set(verdicts(found).values()) == {"good"}


@pytest.mark.parametrize(
    ("changes", "title", "verdict"),
    [
        ({"winner": estimate("winner", 2.85)}, "It scores less on fresh seeds", "caution"),
        ({"winner": estimate("winner", 2.802)}, "No clear lead over the field's best", "caution"),
        ({"winner": estimate("winner", 2.7)}, "It is behind the field's best", "caution"),
        ({"winner": {"name": "winner", "error": "x"}}, "It failed on fresh seeds", "caution"),
        ({"winner": None, "fresh_seeds": 0}, "Not scored on fresh seeds", "open"),
        ({"baselines": []}, "It beats the best initial program", "good"),
    ],
)
def test_the_verdict_follows_the_fresh_scores(tmp_path, changes, title, verdict):
    found = two_steps(tmp_path, summary=summary(**changes))
    assert verdicts(found)[title] == verdict
    assert title in words(found)


@pytest.mark.parametrize("stored", [None, summary(step=1, code="old", winner=estimate("", 7.5))])
def test_without_a_current_summary_nothing_is_claimed(tmp_path, stored):
    found = two_steps(tmp_path, summary=stored)
    assert verdicts(found) == {"It has no fresh score yet": "caution"}
    assert found.winner.code == WINNER
    assert "Best so far, at step 2 2.9000" in words(found)
    assert "not on fresh seeds" in words(found)


def test_a_replay_that_disagrees_is_the_first_thing_said(tmp_path):
    replay = {"seed": 1, "usual": 2.9, "plain": 1.5}
    found = two_steps(tmp_path, summary=summary(replay=replay, search_score=1.5))
    assert next(cards(found)).text.endswith("1.5000, not 2.9000. The plain score stands.")
    assert "The plain replay disagrees" in words(found) and found.winner.search_score.mean == 1.5


def test_unseen_scores_stand_beside_the_initial_programs_and_the_library_s(tmp_path):
    unseen = summary(winner=estimate("winner", 2.51), baselines=[estimate("Stranger", 2.77)])
    found = two_steps(tmp_path, result=GAME, summary=summary(exams={"unseen": unseen}))
    assert "Stranger library's best 2.7700 seed1 initial 2.6000 Winner 2.5100" in words(found)
    assert verdicts(found)["It is behind the library's best against unseen opponents"] == "caution"


def test_a_lead_on_the_same_opponents_is_paired(tmp_path):
    def exam(name, scores):
        return FreshScore.of(name, scores).model_dump()

    unseen = {"winner": exam("winner", [1.1, 3.11, 5.1]), "baselines": [exam("Best", [1, 3, 5])]}
    found = two_steps(tmp_path, summary=summary(exams={"unseen": unseen}))
    assert verdicts(found)["It beats the library's best against unseen opponents"] == "good"


def test_validate_s_verdicts_are_cards(tmp_path):
    checks = [{"passed": False, "title": it, "text": ""} for it in ("Exploited", "Fragile")]
    found = verdicts(two_steps(tmp_path, result=GAME, validation=validation() | {"checks": checks}))
    assert found["Fragile"] == found["Exploited"] == "caution" and "It may be fragile" not in found


def test_opponents_that_another_dilemma_leaves_out_are_named(tmp_path):
    text = words(two_steps(tmp_path, {"game": {"payoffs": "stag-hunt"}}, GAME))
    assert re.search("left out: .*ZD-", text)


def test_a_lead_is_over_the_best_that_is_known_there(tmp_path):
    held_out = summary(baselines=[estimate("Champion", 2.9)], seeds=[estimate("seed1", 3.62)])
    found = two_steps(tmp_path, result=GAME, summary=summary(exams={"held_out": held_out}))
    assert "best initial program against held-out opponents 0.7200 behind seed1" in words(found)


@pytest.mark.parametrize(
    ("game", "said"),
    [
        ({"prob_end": 0.01, "turns": 200}, "a 1% chance to end each turn, a cut at 200 turns,"),
        ({"prob_end": 0.0005, "turns": None}, "a 0.05% chance to end each turn, no cut,"),
        ({"hide_length": True}, "200 turns, which players are not told"),
        ({"payoffs": {"temptation": 4}}, "a Prisoner's Dilemma with R=3 S=0 T=4 P=1"),
        ({"payoffs": "stag-hunt"}, "so they are left out: "),
    ],
)
def test_the_rules_are_stated_whole(tmp_path, game, said):
    assert said in words(two_steps(tmp_path, {"game": game}, GAME))


def test_the_sandbox_s_notices_are_kept(tmp_path):
    assert "No limit on memory." in words(two_steps(tmp_path, sandbox_gaps=["No limit on memory."]))


def test_the_front_marks_the_winner_and_gives_it_the_headline_s_score(tmp_path):
    with writing(tmp_path) as run:
        run.step("seed", "seed1", code="a = 1\n", scores={0: 1, 1: 2}, lines=1)
        best = run.step("builtin", code="a = 1\nb = 2\n", parent=1, scores={0: 2, 1: 3}, lines=2)
        run.step("builtin", code="a = 1\nb = 2\nc = 3\n", parent=1, scores={1: 3.5}, lines=3)
        run.finish(best)
    found = gather_run(tmp_path)
    assert [(each.score, each.code == found.winner.code) for each in found.winner.front] == (
        [(1.5, False), (2.5, True), (3.5, False)]
    )
    assert found.winner.score.mean == found.winner.lineage.ancestors[-1].score == 2.5
    assert "2 ★ Best so far" in words(found) and "does not make the winner" in words(found)


def test_each_reply_stands_under_its_author(tmp_path):
    with writing(tmp_path) as run:
        run.step("seed", "seed1", scores={0: 1})
        for author, idea, score in (("Ann", "Be firm.", 2), ("Cy", "Be rash.", 0.5)):
            step = run.step("external", author, parent=1, scores={0: score}, idea=idea)
            run.call(step, author, text=f"{author} says so", served_by="")
        run.step("external", "Ann", parent=2, error_kind="exception", error="second")
        run.call(4, "Ann", served_by="")
        run.call(4, "Bob", served_by="", attempt=1, repairs="syntax: first")
        run.finish(2)
    found = gather_run(tmp_path)
    blamed = [(each.maker.detail, each.outcome) for each in found.failures.listed]
    assert blamed == [("Bob", "exception: second"), ("Ann", "syntax: first")]
    assert {it.maker.detail: it.failed for it in found.accounts} == {"Ann": 1, "Bob": 1, "Cy": 0}
    [other] = found.other_replies
    assert (other.maker.detail, other.outcome) == ("Cy", "\N{MINUS SIGN}0.5000 Be rash.")
    assert "The idea: Be firm." in words(found) and "Cy says so" in words(found)


def test_a_statistic_is_credited_to_the_reply_that_wrote_it(tmp_path):
    def reply(model, *names, parent=1):
        note = Note(defined=names, worths=dict.fromkeys(names, 0.02)).model_dump_json()
        return run.step("llm", model, parent=parent, scores={0: 2}, note=note, idea="Count.")

    code = "def f():\n    # unused\n    self.own += 1\n    borrowed = 2\n"
    with writing(tmp_path) as run:
        run.step("seed", "seed1", scores={0: 1})
        parent = reply("ancestor", "own", "unused")
        reply("cousin", "own", "borrowed")
        best = run.step("builtin", code=code, parent=parent, scores={0: 3})
        reply("latecomer", "borrowed", parent=best)
        run.finish(best)
    credits = "own LLM ancestor 2 +0.0200 Count. borrowed LLM cousin 3 +0.0200 Count. What the"
    assert f"The idea {credits}" in words(gather_run(tmp_path))


def test_a_page_that_someone_edited_is_kept(tmp_path):
    two_steps(tmp_path)
    page = write_run_report(tmp_path)
    page.write_text(edited := write_run_report(tmp_path).read_text("utf-8") + "My remark", "utf-8")
    write_run_report(tmp_path)
    assert [each.read_text("utf-8") for each in tmp_path.glob("*.bak")] == [edited]


def test_held_out_opponents_are_named(tmp_path):
    closed = summary(exams={"held_out": summary()}, standing={"held_out": ["Adaptive", "Prober"]})
    assert "Adaptive Prober" in words(two_steps(tmp_path, result=GAME, summary=closed))


def test_a_gain_per_opponent_is_on_shared_seeds_and_random_ones_are_marked(tmp_path):
    def fresh(name, steady, random):
        return estimate(name, 2) | {"cases": {"Steady": steady, "Random": random}}

    winner, seeds = fresh("winner", [3, 3], [1, 2.2]), [fresh("seed1", [2, 2], [0.9, 1.9])]
    found = two_steps(tmp_path / "closed", summary=summary(winner=winner, seeds=seeds))
    assert "Random random 1.6000 +0.2000 ± 0.100 Steady 3.0000 +1.0000" in words(found)
    with writing(tmp_path / "open") as run:
        run.step("seed", "seed1", scores={0: 1}, result=played({"Random": "TT"}))
        run.finish(run.step("builtin", parent=1, scores={1: 2}, result=played({"Random": "SS"})))
    assert gather_run(tmp_path / "open").winner.cases.rows[0].gain is None


def test_a_rank_is_shown_only_for_the_code_that_earned_it(tmp_path):
    current = two_steps(tmp_path / "a", result=GAME, validation=validation(noisy_rank=15))
    assert "Rank 1 of 20" in words(current)
    assert verdicts(current)["It falls back under other conditions"] == "caution"
    stale = two_steps(tmp_path / "b", result=GAME, validation=validation(code="other"))
    assert "Rank 1" not in words(stale)
    assert verdicts(stale)["Not validated"] == "open"


def test_the_closing_s_ranks_in_populations_give_way_to_validate_s(tmp_path):
    def populations(rank):
        rival = {"name": "Grudger", "score": 0.5}
        placed = {"name": "", "rank": rank, "score": 0.25, "rival": rival}
        return {"populations": {"size": 10, "invader": placed, "resister": placed | {"rank": 9}}}

    closed = summary(standing=populations(2) | {"players": 20})
    found = two_steps(tmp_path / "a", result=GAME, summary=closed)
    assert "As invader 2 of 20 0.2500 0.5000 Grudger As resister 9 of 20" in words(found)
    validated = validation() | populations(3)
    found = two_steps(tmp_path / "b", result=GAME, summary=closed, validation=validated)
    assert verdicts(found)["Rank 3 as invader, 9 as resister"] == "caution"


def test_validate_gives_an_old_run_s_page_its_unseen_score_and_its_self_play(tmp_path):
    assert "It may be fitted" in words(two_steps(tmp_path / "a", result=GAME, summary=summary()))
    known = {"name": "GTFT", "score": 2.86}
    unseen = {
        "measure": "",
        "opponents": 9,
        "sample": generated.VERSION,
        "score": 2.5,
        "initial_programs": [],
    }
    validated = validation() | {
        "unseen": unseen | {"library_best": known},
        "against_itself": [{"noise": 0.05, "score": 1.67, "others": [known]}],
    }
    text = words(two_steps(tmp_path / "b", result=GAME, summary=summary(), validation=validated))
    assert "GTFT library's best 2.8600 Winner 2.5000" in text and "It may be fitted" not in text
    assert "with 5% noise 1.67 GTFT 2.86" in text and "falls out with itself under noise" in text


def test_a_winner_that_fails_in_a_condition_does_not_hold_up(tmp_path):
    failed = validation(failures={"unknown length": "exception: OverflowError"})
    found = verdicts(two_steps(tmp_path, result=GAME, validation=failed))
    assert found["It fails with unknown length"] == "caution"
    assert "It holds up under other conditions" not in found


@pytest.mark.slow
def test_the_winner_is_profiled_if_the_task_is_a_game(tmp_path):
    found = two_steps(tmp_path / "game", {"search": {"hall_of_fame": 2}, **SMALL}, GAME, patience=1)
    traits = found.winner.game.conduct.traits
    assert [traits[each].value for each in ("niceness", "retaliation", "forgiveness")] == [1] * 3
    assert "The rating is relative" in words(found)
    assert found.winner.game.conduct.readings["Defector"].lines == (2, 2, 2, 2)
    other = words(two_steps(tmp_path / "other"))
    assert "Behaviour profile" not in other and "validate" not in other


@pytest.mark.slow
def test_the_profile_is_sandboxed_whatever_the_run_says(tmp_path):
    code = f"open({str(tmp_path / 'written')!r}, 'w')\n{TIT_FOR_TAT}"
    found = two_steps(tmp_path / "run", {"sandbox": {"enabled": False}}, GAME, code, 1)
    assert not (tmp_path / "written").exists()
    assert "The profile could not be played" in words(found) and "The sandbox was off" in words(
        found
    )


@pytest.mark.parametrize("scores", [(0, 0), (-3, -3 + 1e-15), (1e-300, 2e-300), (-8e307, 8e307)])
def test_any_finite_scores_can_be_drawn(tmp_path, scores):
    with writing(tmp_path) as run:
        run.step("seed", "seed1", scores={0: scores[0]})
        run.finish(run.step("builtin", "constant", parent=1, scores={0: scores[1]}), 1)
    page = run_page(gather_run(tmp_path))
    assert "Best score by island" in page
    assert not re.search(r'[" MHV-](nan|inf)[%" MHV]', page)


def test_a_run_without_a_score_has_a_page(tmp_path):
    with writing(tmp_path) as run:
        run.finish()
    assert "No program has a score yet" in words(gather_run(tmp_path))


def test_a_step_committed_meanwhile_is_left_out_whole(tmp_path, monkeypatch):
    before, line_to = two_steps(tmp_path), ancestry.Ancestry.line_to

    def commit_meanwhile(*arguments):
        monkeypatch.undo()
        with store.locked(tmp_path) as database:
            run = Writer(database)
            run.steps = 2
            run.step("builtin", "constant", parent=2, error_kind="syntax", error="oops")
            run.finish(2)
        return line_to(*arguments)

    monkeypatch.setattr(ancestry.Ancestry, "line_to", commit_meanwhile)
    assert replace(gather_run(tmp_path), written=before.written) == before
    assert gather_run(tmp_path).failures.steps == 1


def test_a_very_long_lineage_keeps_its_ends_and_its_largest_gains(tmp_path, monkeypatch):
    monkeypatch.setattr(ancestry, "MAX_ANCESTORS", 3)
    with writing(tmp_path) as run:
        run.step("seed", "seed1", scores={0: 0})
        for score in (1, 9, 10, 11):
            run.step("builtin", "constant", parent=run.steps, scores={0: score})
        run.finish(5)
    found = gather_run(tmp_path)
    assert [each.step for each in found.winner.lineage.ancestors] == [1, 3, 5]
    assert "Of 4 changes, the 2 smallest are left out" in words(found)


@pytest.mark.slow
def test_prompts_that_will_not_compress_still_fit_in_the_page(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "PAGE_BYTES", 1_900_000)
    page = run_page(gather_run(long_run(tmp_path, 50, 50, noise=True)))
    assert len(page.encode()) < 2_000_000
    assert "may have lost their middle" in page


@pytest.mark.slow
def test_a_model_s_run_from_end_to_end(tmp_path):
    run = tmp_path / "run"
    with Endpoint(guesser) as endpoint:
        config = guessing(tmp_path, endpoint, max_iterations=30, llm={"api_key": "sk-not-shown"})
        cli("evolve", "-c", config, "-o", run)
    assert cli("report", run).out == f"{run / 'report.html'}\n"
    found, page = gather_run(run), html.unescape((run / "report.html").read_text("utf-8"))
    assert found.failures.kinds == status(run)["failures"]
    [bill] = found.bills
    assert bill.prompt_tokens + bill.completion_tokens == status(run)["tokens"]
    steps = [each.step for each in found.winner.lineage.ancestors]
    parents = {row["id"]: row["parent"] for row in export(run)}
    assert len(steps) > 1 and [parents[step] for step in steps] == [None, *steps[:-1]]
    behind = [call for call in calls(run) if call["step"] in steps]
    assert behind and all(call["prompt"] in page and call["text"] in page for call in behind)
    assert "sk-not-shown" not in page and str(tmp_path) not in page


@pytest.mark.slow
def test_the_command_does_not_import_axelrod(tmp_path):
    two_steps(tmp_path, SMALL, GAME, layout_of(TIT_FOR_TAT, ".py").code(RuleList()))
    command = [sys.executable, "-X", "importtime", "-m", "openevolve_lite", "report", tmp_path]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert re.search(r"\| +jinja2\n", imports) and not re.search(r"\| +axelrod\n", imports)


@pytest.mark.slow
def test_a_run_keeps_its_explanation_for_its_page(tmp_path):
    code = TIT_FOR_TAT.replace(
        "    return", "    if len(opp) >= 3:\n        return False\n    return"
    )
    assert verdicts(two_steps(tmp_path, SMALL, GAME, code))["It may be fragile"] == "open"
    (tmp_path / "best_program.py").write_text(code)
    cli("explain", tmp_path)
    found = gather_run(tmp_path)
    assert verdicts(found)["It is hard to exploit"] == "good" and "It may be" not in words(found)
    assert "return False return not opp or opp[-1] +0.2500" in words(found)
    assert "The best response takes 3.000 and leaves" in words(found)


def test_wrong_arguments_are_named_and_lose_nothing(tmp_path):
    assert "There is no" in cli("report", tmp_path / "missing", expect=2).err
    assert "is not a run" in cli("report", tmp_path, expect=2).err
    two_steps(tmp_path)
    assert ".html" in cli("report", tmp_path, "-o", tmp_path / "run.sqlite", expect=2).err
    cli("report", tmp_path / "run.sqlite", "-o", tmp_path / "new" / "page.HTML")
    assert (tmp_path / "new" / "page.HTML").exists()
