import re

from playwright.sync_api import expect

from rgnn.scale import Scale
from rgnn_training.train import train
from tests.service.console.conftest import KEY
from tests.service.http.servers import Service, fill


def test_it_asks_for_the_key_and_then_opens_on_an_example(page, service):
    page.goto(service.url)
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert").filter(has_text="refused")).to_be_visible()
    page.keyboard.type(f"{KEY}\n")
    expect(page.locator("#predicted")).to_be_visible()
    expect(page.locator("#examples [aria-current=true]")).to_have_count(1)
    assert KEY not in page.url

    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_label("API key")).to_be_visible()


def test_every_card_shows_what_the_service_answers(page, service, visit, shop):
    pair = {"user": shop[0].user, "item": shop[1].item}
    visit(**pair)
    explanation = service.api.get("/explain", params=pair).json()
    graph = service.api.get("/graph", params={"item": pair["item"]}).json()
    picks = service.api.get("/recommend", params={"user": pair["user"], "k": 5}).json()["items"]

    expect(page.locator("#predicted")).to_have_text(f"{explanation['rating']:.2f}")
    expect(page.locator("#matches li > b")).to_have_text(
        [m["word"] for m in explanation["matches"][:8]]
    )
    for side in pair:
        words = [keyword["word"] for keyword in explanation[f"{side}_keywords"]]
        expect(page.locator(f"#{side}-words .keywords bdi")).to_have_text(words)
    newest = graph["recent"][0]["text"]
    marks = page.locator("#item-words .reviews .text").first.locator("mark")
    expect(marks).to_have_text([newest["text"][s["start"] : s["end"]] for s in newest["spans"]])
    expect(page.locator("#recommended a")).to_have_text([pick["title"] for pick in picks])
    prices = [f"{pick['price']:.2f}" for pick in picks]
    expect(page.locator("#recommended .price")).to_have_text(prices)
    expect(page.locator("#model")).to_contain_text(explanation["model"])
    said = service.api.get("/items", params={"item": pair["item"], "k": 2}).json()
    expect(page.locator("#opinions .summary")).to_have_text(said["summary"])
    expect(page.locator("#opinions .aspects li")).to_have_text(
        [
            f"{a['name']} {a['praise']['reviews']} for, {a['complaints']['reviews']} against"
            for a in said["aspects"]
        ]
    )
    expect(page.locator("#opinions .praise q").first).to_be_visible()
    for layer, name in enumerate(["All", "Layer 1", "Layer 2"]):
        page.locator("#graph").get_by_role("button", name=name).click()
        kept = [node["word"] for node in graph["nodes"] if node["layer"] >= layer]
        expect(page.locator("#graph .node")).to_have_text(kept)

    similar = page.locator("#similar a").first
    name = similar.get_attribute("title")
    similar.click()
    expect(page.locator("#item")).to_have_value(name)


def test_a_review_changes_the_prediction_graph_and_keywords(page, visit):
    visit(user="newcomer", item="new/kettle")
    expect(page.locator("#prediction")).to_contain_text("Cold start")
    expect(page.locator("#item-words")).to_contain_text("No reviews yet")
    before = page.locator("#predicted").inner_text()

    page.get_by_label("Rating", exact=True).fill("1")
    page.get_by_label("Review text").fill("The clamp broke. Not durable.")
    page.get_by_role("button", name="Post review").click()
    expect(page.locator("#outcome")).to_be_empty()  # a real shop's store needs consent
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Post review").click()

    expect(page.locator("#outcome")).to_contain_text(f"Stored. The prediction went from {before}")
    assert float(page.locator("#predicted").inner_text()) < float(before)
    expect(page.locator("#item-words .keywords .fresh", has_text="not durable")).to_be_visible()
    expect(page.locator("#graph .node.fresh").first).to_be_visible()

    page.get_by_role("button", name="Delete it").click()
    expect(page.locator("#predicted")).to_have_text(before)
    expect(page.locator("#graph")).to_contain_text("no words yet")


