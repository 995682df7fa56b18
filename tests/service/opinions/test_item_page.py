from dataclasses import replace
from datetime import UTC, datetime

import orjson
import pytest

from rgnn.review import Review
from rgnn_service.models import publishing
from rgnn_service.opinions.phrasing import LANGUAGES
from rgnn_service.opinions.summary import TEMPLATES


def words(opinions):
    return [opinion.word for opinion in opinions]


def marked(quote):
    return quote.text[quote.start : quote.end]


def test_each_aspect_has_its_reviewers_words_and_quotes_on_both_sides(reviewed):
    page = reviewed(
        (5, "The staff were very friendly. Friendly staff indeed! The room was clean."),
        (5, "Friendly staff, but the room was dirty."),
        (4, "We found that the staff were friendly. Sadly a dirty room."),
        (2, "The room was very dirty."),
    )
    room, staff = page.aspects
    assert (room.name, room.verdict, staff.verdict) == ("room", "criticised", "praised")
    assert (room.praise.reviews, room.complaints.reviews, staff.praise.reviews) == (1, 3, 3)
    assert [(word.text, word.reviews) for word in room.complaints.words] == [("dirty room", 3)]
    assert [quote.id for quote in room.praise.quotes] == ["en0"]
    assert len({quote.id for quote in room.complaints.quotes}) == 2
    assert staff.complaints.quotes == staff.complaints.words == ()

    assert words(page.praise) == ["friendly staff", "clean room"]
    [complaint] = page.complaints
    assert (complaint.word, complaint.aspect, complaint.reviews) == ("dirty room", "room", 3)
    assert (complaint.rating, marked(complaint.quote)) == (pytest.approx(11 / 3), "room")


@pytest.mark.parametrize(
    ("lang", "rating", "text", "label"),
    [
        ("en", 1, "The rooms were really dirty.", "dirty room"),
        ("en", 1, "The room wasn't clean.", "room not clean"),
        ("en", 1, "The room was too small.", "room too small"),
        ("en", 5, "There was no noise.", "no noise"),
        ("es", 1, "La habitación era muy pequeña.", "habitación pequeña"),
        ("es", 1, "Una habitación mal ventilada.", "habitación"),
        ("es", 1, "La habitación estaba muy mal.", "habitación"),
        ("es", 5, "Una buena habitación de paso.", "habitación"),
        ("es", 5, "Cómoda habitación.", "cómoda habitación"),
        ("es", 1, "La habitación no era cómoda.", "habitación"),
        ("es", 1, "El colchón de las camas era incómodo.", "camas"),
        ("es", 5, "Las habitaciones eran cómodas.", "habitación"),
        ("fr", 1, "La chambre était très sale.", "chambre sale"),
        ("de", 1, "Das Zimmer war sehr schmutzig.", "Zimmer schmutzig"),
        ("de", 1, "Ein schmutziges Zimmer.", "schmutziges Zimmer"),
        ("pt", 1, "O quarto era muito sujo.", "quarto sujo"),
    ],
)
def test_a_label_has_the_order_and_agreement_of_its_language(reviewed, lang, rating, text, label):
    page = reviewed((rating, text), lang=lang)
    assert words(page.praise + page.complaints) == [label]


def test_an_opinion_word_counts_once_in_either_order(reviewed):
    texts = "Cómoda habitación.", "La habitación era cómoda.", "Una habitación muy cómoda."
    [aspect] = reviewed(*[(5, text) for text in texts], lang="es").aspects
    assert [(w.text, w.reviews) for w in aspect.praise.words] == [("habitación cómoda", 3)]


def test_lists_fill_up_to_k_and_the_summary_is_the_same_at_any_k(recommender, reviewed):
    page = reviewed((5, "Great view. Clean room. Friendly staff. Comfortable bed. Lovely pool."))
    short = recommender.item("inn", k=2)
    assert (len(page.praise), short.praise) == (5, page.praise[:2])
    assert short.summary == page.summary


def test_two_places_share_a_sentence_only_for_want_of_another(reviewed):
    both = (5, "The room was clean and the staff were friendly.")
    assert len({opinion.quote.text for opinion in reviewed(both).praise}) == 1
    page = reviewed(both, (5, "The bed was comfortable, the staff friendly and the room clean."))
    assert len({o.quote.text for o in page.praise if o.aspect in ("room", "staff")}) == 2


def test_one_review_plants_no_name_anywhere_on_the_page(recommender, reviewed):
    reviewed(
        (1, "Dana Kowalczyk is a thief and the room was dirty. Kowalczyk room! Try Rivalmart."),
        (2, "The room was dirty."),
    )
    page = recommender.item("inn", k=100)
    assert [(o.word, o.reviews, o.quote.id) for o in page.complaints] == [("dirty room", 2, "en1")]
    explained = recommender.explain("anybody", "inn", k=100)
    shown = orjson.dumps([page, recommender.reviews("inn"), explained]).lower()
    assert not any(name in shown for name in (b"dana", b"kowalczyk", b"rivalmart"))
    assert "kowalczyk" in [node.word for node in recommender.graph("item", "inn").nodes]


