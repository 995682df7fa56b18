import os
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.http.servers import Service, fill

KEY = "console-test-key-0123456789"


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
def service(browser, tmp_path_factory, shop, shop_items, trained):
    store = tmp_path_factory.mktemp("console") / "shop.db"
    fill(store, shop, trained, items=shop_items)
    with Service(store, api_key=KEY) as service:
        yield service


@pytest.fixture
def page(browser):
    """Fails its test on a script error, a breach of the CSP or a request to another host."""
    page, faults = (
        browser.new_page(viewport={"width": 1100, "height": 700}, reduced_motion="reduce"),
        [],
    )
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def visit(page, service):
    def open_console(**selection):
        page.add_init_script(f"sessionStorage.setItem('rgnn-api-key', '{KEY}')")
        page.goto(f"{service.url}/#{urlencode(selection)}")
        expect(page.locator("#workspace")).to_be_visible()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)

    return open_console
