import contextlib
import json
import socket
import threading

import browsers
import pytest
import uvicorn
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait
from synthetic_runs import TIT_FOR_TAT, Writer, played, writing

from openevolve_lite.commands.experiments.compare import compare, save
from openevolve_lite.report.gather import conduct, write_arena_report, write_run_report
from openevolve_lite.report.render import shelf
from openevolve_lite.search import store
from openevolve_lite.server import live

pytestmark = browsers.MARKS

MARKUP = "\"'></pre></title></script><img src=x onerror=window.hit=1><!--{{7*7}}"
GAME = {"opponents": ["Defector", "Cooperator"], "turns": 4}
PROMPT = f"\nfirst\n{MARKUP}\n\ngröße 🙂\nfirst\n{'long' * 200}\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "<img src=x>"
    result = played({"Defector": "SPPP", "Naive": "TTTT", MARKUP: "RRRR"})
    result.artifacts |= {MARKUP: MARKUP, "short": "<img src=x>"}
    with writing(folder, game=GAME, database={"feature_dimensions": [MARKUP]}) as run:
        code = f"{TIT_FOR_TAT}# {MARKUP}\n"
        run.step("seed", MARKUP, code=TIT_FOR_TAT, scores={0: 1})
        run.step("llm", MARKUP, code=code, scores={0: 1.5}, parent=1)
        run.call(2, MARKUP, PROMPT, f"{MARKUP}\u202e\x1b", system=MARKUP, served_by=MARKUP * 2)
        run.step("llm", MARKUP, parent=2, error_kind=MARKUP, error=MARKUP)
        made = {"code": code, "scores": {0: 3}, "parent": 2, "mates": "[1]", "result": result}
        run.finish(run.step("external", MARKUP, **made))
    return folder


@pytest.fixture(scope="module")
def pages(run):
    matches = [{"a": MARKUP, "b": f"v{at}", "wins_a": at, "wins_b": 4} for at in range(12)]
    (run / "matches.json").write_text(json.dumps({"matches": matches}))
    return {"run": write_run_report(run), "arena": write_arena_report(run / "matches.json")}


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def texts(browser, selector):
    return [each.get_property("textContent") for each in find(browser, selector)]


