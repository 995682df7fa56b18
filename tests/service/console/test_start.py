import shlex

from playwright.sync_api import expect

from rgnn.scale import Scale
from rgnn_training.train import train
from tests.service.console.conftest import KEY, settled
from tests.service.http.servers import Service, fill


def test_it_asks_for_the_key_and_then_opens_on_the_overview(page, service):
    page.goto(service.url)
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert").filter(has_text="refused")).to_be_visible()
    page.keyboard.type(f"{KEY}\n")
    expect(page.locator("#views [aria-current=page]")).to_have_text("Overview")
    assert KEY not in page.url

    page.get_by_role("link", name="Items", exact=True).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    expect(page.locator("#popular li")).to_have_count(10)
    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_label("API key")).to_be_visible()


def test_it_recovers_from_an_outage_by_itself(page, service, titles):
    page.add_init_script(f"sessionStorage.setItem('rgnn-api-key', '{KEY}')")
    page.route("**/status?*", lambda route: route.abort(), times=1)
    down = {"error": {"message": "the store does not answer"}}
    page.route("**/similar?*", lambda route: route.fulfill(status=503, json=down), times=1)
    page.route("**/bought-with?*", lambda route: route.fulfill(status=500, body="Oops"), times=1)
    page.route("**/rank", lambda route: route.abort(), times=1)
    page.goto(f"{service.url}/#item=kettle-01")
    expect(page.locator("#failed")).to_contain_text("does not answer")
    expect(page.locator("#similar")).to_contain_text("the store does not answer")
    expect(page.locator("#similar li")).to_have_count(5)
    expect(page.get_by_role("heading", level=1)).to_have_text(titles["kettle-01"])
    expect(page.get_by_label("Find an item")).to_have_value(titles["kettle-01"])
    page.locator("#bought-with").get_by_role("button", name="Try again").click()
    settled(page)


def test_an_empty_store_names_the_command_that_fills_it_and_opens_on_orders_alone(
    page, tmp_path, shop_items, shop_events
):
    store, records = tmp_path / "young shop.db", {"items": shop_items, "events": shop_events[:600]}
    with Service(store) as service:
        page.goto(service.url)
        command = shlex.split(page.locator("#untrained code").inner_text())
        assert command == ["rgnn", "train", "--store", str(store), "reviews.csv"]

        fill(store, [], train([], Scale(), **records), **records)
        expect(page.locator("#health")).to_contain_text("cautious averages")
        settled(page)
        page.get_by_role("link", name="Shoppers").click()
        page.locator("#examples a").first.click()
        expect(page.locator("#predicted")).to_have_text("4.00")
        settled(page)
        page.get_by_role("link", name="Items", exact=True).click()
        page.get_by_label("Find an item").fill("coffeemaker-01")
        page.keyboard.press("Enter")
        expect(page.locator("#bought-with")).to_contain_text("Paper Filters")
        settled(page)


def test_the_api_page_reads_at_a_click_but_asks_before_it_writes(page, service, answer):
    page.goto(f"{service.url}/docs")
    page.get_by_role("button", name="Authorize").click()
    page.get_by_role("textbox").fill(KEY)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()

    def execute(operation):
        block = page.locator(f"[id$=-{operation}]")
        block.locator(".opblock-summary-path").click()
        block.get_by_role("button", name="Execute").click()
        return block.locator(".live-responses-table")

    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    expect(execute("predict")).to_contain_text("user_reviews")
    assert not questions
    expect(execute("add_review")).to_contain_text("Nothing was sent")
    assert questions == ["POST /reviews changes the real data of this shop. Send it?"]
    assert answer("/users", user="ann")["reviews"] == []