@pytest.mark.parametrize("lang", [None, "es"])
def test_a_keyword_needs_a_sentence_fit_to_show_or_several_reviewers(recommender, reviewed, lang):
    def keywords():
        page = recommender.item("inn", k=100, lang=lang)
        explained = recommender.explain("anybody", "inn", k=100, lang=lang)
        words = {keyword.word for keyword in (*page.keywords, *explained.item_keywords)}
        return words, {match.word for match in explained.matches}

    # The shop's reviewers all use "pool", which here is somebody's name.
    plant = (1, "Maria Pool is a thief.")
    reviewed(plant, (5, "The bed was comfortable."))
    assert keywords() == ({"bed", "comfortable"}, {"bed"})
    recommender.block_review("author-en-1", "inn")
    assert keywords() == (set(), set())
    reviewed(*[(5, "Maria liked the view.")] * 4)
    assert "view" in keywords()[0]
    assert "maria" not in keywords()[0]


def test_a_range_of_ratings_says_when_it_leaves_out_older_ones(recommender, reviewed):
    recommender.add_review(Review("early", "inn", 1, time=datetime(2020, 1, 1, tzinfo=UTC)))
    recommender.model().window = 5
    page = reviewed(*[(rating, "") for rating in (3, 3, 4, 4, 5)])
    assert page.summary.endswith("across 6 reviews. The latest 5 ratings run from 3 to 5.")


def test_a_review_that_repeats_what_cannot_be_quoted_does_not_hide_the_others(reviewed):
    page = reviewed((1, "The room was dirty, Kowalczyk. " * 60), (3, "Dirty room."))
    assert [(opinion.reviews, opinion.quote.id) for opinion in page.complaints] == [(2, "en1")]


def test_a_block_shows_at_once_and_changes_no_count(recommender, reviewed):
    reviewed((1, "The room was very dirty indeed."), (1, "An awful room. The staff were rude."))
    recommender.block_review("author-en-0", "inn")
    recommender.block_word("staff")
    page = recommender.item("inn")
    assert [(o.word, o.reviews, o.quote.id) for o in page.complaints] == [("awful room", 2, "en1")]
    assert b"staff" not in orjson.dumps([page, recommender.explain("anybody", "inn").matches])


def test_a_language_keeps_the_page_to_its_own_reviews(recommender, reviewed):
    reviewed(*[(5, "The room was clean.")] * 3)
    reviewed(*[(5, "El personal fue amable.")] * 2, lang="es")
    spanish, french = recommender.item("inn", lang="es-MX"), recommender.item("inn", lang="fr")
    assert words(spanish.praise) == ["personal amable"]
    assert spanish.summary.endswith("Las reseñas hablan bien del personal.")
    assert french.praise == french.aspects == ()
    assert french.summary.endswith("dans une autre langue.")
    page = recommender.item("inn")
    assert (page.summary_lang, len(page.praise)) == ("en", 2)
    assert page.summary.endswith("Reviewers praise the room.")


@pytest.mark.parametrize(
    ("reviews", "summary"),
    [
        ([], "There are no reviews yet. Be the first to write one."),
        (
            [(4, "")],
            "The only review so far rates it 4 out of 5. "
            "It is too early to say what most customers think.",
        ),
        (
            [(4, "")] * 4 + [(5, "")] * 2,
            "It averages 4.3 out of 5 across 6 reviews. Of those, 4 give it a rating of 4.",
        ),
        (
            [(2, ""), (3, ""), (4, ""), (5, ""), (5, "")],
            "It averages 3.8 out of 5 across 5 reviews. Ratings run from 2 to 5.",
        ),
        (
            [(3, "The staff were very friendly. The breakfast was really awful.")],
            "The only review so far rates it 3 out of 5. "
            "It praises the staff. It finds fault with the breakfast.",
        ),
        (
            [(5, "The staff were very friendly."), (5, "There was no noise."), (5, "")],
            "It averages 5 out of 5 across 3 reviews. One reviewer praises the staff.",
        ),
        (
            [
                (4, "The staff were friendly. The room was clean. The noise was terrible."),
                (2, "The staff were friendly. The room was dirty. The noise was terrible."),
            ]
            * 2,
            "Reviewers praise the staff. Opinions are divided on the room. "
            "There are complaints about the noise.",
        ),
        (
            [(5, "The view was great.")] * 3 + [(1, "The staff were very rude.")] + [(4, "")] * 60,
            "It averages 4 out of 5 across 64 reviews. Some reviewers praise the view.",
        ),
        (
            [(4, "The staff were very friendly."), (2, "The view was really poor.")],
            "It averages 3 out of 5 across 2 reviews. "
            "One reviewer praises the staff. Another complains about the view.",
        ),
        (
            [(3, "The staff were very friendly. The view was really poor."), (3, "")],
            "It averages 3 out of 5 across 2 reviews. "
            "One reviewer praises the staff. The same reviewer complains about the view.",
        ),
        (
            [(1, "The staff were very friendly, if you like being ignored.")],
            "The only review so far rates it 1 out of 5. "
            "It is too early to say what most customers think.",
        ),
    ],
    ids=[
        "none",
        "blank",
        "bland",
        "spread",
        "only",
        "one",
        "all kinds",
        "rare",
        "another",
        "same",
        "irony",
    ],
)
def test_the_summary_is_true_to_the_counts(reviewed, reviews, summary):
    assert reviewed(*reviews).summary == summary


