"""The one way in which served pages stay current, on a small page of the tests' own."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import browsers
import pytest
from selenium.webdriver.support.wait import WebDriverWait

from openevolve_lite.report.render import live_script

pytestmark = browsers.MARKS


def page(rows, version, going=True):
    source = 'data-source="/" data-seconds="0.03"' if going else ""
    items = "".join(
        f'<details id="{row}"><summary>{row}</summary><p>{row} {version}</p></details>'
        for row in rows
    )
    return f"""<!doctype html><link rel="icon" href="data:,"><div id="live" {source}>
        <p id="version">{version}</p><p id="still">Some words</p>
        <div id="box" style="height: 30px; overflow: auto">{items}</div>
        <form id="begun"><input type="hidden" name="seen" value="{version}">
        <input id="typed"></form>
        <form><input id="untouched" value="{version}">
        <textarea id="long">{version}</textarea></form>
        </div><script>{live_script()}</script>"""


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked += 1
        if self.server.answer is None:
            return
        status, text = self.server.answer
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site(browser):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked, server.answer = 0, (200, page("abcd", 1))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        browser.get(f"http://127.0.0.1:{server.server_port}/")
        yield server
        browser.get("about:blank")
        browser.get_log("browser")
        server.shutdown()


def wait_for(browser, selector, words):
    text = f"return document.querySelector('{selector}').textContent"
    WebDriverWait(browser, 30, 0.02).until(lambda _: words(browser.execute_script(text)))


def test_an_update_keeps_what_the_reader_did(browser, site):
    browser.find_element("id", "typed").send_keys("half a wo")
    browser.execute_script("c.open = true; box.scrollTop = 20")
    site.answer = 200, page("edcb", 2)
    wait_for(browser, "#version", "2".__eq__)
    assert browser.execute_script(
        """return [[...box.children].map((row) => row.id + +row.open).join(" "),
        c.lastChild.innerText, box.scrollTop > 0, document.activeElement.id, typed.value,
        begun.seen.value, untouched.value, long.value]"""
    ) == ["e0 d0 c1 b0", "c 2", True, "typed", "half a wo", "1", "2", "2"]
    browser.execute_script("getSelection().selectAllChildren(still); e.open = true")
    site.answer = 200, page("bce", 3)
    wait_for(browser, "#version", "3".__eq__)
    assert browser.execute_script("return [`${getSelection()}`, e.open]") == ["Some words", True]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(None, "does not answer"), ((502, ""), "has a problem"), ((200, "Sign in"), "reload it")],
)
def test_a_pause_is_said_and_taken_back(browser, site, answer, reason):
    site.answer = answer
    wait_for(browser, "#paused", lambda text: "Updates have paused" in text and reason in text)
    site.answer = 200, page("abcd", 1)
    wait_for(browser, "#paused", "".__eq__)


def test_updates_end_with_the_last_page(browser, site):
    site.answer = 200, page("a", 2, going=False)
    wait_for(browser, "#version", "2".__eq__)
    asked = site.asked
    browser.execute_async_script("setTimeout(arguments[0], 200)")
    assert site.asked == asked
