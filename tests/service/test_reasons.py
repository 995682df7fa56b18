import shutil
from collections import Counter, defaultdict
from dataclasses import replace
from string import Formatter

import numpy as np
import pytest

from rgnn.errors import InvalidInputError
from rgnn.model.profile import Concern, Praise, Profile
from rgnn.model.runtime import Model, Window
from rgnn.ranking.grounds import PERSONAL
from rgnn.ranking.history import History
from rgnn.ranking.learned import FANS, LINKED, STRENGTHS
from rgnn.ranking.shopper import OwnItems, Shopper
from rgnn.ranking.signals import SIGNALS
from rgnn.review import Review
from rgnn_service.opinions.phrasing import LANGUAGES
from rgnn_service.recommend import MAX_K, reasons, sentences
from rgnn_service.recommender import Recommender
from rgnn_training.evaluation.reasons import reason_outcomes
from rgnn_training.evaluation.replay import Replay

PRAISE = "The motor is excellent."
COMPLAINT = "The handle is terrible."


@pytest.fixture
def path(published_once, tmp_path):
    return shutil.copy(published_once, tmp_path)


@pytest.fixture
def reader(path):
    with Recommender(path) as recommender:
        yield recommender


@pytest.fixture
def writer(path):
    """Another replica."""
    with Recommender(path) as recommender:
        yield recommender


@pytest.fixture(scope="module")
def stars(shop):
    found = defaultdict(dict)
    for review in shop:
        found[review.user][review.item] = review.rating
    return found


@pytest.fixture(scope="module")
def users(stars):
    return sorted(stars)[::6]


@pytest.fixture(scope="module")
def catalogue(shop):
    return sorted({review.item for review in shop})


@pytest.fixture(scope="module")
def picks(published_once, users):
    with Recommender(published_once) as recommender:
        return [(user, p) for user in users for p in recommender.recommend(user, k=MAX_K).items]


def stock(recommender, item, *reviews):
    recommender.add_reviews(
        [
            Review(f"author-{n}", item, rating, text=text, lang="en", id=f"r{n}")
            for n, (rating, text) in enumerate(reviews)
        ]
    )


def own_items(recommender, reviews, learned):
    columns, rows = recommender.lists.load().columns, [0] * len(reviews)
    described = columns.described.take(rows)
    return OwnItems(*History.of([], reviews, []), columns.products[rows], described, learned)


def reason(recommender, item, user=None, **options):
    return recommender.rank([item], user, **options).items[0].reason


@pytest.mark.parametrize(
    ("kinds", "signals"),
    [
        ({"aspect", "alike"}, ["topic", "taste"]),
        ({"linked"}, ["links", "audience"]),
        ({"well_rated"}, ["quality"]),
        ({"popular"}, ["recent_approval"]),
    ],
)
def test_a_kind_is_given_only_where_its_signals_raised_the_score(
    reader, users, catalogue, kinds, signals
):
    stock(reader, "in fashion", *[(4, "")] * 9)
    index = reader.lists.load()

    def ranked(weight):
        """Each pick, with its score beside that of an item without reviews."""
        personal = np.where(np.isin(SIGNALS, signals), weight, 0.3)
        index.ranker = replace(index.ranker, personal=personal)
        for user in users[:8]:
            found = {p.item: p for p in reader.rank([*catalogue, "in fashion", "none"], user).items}
            yield from (
                ((user, i), p.reason, p.score - found["none"].score) for i, p in found.items()
            )

    without = {pair: (why, score) for pair, why, score in ranked(0)}
    assert not kinds & {why.kind for why, _ in without.values()}
    raised = [score - without[pair][1] for pair, why, score in ranked(1) if why.kind in kinds]
    assert len(raised) > 3
    assert min(raised) > 0


def test_an_aspect_is_one_that_the_items_page_praises_and_has_its_counts(reader, picks, catalogue):
    pages = {item: reader.item(item, k=100) for item in catalogue[::4]}
    picks = [(user, pick) for user, pick in picks if pick.item in pages]
    named = 0
    for _, pick in picks:
        aspects, why = {found.name: found for found in pages[pick.item].aspects}, pick.reason
        assert all(aspects[name].verdict == "praised" for name in pick.because)
        if why.aspect:
            named += 1
            found = aspects[why.aspect]
            assert (why.praise, why.complaints) == (found.praise.reviews, found.complaints.reviews)
            assert found.verdict == "praised"
            assert why.aspect in why.text
            assert why.kind == "alike" or f"{why.praise} " in why.text
    assert named > len(picks) / 4


def test_a_cited_item_is_one_that_the_user_liked_and_the_text_needs_no_id(picks, stars):
    cited = [(user, pick) for user, pick in picks if pick.reason.item]
    assert {pick.reason.kind for _, pick in cited} == {"linked", "alike"}
    for user, pick in cited:
        assert stars[user][pick.reason.item] >= 4
        assert pick.reason.item not in pick.reason.text
        if pick.reason.kind == "linked":
            fans = [own for own in stars.values() if own.get(pick.reason.item, 0) >= 4]
            assert sum(own.get(pick.item, 0) >= 3 for own in fans) >= 3