def test_what_many_say_is_not_watered_down_by_what_a_few_do(reviewed):
    page = reviewed(*[(5, "The staff were friendly.")] * 20, *[(5, "The view was great.")] * 2)
    assert page.summary.endswith(" Reviewers praise the staff.")


def test_opinions_are_never_divided_on_a_fault(reviewed):
    page = reviewed(*[(5, "There was no noise."), (2, "The noise was terrible.")] * 2)
    assert page.aspects[0].verdict == "mixed"
    assert page.summary.endswith("reviews. There are complaints about the noise.")


def test_two_lone_reviewers_are_not_told_as_one(reviewed):
    page = reviewed((5, "The staff were very friendly."), (5, "The view was really great."))
    assert "One reviewer praises" in page.summary
    assert ("staff" in page.summary) != ("view" in page.summary)


@pytest.mark.parametrize(
    ("lang", "text", "summary"),
    [
        (
            "es",
            "El personal fue amable. Las camas eran incómodas.",
            "Tiene una nota media de 3,5 sobre 5 en 2 reseñas. "
            "Las reseñas hablan bien del personal. Hay quejas sobre las camas.",
        ),
        (
            "fr",
            "L'accueil était excellent. La chambre était sale.",
            "Sa note moyenne est de 3,5 sur 5, pour 2 avis. "
            "Les clients apprécient l'accueil. Des clients critiquent la chambre.",
        ),
        (
            "de",
            "Der Service war hervorragend. Das Zimmer war schmutzig.",
            "Der Durchschnitt aus 2 Bewertungen liegt bei 3,5 von 5 Punkten. "
            "Die Bewertungen loben den Service. Es gibt Beschwerden über das Zimmer.",
        ),
        (
            "pt",
            "A cama era excelente. O quarto era sujo.",
            "A nota média é 3,5 de 5, em 2 avaliações. "
            "As avaliações elogiam a cama. Há queixas sobre o quarto.",
        ),
    ],
    ids=["es", "fr", "de", "pt"],
)
def test_the_summary_is_in_the_reviews_language(reviewed, lang, text, summary):
    page = reviewed((3, text), (4, text), lang=lang)
    assert (page.summary_lang, page.summary) == (lang, summary)


def test_a_foreign_review_that_judges_nothing_leaves_the_summary_in_the_shops_language(reviewed):
    assert reviewed((4, "Wir waren im Mai dort."), lang="de").summary_lang == "en"


def test_every_language_has_every_template():
    def fields(templates):
        return {
            name: fields(text) if isinstance(text, dict) else text.count("{")
            for name, text in templates.items()
            if name != "preposition"
        }

    assert [fields(TEMPLATES[lang]) for lang in LANGUAGES] == [fields(TEMPLATES["en"])] * 5


def test_the_graph_gives_an_aspect_its_opinion_words_as_neighbours(recommender, reviewed):
    reviewed((5, "The room was clean."), (1, "A dirty room."), (1, "Dirty room. Not clean."))
    nodes = recommender.graph("item", "inn").nodes
    [room] = [node for node in nodes if node.aspect]
    found = [(n.word, n.tone, n.reviews, nodes[n.node].word) for n in room.neighbours]
    assert found == [("dirty", "complaint", 2, "dirty"), ("clean", "praise", 1, "clean")]
    assert room.word == room.aspect == "room"


def test_a_model_that_knows_no_aspects_answers_with_its_keywords(recommender, trained):
    arrays = dict(trained.bundle.arrays)
    arrays = {k: v for k, v in arrays.items() if "opinions." not in k or k == "opinions.common"}
    manifest = trained.bundle.manifest.model_copy(update={"version": "plain"})
    bundle = replace(trained.bundle, arrays=arrays, manifest=manifest)
    publishing.publish(recommender.store, replace(trained, bundle=bundle))
    recommender.add_reviews([Review(f"{n}", "pot", 5, text="It is sturdy.") for n in range(6)])
    page = recommender.item("pot")
    assert (words(page.praise), page.aspects) == (["sturdy"], ())
    assert page.summary.endswith("across 6 reviews. Every one of them gives it a rating of 5.")
    assert words(recommender.explain("anybody", "pot").matches) == ["sturdy"]
    assert recommender.reviews("pot", tone="praise").total == 0
