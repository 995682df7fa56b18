import re

from playwright.sync_api import expect

from tests.service.console.conftest import READ_KEY, fits_a_phone, settled

ITEM = "kettle-03"


def test_it_shows_what_a_product_page_would(page, visit, answer, titles):
    visit(item=ITEM)
    said = answer("/items", item=ITEM)
    expect(page.get_by_role("heading", level=1)).to_have_text(titles[ITEM])
    expect(page.locator(".summary")).to_have_text(said["summary"])
    expect(page.locator("#aspects h3")).to_have_text([own["name"] for own in said["aspects"]])
    for name in "similar", "bought-with":
        picks = answer(f"/{name}", item=ITEM, k=5)["items"]
        expect(page.locator(f"#{name} a")).to_have_text([pick["title"] for pick in picks])
    # No shopper is chosen here, so no rating may pass for one's prediction.
    expect(page.locator("#similar")).not_to_contain_text("★")
    expect(page.locator("#lately .chart").first).to_be_visible()
    assert fits_a_phone(page)


def test_an_aspect_and_a_keyword_open_all_the_reviews_that_they_count(page, visit, answer):
    visit(item=ITEM)
    said, rows = answer("/items", item=ITEM), page.locator("#reviews .review-list li")
    aspect = max(said["aspects"], key=lambda own: own["praise"]["reviews"])
    count = aspect["praise"]["reviews"]
    assert 10 < count <= 30
    opener = page.get_by_role("link", name=f"{count} for {aspect['name']}")
    opener.press("Enter")
    for shown in range(10, count, 10):
        expect(rows).to_have_count(shown)
        page.get_by_role("button", name="More reviews").press("Enter")
        expect(rows.nth(shown)).to_be_focused()
    expect(rows.filter(has=page.locator("mark.praise"))).to_have_count(count)
    assert fits_a_phone(page)
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()

    [keyword, *_] = said["keywords"]
    page.locator("#keywords a").first.click()
    page.reload()
    expect(page.locator("#reviews .total")).to_have_text(f"{keyword['reviews']} reviews")
    expect(page.locator("#reviews mark").first).to_have_text(re.compile(keyword["word"], re.I))


def test_a_quote_is_blocked_and_allowed_again(page, service, visit, answer):
    texts = ["The design is ugly.", "The design is ugly.", "What a great price."]
    reviews = [
        {"user": f"q{n}", "item": "quoted", "rating": 3, "text": t} for n, t in enumerate(texts)
    ]
    service.api.post("/reviews/batch", json={"reviews": reviews}).raise_for_status()
    visit(item="quoted")
    page.get_by_role("button", name=f"Block the quote: {texts[2]}").press("Enter")
    expect(page.locator("#aspects .quotes")).not_to_contain_text([texts[2]])
    assert answer("/blocks")["reviews"] == [{"user": "q2", "item": "quoted"}]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#aspects q", has_text=texts[2])).to_be_visible()

    page.get_by_role("button", name=f"Block the quote: {texts[0]}").click()
    expect(page.get_by_role("button", name="Block quoting")).to_have_count(2)
    assert answer("/blocks")["reviews"] == []
    service.api.delete("/items/quoted").raise_for_status()


def test_a_quote_from_a_withheld_sentence_is_blocked_as_directly(page, service, visit, answer):
    text = "The design is ugly, but the price that Mr Kowalczyk gave me was really great."
    review = {"user": "q", "item": "clause", "rating": 3, "text": text}
    service.api.post("/reviews", json=review).raise_for_status()
    visit(item="clause")
    page.get_by_role("button", name="Block the quote: The design is ugly").click()
    expect(page.locator("#quote-outcome")).to_contain_text("Shoppers no longer see")
    assert answer("/blocks")["reviews"] == [{"user": "q", "item": "clause"}]
    service.api.delete("/items/clause").raise_for_status()


def test_a_hidden_review_can_be_found_later_and_shown_again(page, visit, answer):
    visit(item=ITEM, reviews="shown")
    total, first = answer("/items", item=ITEM)["reviews"], page.locator("#reviews li").first
    text = first.locator(".text").inner_text()
    first.get_by_role("button", name="Hide").press("Enter")
    expect(first.get_by_role("button", name="Show again")).to_be_focused()
    expect(page.locator("#summary")).to_contain_text(f"from {total - 1} reviews")

    page.get_by_role("link", name="Hidden").click()
    expect(page.locator("#reviews .text")).to_have_text([text])
    page.get_by_role("button", name="Show again").click()
    expect(page.locator("#summary")).to_contain_text(f"from {total} reviews")


def test_a_key_that_only_reads_sees_no_author_and_nothing_that_writes(page, visit):
    visit(READ_KEY, item=ITEM, reviews="hidden")
    expect(page.locator("#reviews li")).to_have_count(10)
    expect(page.locator("#reviews")).not_to_contain_text("shopper-")
    expect(
        page.get_by_role("button", name=re.compile("Block|Hide"), include_hidden=True)
    ).to_have_count(0)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Shoppers").click()
    settled(page)
    expect(page.locator("#writing")).to_be_hidden()


def test_ids_titles_and_reviews_stay_text_in_every_view(page, service, visit):
    pair = {"user": "<b>ann</b> & co#1", "item": f"<img src=x alt=pot>/{'w' * 80}"}
    title, text = f"<img src=x> {'S' * 80}", "🙂🙂 flimsy <svg/id=drawn> lid < 5 mm"
    entry = {"item": pair["item"], "title": title, "image": "https://shop.invalid/a.png"}
    service.api.post("/items/batch", json={"items": [entry]}).raise_for_status()
    service.api.post("/reviews", json={**pair, "rating": 1, "text": text}).raise_for_status()
    visit(item=pair["item"], view="item", word="flimsy")
    expect(page.locator("#item-title")).to_have_text(title)
    expect(page.locator("#reviews .text")).to_have_text(text)
    expect(page.locator("#reviews mark")).to_have_text("flimsy")
    assert fits_a_phone(page)

    page.get_by_role("link", name=pair["user"]).click()
    expect(page.locator("#user-words .review-list a")).to_have_text(title)
    expect(page.locator("#item-words .review-list .text")).to_have_text(text)
    settled(page)
    expect(page.locator("main img, #drawn")).to_have_count(0)
    assert fits_a_phone(page)
    service.api.delete("/items", params={"item": pair["item"]}).raise_for_status()


def test_a_mistyped_address_shows_all_reviews_or_names_its_fault(page, service, visit):
    visit(item="kettle-02", reviews="constructor")
    expect(page.locator("#reviews-title")).to_have_text("All reviews")
    page.goto(f"{service.url}/#item=kettle-02&since=soon")
    expect(page.locator("#reviews .problem")).to_contain_text("since")
    expect(page.locator("#reviews-title")).to_have_text("All reviews")
