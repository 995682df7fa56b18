import re

import pytest
from playwright.sync_api import expect

from tests.service.console.conftest import KEY, hold


def chosen(page, side, id_):
    expect(page).to_have_url(re.compile(f"[#&]{side}={id_}(&|$)"))


def test_typed_text_is_a_search_and_keys_act_on_its_own_result(page, visit):
    visit(view="shopper")
    box = page.get_by_label("Find a shopper")
    for text, keys, user in [
        ("shopper-01", ["Enter"], "shopper-010"),
        ("shopper-02", ["ArrowDown", "Tab"], "shopper-020"),
        ("shopper-03", ["ArrowDown", "ArrowDown", "Enter"], "shopper-031"),
        (" shopper-047 ", ["Enter"], "shopper-047"),
        ("nobody ", ["ArrowDown", "Enter"], "nobody"),
    ]:
        # The list of an earlier text is still open, and the new one has not come yet.
        box.fill("shopper-1")
        expect(page.get_by_role("option").first).to_have_text("shopper-100")
        release = hold(page, "**/search?*")
        box.fill(text)
        for key in keys:
            page.keyboard.press(key)
        release()
        chosen(page, "user", user)
        expect(box).to_have_value(user)


@pytest.mark.parametrize("key", ["Tab", "Escape"])
def test_text_that_was_not_chosen_changes_nothing(page, visit, key):
    visit(user="shopper-017")
    box = page.get_by_label("Find a shopper")
    box.fill("nobody")
    page.keyboard.press("Enter")
    expect(page.get_by_role("listbox")).to_contain_text("No shopper matches")
    page.keyboard.press(key)
    expect(box).to_have_value("shopper-017")
    chosen(page, "user", "shopper-017")


def test_what_is_typed_while_the_page_loads_is_kept_and_finds_an_item_by_name(
    page, service, titles
):
    page.add_init_script(f"sessionStorage.setItem('rgnn-api-key', '{KEY}')")
    release = hold(page, "**/rank")
    page.goto(f"{service.url}/#item=kettle-01")
    box = page.get_by_label("Find an item")
    box.fill(typed := titles["toaster-04"].lower())
    release()
    expect(page.get_by_role("heading", level=1)).to_have_text(titles["kettle-01"])
    expect(box).to_have_value(typed)
    page.get_by_role("option").first.click()
    chosen(page, "item", "toaster-04")
    expect(box).to_have_value(titles["toaster-04"])
