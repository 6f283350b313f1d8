"""A small contest from its start to its publication, as its organiser and an entrant see it."""

from contextlib import suppress

import browsers
import pytest
from arena_support import DEFECTOR, write
from hosting import Host, until
from selenium.common import WebDriverException
from selenium.webdriver import Keys

pytestmark = browsers.MARKS


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def shows(self, text):
        def look():
            with suppress(WebDriverException):  # The page may be on its way.
                return text in self.find("main").text

        try:
            until(look, 30)
        except AssertionError:
            pytest.fail(f"{text!r} is not in: {self.find('main').text}")

    def submit(self, form, **fields):
        """By keyboard alone."""
        for name, value in fields.items():
            field = self.find(f"{form} [name={name}]")
            if name != "file":
                field.clear()
            field.send_keys(str(value))
        self.find(f"{form} button").send_keys(Keys.ENTER)

    def follow(self, text):
        self.driver.get(self.driver.find_element("link text", text).get_attribute("href"))

    def links(self):
        return [each.text for each in self.driver.find_elements("css selector", "#links code")]

    def fits(self):
        return self.driver.execute_script(
            "return document.documentElement.scrollWidth <= document.documentElement.clientWidth"
        )


@pytest.fixture
def tab():
    with browsers.open_browser() as driver:
        phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
        yield Tab(driver)


def test_a_contest_on_a_phone(tab, tmp_path, whole_sandbox):
    with Host(tmp_path / "contest") as host:
        tab.driver.get(host.organise("link").out.strip())
        tab.shows("Check the names")
        assert tab.driver.current_url == f"{host.url}/organiser"
        tab.submit("[data-job=settings]", title="Club <b>", rounds=10, deadline="2999-01-01 18:00")
        tab.shows("The deadline will be 2999-01-01 18:00 JST (Asia/Tokyo)")
        tab.submit("#confirm")
        tab.shows("Open until 2999-01-01 18:00 JST. Each pair plays 10 games of 10 rounds")
        tab.submit("[data-job=house-file]", file=write(tmp_path, "Hawk.asm", DEFECTOR))
        tab.shows("Added Hawk.")
        tab.submit("[data-job=preview]", names="Ada,a@example.org\nBob,b@example.org")
        tab.shows("These 2 names will be public")
        tab.submit("[data-job=invite]")
        tab.shows("Made a link for Ada, Bob")
        links = tab.links()
        tab.driver.back()
        tab.shows("Check the names")
        tab.submit("[data-job=invite]")
        tab.shows("Made a link for Ada, Bob")
        tab.driver.refresh()
        assert tab.links() == links and len(links) == 2 and tab.fits()
        tab.submit("[action='/leave']")
        tab.shows("Standings")

        tab.driver.get(links[0])
        tab.shows("Upload as Ada")
        tab.submit("#upload", file=write(tmp_path, "a.py", "def strategy(a, b):\n    return yes"))
        tab.shows("line 2: return yes")
        tab.submit("#upload", file=write(tmp_path, "a.py", "def strategy(a, b):\n    return True"))
        tab.shows("Rank 2")
        assert tab.fits()
        tab.follow("Hawk")
        assert "C D 0 : 5" in tab.find("#turns").text and tab.fits()
        tab.shows("Ada lost game 1, 0 : 50")
        tab.driver.get(links[0])
        tab.shows("Upload as Ada")
        tab.driver.get(links[1])
        tab.shows("You are signed in as Ada")
        for name in ("Rules", "Head to head", "Standings"):
            tab.follow(name)
            assert tab.fits() and tab.find("h1").text == "Club <b>"

        # The page keeps up by itself, and leaves the keyboard where it was.
        tab.driver.execute_script("document.querySelector('.standings a').focus()")
        host.post("Cy")
        tab.shows("Cy")
        assert tab.driver.switch_to.active_element.text == "Hawk"

        tab.driver.get(host.organise("link").out.strip())
        tab.shows("Check the names")
        # An open row stays open while the desk keeps up.
        row = f"#entrant-{host.id_of('Cy')}"
        tab.find(f"{row} summary").send_keys(Keys.ENTER)
        host.token("Di")
        tab.shows("Di\nno entry")
        tab.submit(f"{row} [data-job=remove]")
        tab.shows("Are you sure?")
        tab.submit("#confirm")
        tab.shows("Removed the entry of Cy")
        tab.submit("[data-job=close]")
        tab.shows("Closed the contest")
        assert "return True" not in host.http.get("/entrants/2").text and tab.fits()
        tab.submit("[data-job=publish]")
        tab.shows("for good")
        tab.submit("#confirm")
        tab.shows("The code is published")
        published = host.http.get("/entrants/2").text
        assert "return True" in published and "return yes" not in published
        assert host.http.get("/uploads/2").status_code == 403
        assert host.http.get("/api/standings").json()["seed"] is not None
    until(lambda: "Updates have paused" in tab.find("body").text, 20)
    complaints = [each["message"] for each in tab.driver.get_log("browser")]
    assert [each for each in complaints if "ERR_CONNECTION" not in each] == []
