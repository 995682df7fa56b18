import pytest

from rgnn.opinions.aspects import Aspect
from rgnn_service.opinions.phrasing import language_for, listed, number, with_article


@pytest.mark.parametrize(
    ("lang", "article", "name", "preposition", "expected"),
    [
        ("en", "the", "staff", "", "the staff"),
        ("en", "", "wifi", "", "wifi"),
        ("es", "el", "guion", "de", "del guion"),
        ("es", "la", "música", "de", "de la música"),
        ("fr", "l'", "accueil", "", "l'accueil"),
        ("fr", "les", "chambres", "de", "des chambres"),
        ("pt", "a", "cama", "de", "da cama"),
        ("de", "der", "Klang", "für", "für den Klang"),
    ],
)
def test_an_aspect_gets_its_article(lang, article, name, preposition, expected):
    assert with_article(Aspect(name, article, lang, 0, False), preposition) == expected


def test_lists_and_numbers_follow_the_language():
    assert listed(["a"], "en") == "a"
    assert listed(["a", "b", "c"], "de") == "a, b und c"
    assert listed(["guion", "intriga"], "es") == "guion e intriga"
    assert listed(["agua", "hielo"], "es") == "agua y hielo"
    assert [number(1204.56, lang) for lang in ("en", "de")] == ["1,204.6", "1.204,6"]
    assert number(4.98, "fr") == "5"


def test_the_language_is_the_one_asked_for_or_the_usual_one_or_english():
    assert language_for("fr", ["es"]) == "fr"
    assert language_for(None, ["ru", "es"]) == language_for("ru", ["es"]) == "es"
    assert language_for(None, ["ru"]) == "en"