def test_ids_and_reviews_stay_text_and_fit_a_phone(page, service, visit):
    pair = {"user": "<b>ann</b> & co#1", "item": f"<img src=x alt=pot>/{'w' * 80}"}
    text = "🙂🙂 flimsy <svg/id=drawn> lid < 5 mm"
    service.api.post("/reviews", json={**pair, "rating": 1, "text": text}).raise_for_status()
    page.set_viewport_size({"width": 360, "height": 740})
    visit(**pair)

    expect(page.locator("#user")).to_have_value(pair["user"])
    expect(page.locator("#user-words .reviews a")).to_have_text(pair["item"])
    expect(page.locator("#item-words .reviews .text")).to_have_text(text)
    expect(page.locator("#item-words .reviews mark").first).to_have_text("flimsy")
    expect(page.locator("main img, #drawn")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    service.api.delete("/users", params={"user": pair["user"]}).raise_for_status()


def test_the_list_is_searched_and_kept_to_a_category(page, service, visit, shop):
    visit(user=shop[0].user, item="kettle-01")
    suggested = page.locator("#categories option").evaluate_all("all => all.map(o => o.value)")
    assert suggested == ["Breakfast", "Kettles"]
    asked = {"user": shop[0].user, "k": 5, "filter": {"category": "toasters"}}
    page.get_by_label("Category").fill("toasters")
    expect(page.locator("#recommended a")).to_have_text([re.compile("Toaster")] * 5)

    page.get_by_label("Search the shop").fill("quiet")
    found = service.api.post("/recommend", json=asked | {"query": "quiet"}).json()["items"]
    assert found != service.api.post("/recommend", json=asked).json()["items"]
    expect(page.locator("#recommended a")).to_have_text([pick["title"] for pick in found])
    page.get_by_label("Category").fill("boats")
    expect(page.locator("#recommended")).to_contain_text("Nothing matches")


def test_the_picker_finds_an_item_by_its_title_which_stays_text(page, service, visit):
    entry = {"title": "<img src=x> Samovar", "price": 1200, "image": "https://shop.invalid/a.png"}
    service.api.put("/items/urn-1", json=entry).raise_for_status()
    visit()
    page.locator("#item").fill("samovar")
    expect(page.locator("#item-options li")).to_have_text([f"{entry['title']}urn-1 · 1,200.00"])
    page.locator("#item-options li").click()
    expect(page.locator("#item")).to_have_value("urn-1")
    page.get_by_label("Search the shop").fill("samovar")
    expect(page.locator("#recommended a")).to_have_text([entry["title"]])
    expect(page.locator("main img")).to_have_count(0)
    service.api.delete("/items/urn-1").raise_for_status()


def test_a_shop_with_only_orders_opens_on_a_buyer(page, tmp_path, shop_items, shop_events):
    records = {"items": shop_items, "events": shop_events[:600]}
    store = fill(tmp_path / "young.db", [], train([], Scale(), **records), **records)
    with Service(store) as service:
        page.goto(service.url)
        expect(page.locator("#predicted")).to_have_text("4.00")
        expect(page.locator("#recommended a")).to_have_count(5)
        expect(page.locator("#model")).to_contain_text("damped biases")
        page.locator("#item").fill("coffeemaker-01")
        page.keyboard.press("Enter")
        expect(page.locator("#bought-with")).to_contain_text("Paper Filters")
        expect(page.locator(".panels .problem")).to_have_count(0)


def test_it_works_by_keyboard(page, service, visit, shop):
    visit(user=shop[0].user, item=shop[0].item)
    second = service.api.get("/search", params={"side": "item", "prefix": "toa"}).json()["ids"][1]
    page.locator("#user").focus()
    page.keyboard.press("Tab")
    page.keyboard.insert_text("toa")
    expect(page.get_by_role("option").first).to_contain_text("toa")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile(f"item={second}$"))
    expect(page.locator("[aria-busy=true]")).to_have_count(0)

    page.locator("#graph").get_by_role("button", name="Layer 2").focus()
    for key in ("Enter", "Tab", "ArrowRight"):
        page.keyboard.press(key)
    node = page.locator("#graph .node").nth(1)
    expect(node).to_be_focused()
    expect(page.locator("#graph .caption b")).to_have_text(node.text_content())


def test_a_card_shows_loading_and_then_an_error_that_can_be_retried(page, visit, shop):
    visit(user=shop[0].user)
    expect(page.locator("#prediction")).to_contain_text("Choose a user and an item")
    held = []
    page.route("**/explain?*", lambda route: held.append(route), times=1)
    page.locator("#item").fill(shop[0].item)
    page.keyboard.press("Enter")
    expect(page.locator("#similar a").first).to_be_visible()
    expect(page.locator("#prediction")).to_have_attribute("aria-busy", "true")

    held[0].fulfill(status=503, json={"error": {"message": "the store does not answer"}})
    expect(page.locator("#prediction")).to_contain_text("the store does not answer")
    page.locator("#prediction").get_by_role("button", name="Try again").click()
    expect(page.locator("#predicted")).to_be_visible()


def test_with_no_model_it_says_how_to_train_and_opens_once_there_is_one(
    page, tmp_path, shop, trained
):
    with Service(tmp_path / "empty.db") as service:
        page.goto(service.url)
        expect(page.locator("#untrained").get_by_text("rgnn train")).to_be_visible()
        fill(tmp_path / "empty.db", shop[:50], trained)
        expect(page.locator("#predicted")).to_be_visible()