def set_width(browser, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def open_everything(browser):
    browser.execute_script("for (const d of document.querySelectorAll('details')) d.open = true")
    waiting = "return [...document.querySelectorAll('pre')].every((pre) => pre.children[0])"
    WebDriverWait(browser, 30, 0.05).until(
        lambda _: browser.execute_script(waiting) and "Packed:" not in str(texts(browser, "pre"))
    )


@pytest.mark.parametrize("page", ["run", "arena"])
@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (360, "dark")])
def test_a_page_fits_and_its_text_stays_text(browser, pages, page, width, theme):
    set_width(browser, width)
    colours = [{"name": "prefers-color-scheme", "value": theme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": colours})
    browser.get(pages[page].as_uri())
    open_everything(browser)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    paper = find(browser, "body")[0].value_of_css_property("background-color")
    assert paper.startswith("rgba(20," if theme == "dark" else "rgba(252,")
    assert not find(browser, "img") and MARKUP[:40] in texts(browser, "main")[0]
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []


def test_the_policy_would_stop_a_script_that_got_in(browser, pages, tmp_path):
    page = pages["run"].read_text("utf-8").replace("<main>", "<main><script>window.hit=1</script>")
    (tmp_path / "page.html").write_text(page, "utf-8")
    browser.get((tmp_path / "page.html").as_uri())
    assert browser.execute_script("return window.hit") is None
    assert "Content Security Policy" in str(browser.get_log("browser"))


@pytest.mark.parametrize("room", [shelf.PLAIN_BYTES, 0])
def test_texts_arrive_whole_whether_plain_or_packed(browser, run, tmp_path, monkeypatch, room):
    monkeypatch.setattr(shelf, "PLAIN_BYTES", room)
    browser.get(write_run_report(run, tmp_path / "page.html").as_uri())
    assert bool(find(browser, "#shelf")) == (room == 0)
    open_everything(browser)
    assert texts(browser, "#step-2 .prose") == [MARKUP, PROMPT, f"{MARKUP}\\u202e\\x1b"]
    assert texts(browser, "#step-2 .added") == [f"+# {MARKUP}"]
    assert not find(browser, "img")


def test_the_keyboard_sorts_finds_and_opens(browser, pages):
    browser.get(pages["run"].as_uri())

    def opponents():
        return texts(browser, "#cases .matches > tbody > tr:not([hidden]) > th")

    assert opponents() == ["Defector", MARKUP, "Naive"]
    find(browser, "#cases th button")[1].send_keys(Keys.ENTER)
    assert opponents() == ["Naive", MARKUP, "Defector"]
    find(browser, "#find")[0].send_keys("DEF")
    assert opponents() == ["Defector"]
    for expected in (["4", "2", "1"], ["1", "2", "4"]):
        find(browser, "#by-gain")[0].send_keys(Keys.SPACE)
        assert texts(browser, ".step > summary > :first-child") == expected
    find(browser, "#step-2 > summary")[0].send_keys(Keys.ENTER)
    assert find(browser, "#step-2 .diff")[0].is_displayed()


def test_a_strip_marks_each_side_s_defections(browser, pages):
    browser.get(pages["run"].as_uri())
    ground, ours, theirs = (each.rect for each in find(browser, "#cases .strip > *")[:3])
    # Against Defector, the match is SPPP.
    assert ours["x"] - ground["x"] == pytest.approx(ground["width"] / 4, abs=1)
    assert theirs["width"] == pytest.approx(ground["width"], abs=1)
    assert ours["y"] < theirs["y"]


def test_a_match_reads_turn_by_turn_with_the_rule_behind_each_move(browser, tmp_path):
    code = "def strategy(my, opp):\n    if not opp:\n        return True\n    return opp[-1]\n"
    with writing(tmp_path, game=GAME) as run:
        result = played({"Defector": "SPPP"} | {f"Other {at}": "RrR'R" for at in range(40)})
        run.finish(run.step("seed", "seed1", code=code, scores={0: 1}, result=result))
    set_width(browser, 360)
    browser.get(write_run_report(tmp_path).as_uri())
    find(browser, "#cases .match > summary")[0].send_keys(Keys.ENTER)
    WebDriverWait(browser, 30, 0.05).until(lambda _: find(browser, ".turn-by-turn"))
    assert texts(browser, ".turn-by-turn td") == [
        *("1", "C", "D", "0 : 5", "line 3if not opp:\n    return True"),
        *("2\u20134", "D", "D", "3 : 8", "line 4return opp[-1]"),
    ]
    find(browser, "#cases .match > summary")[1].send_keys(Keys.ENTER)
    WebDriverWait(browser, 30, 0.05).until(lambda _: find(browser, ".turn-by-turn")[1:])
    moves = texts(browser, "#case-1 .turn-by-turn td:has(b)")
    assert moves == ["C", "C", "Cby noise", "C", "C", "Cby noise", "C", "C"]
    [box] = find(browser, "#cases .scroll")
    browser.execute_script("arguments[0].scrollTop = 500", box)
    assert box.get_property("scrollTop") == 500
    browser.execute_script("document.querySelectorAll('#cases th button')[1].click()")
    assert box.get_property("scrollTop") == 0


def test_a_served_page_keeps_the_reader_s_place_until_the_run_ends(browser, tmp_path, monkeypatch):
    def add(run, score):
        result = played({"Naive": "TTTT", "Defector": "SPPP", "Defiant": "R" * score + "P"})
        mutator, parent = "builtin" if run.steps else "seed", run.steps or None
        code = f"{TIT_FOR_TAT}# {score}\n"
        run.finish(run.step(mutator, code=code, scores={0: score}, parent=parent, result=result))

    def wait_for(words):
        WebDriverWait(browser, 30, 0.05).until(lambda _: words in texts(browser, "#stage")[0])

    monkeypatch.setattr(live, "REFRESH_SECONDS", 0.05)
    monkeypatch.setattr(conduct, "gather_conduct", lambda *_: None)
    with writing(tmp_path) as run:
        add(run, 1)
        add(run, 2)
    with served(live.live_site(tmp_path, ["127.0.0.1"])) as address:
        with store.locked(tmp_path) as database:
            set_width(browser, 1280)
            browser.get(address)
            find(browser, "#cases th button")[1].send_keys(Keys.ENTER)
            find(browser, "#step-2 > summary")[0].send_keys(Keys.ENTER)
            find(browser, "#find")[0].send_keys("def")
            (run := Writer(database)).steps, run.iterations = 2, 1
            add(run, 3)
            wait_for("going, at iteration 2")
            shown = texts(browser, "#case-table > tbody > tr:not([hidden]) > th")
            assert shown == ["Defiant", "Defector"] and texts(browser, "[open] .added") == ["+# 2"]
            assert browser.switch_to.active_element.get_property("value") == "def"
            assert browser.execute_script("return scrollY") > 0
            closed = {"step": 3, "program": 3, "code": "", "search_score": 3, "metrics": {}}
            database.set_facts(summary=closed)
        wait_for("has finished")
        assert not find(browser, "[data-source]") and browser.get_log("browser") == []


@contextlib.contextmanager
def served(site):
    server = uvicorn.Server(uvicorn.Config(site, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


def test_a_comparison_fits_a_phone_and_its_figures_can_be_saved(browser, run, tmp_path):
    save(compare([run]), tmp_path / "page.html")
    set_width(browser, 360)
    folder = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", folder)
    browser.get((tmp_path / "page.html").as_uri())
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    assert find(browser, ".plates .chart circle")
    find(browser, '[download="iterations.pdf"]')[0].send_keys(Keys.ENTER)
    WebDriverWait(browser, 30, 0.05).until(lambda _: (tmp_path / "iterations.pdf").exists())


def test_a_table_that_is_cut_off_says_so(browser, pages):
    for width, section, cut_off in ((1280, "cases", False), (360, "work", True)):
        set_width(browser, width)
        browser.get(pages["run"].as_uri())
        browser.execute_async_script("requestAnimationFrame(arguments[0])")
        assert bool(find(browser, f"#{section} [data-wide]")) == cut_off
