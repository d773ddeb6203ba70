"""The pages in Firefox. Playwright cannot drive a stock Firefox, so this speaks WebDriver BiDi."""

import json
import shutil
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

import aanspark


class Tab:
    def __init__(self, socket):
        self.socket, self.ids, self.errors = socket, count(1), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **parameters):
        number = next(self.ids)
        self.socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv(60))).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, address, width=1200):
        viewport = {"width": width, "height": 800}
        self.call("browsingContext.setViewport", context=self.context, viewport=viewport)
        for url in ("about:blank", address):
            self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def value(self, expression):
        """Return the value of a script's expression, after the page has been drawn twice more."""
        frame = "await new Promise(requestAnimationFrame);"
        script = f"(async () => {{ {frame * 2} return JSON.stringify({expression}) }})()"
        target = {"context": self.context}
        result = self.call("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert result["type"] == "success", result
        return json.loads(result["result"].get("value", "null"))


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    if program is None:
        pytest.skip("there is no firefox on the PATH")
    profile = tmp_path_factory.mktemp("profile")
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line for line in firefox.stderr if "BiDi listening" in line).split()[-1]
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield (opened := Tab(socket))
        finally:
            firefox.terminate()
    assert opened.errors == []


def test_a_shared_search_opens_and_a_phrase_unfolds(folder, tab):
    tab.open(f"{(folder / 'report.html').as_uri()}#explorer?search=naive")
    phrases = tab.value("[...document.querySelectorAll('tr.phrase button')].map(b => b.innerText)")
    assert phrases
    assert all("naïve" in phrase.lower() for phrase in phrases)
    assert abs(tab.value("document.getElementById('explorer').getBoundingClientRect().top")) < 40
    tab.value("document.querySelector('tr.phrase button').click()")
    assert "naïve" in tab.value("document.querySelector('.details mark').innerText").lower()


def test_every_page_fits_a_phone_and_its_wide_tables_say_so(folder, tab, tmp_path):
    aanspark.compare(folder, by="file", out=tmp_path / "comparison")
    aanspark.mirror(folder, out=tmp_path / "mirror")
    for result in (tmp_path / "mirror", folder, tmp_path / "comparison"):
        tab.open((result / "report.html").as_uri(), width=380)
        assert tab.value("document.documentElement.scrollWidth") <= 380
        assert "aanspark" in tab.value("document.querySelector('.methods').innerText")
    left = "document.querySelector('.scrolls tbody th').getBoundingClientRect().left"
    before = tab.value(left)
    assert tab.value("(document.querySelector('.scrolls').scrollLeft = 100)") == 100
    assert tab.value(left) == pytest.approx(before, abs=1)