@pytest.mark.parametrize("history", [100, 1])
def test_a_disliked_item_is_never_cited_even_if_it_was_just_viewed(
    reader, catalogue, monkeypatch, history
):
    monkeypatch.setattr("rgnn_service.recommend.visit.HISTORY", history)

    def cited(viewed):
        return {pick.reason.item for pick in reader.recommend("ann", items=[viewed]).items} - {None}

    first = next(item for item in catalogue if cited(item))
    reader.add_review(Review("ann", first, 1))
    reader.add_review(Review("ann", "a later purchase", 2))
    assert not cited(first)


def test_a_link_that_few_people_made_is_not_cited(reader):
    model = reader.model()
    links = {
        LINKED: np.array([7, 8], np.uint64),
        STRENGTHS: np.ones(2),
        FANS: np.array([2, 3], np.uint8),
    }
    own = own_items(reader, [Review("ann", "kettle", 5)], [links])
    shopper = Shopper(model, model.cold("user"), own)
    assert shopper.interests.linked.tolist() == [7, 8]
    assert [shopper.link_source(other) for other in (7, 8, 9)] == [None, 0, None]


def test_nobody_is_said_to_have_chosen_an_item_once_its_fans_are_deleted(reader, picks, shop):
    user, pick = next((u, p) for u, p in picks if reason(reader, p.item, u).kind == "linked")
    for review in sorted((r for r in shop if r.item == pick.item), key=lambda r: r.rating)[:-2]:
        reader.delete_review(review.user, review.item)
    assert reason(reader, pick.item, user).kind != "linked"


def test_pgp_decides_between_aspects_that_the_counts_cannot_tell_apart(reader):
    model, praised = reader.model(), [Praise(n, 5, 0, 0, 0) for n in range(4)]
    concerns = [Concern(0, 2, float("nan")), Concern(1, 2, -3.0), Concern(2, 2, -1.0)]
    profile = Profile.of(2, 0, 0, 1, np.zeros(2), 2, (), None, concerns)
    shopper = Shopper(model, profile, own_items(reader, [], []))
    assert [found.aspect for found in shopper.cared_for(praised)] == [2, 1, 0]


def test_often_is_said_only_of_an_aspect_in_many_of_the_users_reviews(reader, picks, stars):
    said = Counter()
    for user, pick in picks:
        if (why := pick.reason).kind == "aspect":
            is_often = why.mentions >= max(3, 0.3 * len(stars[user]))
            assert why.text.startswith("You often write" if is_often else "You have written")
            said[is_often] += 1
    assert said[True] and said[False]
    user, pick = next((user, pick) for user, pick in picks if pick.reason.kind == "aspect")
    assert reader.user(user).profiles[0].aspects[pick.reason.aspect] == pick.reason.mentions


def test_a_list_of_ten_does_not_repeat_itself(reader, users, catalogue):
    lists = [reader.recommend(user) for user in users] + [reader.recommend()]
    lists += [reader.similar(item) for item in catalogue[::8]]
    for found in lists:
        themes = Counter(pick.reason.aspect or pick.reason.text for pick in found.items)
        assert max(themes.values()) <= 4


def test_a_stranger_gets_no_personal_reason(reader):
    kinds = {pick.reason.kind for pick in reader.recommend("nobody", k=MAX_K).items}
    assert "praised" in kinds
    assert not kinds & set(PERSONAL)


def test_a_poor_or_unknown_candidate_gets_only_the_facts(reader, users, catalogue):
    stock(reader, "dud", (2, PRAISE), (2, PRAISE), (3, PRAISE), (1, COMPLAINT))
    best = reader.recommend(users[0]).items[0].item
    reader.add_review(Review(users[0], best, 1))
    for ask in (
        lambda i: reason(reader, i, users[0]),
        lambda i: reader.explain(users[0], i).reason,
    ):
        assert (ask("dud").kind, ask("dud").text) == (
            "rating",
            "Rated 2 out of 5 across 4 reviews.",
        )
        assert (ask("none").kind, ask("none").text) == ("unreviewed", "No reviews yet.")
        assert ask(best).kind == "rating"


def test_a_complaint_is_neither_a_reason_nor_in_because(reader):
    stock(reader, "new", *[(5, f"{COMPLAINT} Lol, wow. {PRAISE}")] * 3, (5, "The handle is great."))
    [pick] = reader.rank(["new"]).items
    assert (pick.because, pick.reason.aspect) == (("motor",), "motor")
    assert pick.reason.quote.text == PRAISE


