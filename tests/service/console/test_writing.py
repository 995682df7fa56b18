from playwright.sync_api import expect

from tests.service.console.conftest import KEY, hold, settled

TEXT = "The clamp broke. Not durable."


def post(page, text=TEXT):
    page.get_by_label("Rating", exact=True).fill("1")
    page.get_by_label("Review text").fill(text)
    page.get_by_role("button", name="Post review").click()


def test_a_review_changes_the_answers_and_can_be_undone_and_posted_again(page, visit, answer):
    visit(user="newcomer", item="new/kettle")
    before = page.locator("#predicted").inner_text()
    post(page, " ")
    expect(page.locator("#text:invalid")).to_have_count(1)
    for _again in range(2):
        post(page)
        page.get_by_role("button", name="Store it").click()
        latest = page.locator("#changes li").first
        expect(latest).to_contain_text(f"went from {before} to ")
        expect(page.locator("#item-words .fresh", has_text="not durable")).to_be_visible()
        expect(latest).to_contain_text(f"to {page.locator('#predicted').inner_text()}.")
        latest.get_by_role("button", name="Undo").click()
        expect(page.locator("#predicted")).to_have_text(before)
    assert answer("/users", user="newcomer")["reviews"] == []


def test_a_real_review_is_shown_before_it_is_replaced_and_comes_back_whole(
    page, visit, answer, shop
):
    real = shop[5]
    visit(user=real.user, item=real.item)
    before = answer("/users", user=real.user)["reviews"]
    post(page)
    expect(page.locator("#question blockquote")).to_contain_text(real.text)
    assert answer("/users", user=real.user)["reviews"] == before
    # The swap is stored, but its answer is lost.
    page.route("**/reviews/swap", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Replace it").click()
    expect(page.locator("#changes")).to_contain_text("Stored")
    expect(page.locator("#item-words .text").first).to_have_text(TEXT)
    settled(page)

    page.locator("#graph").get_by_role("button", name="Shopper").click()
    page.locator("#graph").get_by_role("button", name="All").click()
    fresh = page.locator(".keywords .fresh bdi, .node.fresh").all_text_contents()
    assert fresh and all(word in TEXT.lower() for word in fresh)
    # Only this page holds the real review now, so the browser asks before it leaves.
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.dismiss()))
    with page.expect_event("dialog"):
        page.get_by_role("link", name="API docs").click(no_wait_after=True)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#changes")).to_contain_text("Put back")
    assert answer("/users", user=real.user)["reviews"] == before
    page.reload()
    assert questions == ["beforeunload"]


def test_consent_holds_for_one_shopper_and_for_the_review_that_was_shown(
    page, service, visit, answer
):
    visit(user="first", item="kettle-09")
    post(page)
    expect(page.locator("#question")).to_contain_text("by first")
    page.evaluate("location.hash = 'user=second&item=kettle-09'")
    expect(page.locator("#question")).to_be_empty()

    post(page)
    expect(page.locator("#question")).to_contain_text("by second")
    theirs = {"user": "second", "item": "kettle-09", "rating": 5, "text": "Mine."}
    service.api.post("/reviews", json=theirs).raise_for_status()
    page.get_by_role("button", name="Store it").click()
    expect(page.locator("#question")).to_contain_text("Nothing was stored")
    assert [own["text"] for own in answer("/users", user="second")["reviews"]] == ["Mine."]
    service.api.delete("/users/second").raise_for_status()


def test_the_message_keeps_to_the_pair_that_was_written(page, service, visit, titles):
    pair = {"user": "third", "item": "kettle-08"}

    def predicted():
        return f"{service.api.post('/predict', json=pair).json()['rating']:.2f}"

    visit(**pair)
    before, release = predicted(), hold(page, "**/reviews/swap")
    post(page)
    page.get_by_role("button", name="Store it").click()
    page.evaluate("location.hash = 'user=shopper-017&item=toaster-01'")
    settled(page)
    release()
    expect(page.locator("#changes")).to_contain_text(f"{titles['kettle-08']} by third")
    expect(page.locator("#changes")).to_contain_text(f"from {before} to {predicted()}.")
    settled(page)
    expect(page.locator(".fresh")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#changes")).to_contain_text("Removed")


def test_a_draft_outlasts_entering_the_key_again(page, visit):
    visit(user="fourth", item="kettle-07")
    page.evaluate("sessionStorage.setItem('rgnn-api-key', 'rotated')")
    post(page)
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    settled(page)
    expect(page.get_by_label("Rating", exact=True)).to_have_value("1")
    expect(page.get_by_label("Review text")).to_have_value(TEXT)
