import re
from decimal import Decimal

from playwright.sync_api import expect

from tests.service.console.conftest import settled

USER = "shopper-017"


def test_every_card_shows_what_the_service_answers(page, visit, answer, titles):
    visit(user=USER)
    picks = answer("/recommend", user=USER, k=6)["items"]
    expect(page.locator("#recommended .reason")).to_have_text([p["reason"]["text"] for p in picks])
    expect(page.locator("#recommended .price")).to_have_text([f"{p['price']:.2f}" for p in picks])
    pair = {"user": USER, "item": picks[1]["item"]}
    explanation, graph = answer("/explain", **pair), answer("/graph", item=pair["item"])
    keywords = {side: [own["word"] for own in explanation[f"{side}_keywords"]] for side in pair}
    expect(page.locator("#user-words .keywords bdi")).to_have_text(keywords["user"])

    page.get_by_role("link", name=f"Why, for {picks[1]['title']}?").press("Enter")
    expect(page.locator("#predicted")).to_have_text(f"{picks[1]['rating']:.2f}")
    expect(page.locator("#why")).to_be_focused()
    expect(page.get_by_label("For the item")).to_have_value(titles[pair["item"]])
    matches = [match["word"] for match in explanation["matches"][:8]]
    expect(page.locator("#matches li > b")).to_have_text(matches)
    figures = page.locator("#prediction td.number").all_inner_texts()
    *parts, total = (Decimal(figure.replace("−", "-")) for figure in figures)
    assert sum(parts) == total
    newest = graph["recent"][0]["text"]
    marks = page.locator("#item-words .text").first.locator("mark")
    expect(marks).to_have_text([newest["text"][s["start"] : s["end"]] for s in newest["spans"]])
    for layer, name in enumerate(["All", "Layer 1", "Layer 2"]):
        page.locator("#graph").get_by_role("button", name=name).press("Enter")
        kept = [node["word"] for node in graph["nodes"] if node["layer"] >= layer]
        expect(page.locator("#graph .node")).to_have_text(kept)
    for key in ("Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#graph .caption b")).to_have_text(kept[1])

    page.get_by_label("Find a shopper").fill("")
    page.keyboard.press("Enter")
    expect(page.locator("#prediction")).to_contain_text("Choose a shopper")
    expect(page.locator("#item-words .keywords bdi")).to_have_text(keywords["item"])


def test_the_rounded_parts_of_every_pair_add_up_to_its_rounded_prediction(
    page, visit, answer, shop
):
    visit(view="item")
    found = [answer("/explain", user=USER, item=review.item, k=1) for review in shop[:12]]
    cases = [[list(own["parts"].values()), own["rating"]] for own in found]
    cases += [[[1.004] * 4, 4.016], [[3.005, -0.005, -0.005, 0], 2.995]]
    rounded = page.evaluate(
        """async (cases) => {
          const { roundedToSum } = await import("./console/parts/format.js");
          return cases.map(([parts, total]) => roundedToSum(parts, total));
        }""",
        cases,
    )
    for (parts, total), shown in zip(cases, rounded, strict=True):
        assert f"{sum(shown):.2f}" == f"{total:.2f}"
        assert all(abs(part - own) < 0.01 for part, own in zip(parts, shown, strict=True))


def test_the_list_is_searched_filtered_and_paged_by_its_address(page, service, visit):
    def shows(**asked):
        found = service.api.post("/recommend", json={"user": USER, "k": 6, **asked}).json()["items"]
        assert found
        expect(page.locator("#recommended li > a")).to_have_text([pick["title"] for pick in found])

    visit(user=USER)
    page.get_by_role("link", name="Why, for").first.click()
    page.get_by_role("link", name="Next").click()
    shows(offset=6)
    expect(page).to_have_url(re.compile("&item="))
    form, wanted = page.get_by_role("search"), {"category": "toasters", "price": {"max": 90}}
    form.get_by_label("Category").fill("toasters ")
    form.get_by_label("Price to").fill("90")
    shows(filter=wanted)
    form.get_by_label("Search").fill("quiet")
    expect(page).to_have_url(re.compile("query=quiet"))
    page.reload()
    shows(filter=wanted, query="quiet")
    form.get_by_label("Brand").fill("boats")
    expect(page.locator("#recommended")).to_contain_text("Nothing matches")
    settled(page)
