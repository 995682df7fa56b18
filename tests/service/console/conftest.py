import os
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from rgnn.item import ItemUpdate
from rgnn_service.recommender import Recommender
from tests.service.http.servers import Service

KEY = "console-test-key-0123456789"
READ_KEY = "console-read-key-0123456789"


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("chromium is not on PATH; on Debian: apt-get install chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def service(browser, tmp_path_factory, published_once, shop_items):
    """Tests share it, so each puts back what it changes, or keeps to ids of its own."""
    store = shutil.copy(published_once, tmp_path_factory.mktemp("console"))
    with Recommender(store) as recommender:
        recommender.update_items([ItemUpdate(item.item, item.given()) for item in shop_items])
    with Service(store, api_key=KEY, read_key=READ_KEY) as service:
        yield service


@pytest.fixture(scope="package")
def titles(shop_items):
    return {item.item: item.title for item in shop_items}


@pytest.fixture
def page(browser):
    """Fails its test on a script error, a breach of the CSP or a request to another host."""
    viewport, faults = {"width": 1100, "height": 700}, []
    # West of Greenwich, a day that was read as local time would show as the day before.
    page = browser.new_page(viewport=viewport, reduced_motion="reduce", timezone_id="US/Pacific")
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    page.unroute_all(behavior="ignoreErrors")
    page.close()
    assert faults == []


@pytest.fixture
def visit(page, service):
    def open_console(key=KEY, **address):
        page.add_init_script(f"sessionStorage.setItem('rgnn-api-key', '{key}')")
        page.goto(f"{service.url}/#{urlencode(address)}")
        settled(page)

    return open_console


@pytest.fixture
def answer(service):
    return lambda path, **query: service.api.get(path, params=query).raise_for_status().json()


def settled(page):
    expect(page.locator("#views")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(page.locator(".empty .problem")).to_have_count(0)


def hold(page, pattern):
    """Keeps these requests waiting, and gives a function that lets them all go on."""
    held, released = [], []
    page.route(pattern, lambda route: route.continue_() if released else held.append(route))

    def release():
        released.append(True)
        for route in held:
            route.continue_()

    return release


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    widths = "[document.documentElement, ...document.querySelectorAll('dialog[open]')]"
    return page.evaluate(f"{widths}.every(own => own.scrollWidth <= 360)")