def test_a_fault_is_no_reason_even_where_its_absence_is_praised(reader):
    model = reader.model()
    aspects = [replace(a, is_fault=a.name == "motor") for a in model.opinion_reader.aspects]
    arrays = model.bundle.arrays | replace(model.opinion_reader, aspects=aspects).to_arrays()
    window = Window([Review("ann", "new", 5, text=PRAISE)], [None], 1)
    assert model.rebuild("item", [window])[0].praised
    assert not Model(replace(model.bundle, arrays=arrays)).rebuild("item", [window])[0].praised


def test_blocks_and_deletions_show_in_another_replicas_next_reason(reader, writer):
    stock(writer, "new", *[(5, PRAISE)] * 3)

    def quoted():
        why = reason(reader, "new")
        assert why == reader.explain("nobody", "new").reason
        return why.quote and why.quote.id.replace("r", "author-")

    writer.block_review(first := quoted(), "new")
    second = quoted()
    assert second not in (first, None)
    assert second.encode() in reader.lookup(items=["new"]).items[0]
    writer.delete_user(second)
    assert quoted() not in (first, second, None)
    assert reason(reader, "new").praise == 2
    assert second.encode() not in reader.lookup(items=["new"]).items[0]
    writer.block_word("motors")
    [pick] = reader.rank(["new"]).items
    assert (pick.because, pick.reason.aspect, quoted()) == ((), None, None)


def test_a_list_reads_no_items_window_and_fetches_its_quotes_at_once(reader, users, monkeypatch):
    monkeypatch.setattr(reasons, "MAX_QUOTED", 12)
    store, owners, fetches = reader.store.reviews, [], []
    histories, get = store.histories, store.get
    monkeypatch.setattr(store, "histories", lambda own, n: owners.extend(own) or histories(own, n))
    monkeypatch.setattr(store, "get", lambda pairs: fetches.append(pairs) or get(pairs))
    found = reader.recommend(users[0], k=MAX_K)
    assert reader.recommend(users[0], k=MAX_K) == found
    assert (set(owners), len(fetches)) == ({("user", users[0])}, 1)
    for place, pick in enumerate(found.items):
        assert bool(pick.reason.quote) == (place < 12 and bool(pick.reason.aspect))
    assert not any(user in repr(found) for user, _ in fetches[0])


def test_explain_and_evaluation_give_the_reason_that_rank_does(
    reader, shop, trained, users, catalogue
):
    pairs = list(zip(users * 2, catalogue, strict=False))
    served = [reason(reader, item, user) for user, item in pairs]
    assert [reader.explain(*pair).reason for pair in pairs[:10]] == served[:10]

    # Every other held-out review is about the very aspect that its reason named.
    about = [why.aspect if n % 2 else None for n, why in enumerate(served)]
    held_out = [
        Review(*pair, 5, text=f"The {aspect} is great." if aspect else "", lang="en")
        for pair, aspect in zip(pairs, about, strict=True)
    ]
    outcomes = reason_outcomes(Replay(trained, shop), held_out)
    assert [o.is_personal for o in outcomes] == [why.kind in PERSONAL for why in served]
    expected = [
        [bool(a)] if why.kind == "aspect" else [] for why, a in zip(served, about, strict=True)
    ]
    assert [o.written[:1] for o in outcomes] == expected
    assert [True] in expected and [False] in expected


def test_every_language_has_every_sentence_with_the_same_fields():
    def fields(table):
        if isinstance(table, str):
            return {name for _, name, _, _ in Formatter().parse(table) if name}
        return {key: fields(value) for key, value in table.items()}

    templates = fields(sentences._TEMPLATES)
    assert templates == dict.fromkeys(LANGUAGES, templates["en"])


def test_a_reason_is_in_the_language_asked_for_and_names_no_foreign_word(reader):
    stock(reader, "new", (5, PRAISE), (5, PRAISE), (4, PRAISE))
    assert reason(reader, "new").text == "3 reviewers praise the motor."
    assert reason(reader, "new", lang="it") == reason(reader, "new")
    spanish = reason(reader, "new", lang="es-MX")
    assert (spanish.lang, spanish.text) == ("es", "Buena valoración: 4,7 sobre 5 en 3 reseñas.")
    assert reader.explain("nobody", "new", lang="es").reason == spanish
    assert {p.reason.lang for p in reader.similar("new", lang="de").items} == {"de"}
    with pytest.raises(InvalidInputError, match="lang"):
        reader.recommend(lang="?")


def test_a_shop_whose_language_has_no_sentences_still_gets_its_aspects(reader, monkeypatch):
    stock(reader, "new", *[(5, PRAISE)] * 3)
    model = reader.model()
    aspects = [replace(aspect, lang="nl") for aspect in model.opinion_reader.aspects]
    monkeypatch.setattr(model, "opinion_reader", replace(model.opinion_reader, aspects=aspects))
    monkeypatch.setattr(model, "config", model.config.model_copy(update={"languages": ("nl",)}))
    assert reason(reader, "new").text == "3 reviewers praise “motor”."
