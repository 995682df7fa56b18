import re
from datetime import date, timedelta

from playwright.sync_api import expect

from tests.service.console.conftest import READ_KEY, fits_a_phone, settled


def leading(insights, side):
    return [own["aspect"] for own in sorted(insights["aspects"], key=lambda own: -own[side])[:6]]


def test_it_shows_what_the_insights_say_of_a_period_and_a_category(page, visit, answer, titles):
    visit()
    latest = date.fromisoformat(answer("/insights")["latest"])
    year = answer("/insights", since=latest - timedelta(364), k=6)
    expect(page.locator("#counted")).to_contain_text(f"{year['reviews']:,} reviews from ")
    expect(page.locator("#counted")).to_contain_text(f"to {latest.day} {latest:%b %Y}")
    expect(page.locator("#praised h3")).to_have_text(leading(year, "praise"))
    expect(page.locator("#criticised h3")).to_have_text(leading(year, "complaints"))
    expect(page.locator("#criticised .chart")).to_have_count(6)
    assert year["attention"]
    needing = [titles[own["item"]] for own in year["attention"]]
    expect(page.locator("#attention h3")).to_have_text(needing)
    expect(page.locator("#health")).to_contain_text(year["model"])
    assert fits_a_phone(page)

    page.get_by_label("Period").select_option("All time")
    page.locator("#scope").get_by_label("Category").fill("Kettles")
    kettles = answer("/insights", category="Kettles", k=6)
    expect(page.locator("#counted p")).to_have_text(f"{kettles['reviews']:,} reviews in Kettles")
    expect(page.locator("#categories option[value=Toasters]")).to_have_count(1)
    page.reload()
    expect(page.locator("#criticised h3")).to_have_text(leading(kettles, "complaints"))
    expect(page.get_by_label("Period")).to_have_value("all")
    page.locator("#scope").get_by_label("Category").fill("Bicycles")
    expect(page.locator("#rising")).to_contain_text("There are no such reviews.")


def test_an_aspect_opens_by_keyboard_with_its_figures_and_items(page, visit, answer, titles):
    visit(period="all")
    [aspect, *_] = answer("/insights")["aspects"]
    opener = page.locator("#criticised h3 a").first
    opener.press("Enter")
    drawer = page.get_by_role("dialog", name=aspect["aspect"])
    items = aspect["most_praised"] + aspect["most_criticised"]
    expect(drawer.locator("li a")).to_have_text([titles[own["item"]] for own in items])
    drawer.get_by_text("The figures").press("Enter")
    last = aspect["periods"][-1]
    figures = [f"{last[name]}" for name in ("reviews", "praise", "complaints")]
    expect(drawer.locator("tbody tr").first.locator("td")).to_have_text(figures)
    assert fits_a_phone(page)

    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    expect(page).not_to_have_url(re.compile("aspect"))


def test_a_count_for_the_period_opens_the_reviews_of_that_period(page, visit, answer):
    visit()
    since = date.fromisoformat(answer("/insights")["latest"]) - timedelta(364)
    year = answer("/insights", since=since, k=6)
    total, title = page.locator("#reviews .total"), page.locator("#reviews-title")

    def opens(item, aspect, complaints):
        assert answer("/reviews", item=item, aspect=aspect, tone="complaint")["total"] > complaints
        expect(total).to_have_text(f"{complaints} reviews")
        expect(title).to_contain_text(f"since {since.day} {since:%b %Y}")

    chips = [(own["item"], aspect) for own in year["attention"] for aspect in own["aspects"]]
    page.locator("#attention .chip").last.click()
    opens(chips[-1][0], chips[-1][1]["aspect"], chips[-1][1]["complaints"])

    aspect = year["aspects"][0]
    visit(aspect=aspect["aspect"])
    page.locator("#aspect .stance").last.locator("li a").first.click()
    worst = aspect["most_criticised"][0]
    opens(worst["item"], aspect["aspect"], worst["complaints"])


def test_a_withheld_aspect_keeps_its_counts_and_is_no_link(page, service, visit, request):
    word = {"word": "motor"}
    service.api.put("/blocks/words", json=word).raise_for_status()
    request.addfinalizer(lambda: service.api.delete("/blocks/words", params=word))
    visit(READ_KEY, period="all")
    expect(page.locator("#attention")).to_contain_text(re.compile(r"\[withheld]\d+"))
    expect(page.locator("#criticised")).to_contain_text("[withheld]")
    expect(page.get_by_role("link", name="[withheld]")).to_have_count(0)


def test_a_rising_complaint_leads_to_the_reviews_that_make_it(page, visit, shop, titles):
    visit()
    expect(page.locator("#rising h3")).to_have_text([f"seal leaks · {titles['kettle-02']}"])
    expect(page.locator("#rising .bars > :last-child")).to_have_attribute(
        "title", re.compile(r"[1-9] complain$")
    )
    page.locator("#rising").get_by_role("link", name="seal leaks").click()
    leaks = sum("seal leaks" in review.text for review in shop)
    expect(page.locator("#reviews .review-list li")).to_have_count(leaks)
    page.keyboard.press("Escape")
    expect(page.get_by_role("heading", level=1)).to_have_text(titles["kettle-02"])
    # Reviews that were opened and closed again leave no step for Back.
    page.locator("#keywords a").first.click()
    page.get_by_role("link", name="Blocked").click()
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.go_back()
    expect(page.locator("#rising")).to_be_visible()
    settled(page)


def test_a_rise_in_a_whole_category_keeps_to_it_and_undated_reviews_are_owned_up_to(page, visit):
    def altered(route):
        found = route.fetch().json()
        rising = [{**rise, "item": None, "aspect": "motor"} for rise in found["rising"]]
        route.fulfill(json={**found, "rising": rising, "undated": 900})

    page.route("**/insights?*", altered)
    visit(category="Kettles", period="fortnight")
    expect(page.get_by_label("Period")).to_have_value("year")
    expect(page.locator("#counted")).to_contain_text("also counts 900 reviews without a date")
    page.get_by_role("link", name="All time").click()
    expect(page.locator("#counted")).not_to_contain_text("without a date")
    expect(page.locator("#rising h3")).to_have_text(["seal leaks · all of Kettles"])
    page.locator("#rising a").click()
    expect(page).to_have_url(re.compile("category=Kettles.*&aspect=motor"))


def test_a_burst_is_listed_under_its_items_name(page, service, visit):
    service.api.put("/items/pushed", json={"title": "Pushed kettle"}).raise_for_status()
    fakes = [
        {"user": f"fake-{n}", "item": "pushed", "rating": 5, "time": "2024-12-29"}
        for n in range(40)
    ]
    service.api.post("/reviews/batch", json={"reviews": fakes}).raise_for_status()
    visit()
    expect(page.locator("#bursts h3")).to_have_text(["Pushed kettle · 29 Dec 2024"])
    expect(page.locator("#bursts")).to_contain_text("40 are by new accounts")
    service.api.delete("/items/pushed").raise_for_status()
