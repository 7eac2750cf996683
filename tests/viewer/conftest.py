import json

import pytest

from support.browser import Browser, find_chromium
from support.viewing import Server, Timeline, training_run


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    if not find_chromium():
        pytest.skip("needs chromium")
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    chromium.emulate()
    yield chromium
    assert not chromium.errors()


@pytest.fixture
def timeline(browser):
    return Timeline(browser)


@pytest.fixture
def serve(build, tmp_path):
    """serve(*arguments) starts rtl view, which must end cleanly after the test."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(build, tmp_path, *arguments, **options))
        return servers[-1]
    yield start
    for server in servers:
        server.stop()


@pytest.fixture(params=["file", "served"])
def page_of(request, rtl, serve, tmp_path):
    """page_of(trace) gives the URL of its page, as one file and then from rtl view."""
    def make(trace):
        if request.param == "served":
            return serve(trace).url
        rtl("report", trace, "-o", "page.html")
        return (tmp_path / "page.html").as_uri()
    return make


@pytest.fixture
def trace(tmp_path):
    return training_run().save(tmp_path / "<b>.json")


@pytest.fixture
def sheets_of(rtl):
    return lambda *arguments: json.loads(rtl(*arguments, "--json").out)["sheets"]
