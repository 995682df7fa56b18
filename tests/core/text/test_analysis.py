import random
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import Review
from rgnn.text import cache
from rgnn.text.analysis import Analyser
from rgnn.text.batch import MAX_WORDS_A_REVIEW
from rgnn.text.cache import AnalysisCache
from rgnn.text.clean import plain
from rgnn.text.language import _chances, load_identifier
from rgnn.text.lemmas import spelling_of
from rgnn.text.sentences import Passage
from rgnn.text.words import Word
from rgnn_training.data.languages import stop_words

analyse = Analyser(stop_words(), ("en", "es"))


def review(text, **fields):
    return Review("u", "i", 5, text=text, **fields)


def spellings(text, **fields):
    return " ".join(word.spelling for word in analyse(review(text, **fields)).words)


def keys(text, lang):
    return [word.key for word in analyse(review(text, lang=lang)).words]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Good, great, the best: it works!", "good great best works"),
        ("The war made them die", "war die"),
        ("It doesn’t hum and I can't complain, it wont buzz", "not hum not complain not buzz"),
        ("Loud<br />hum &amp; a &quot;buzz&quot; &amp;lt;br&amp;gt;", "loud hum buzz"),
        ("Write to ann.lee@mail.example or https://shop.example/x?y=1", "write"),
        ("An SM57 for 99 dollars", "sm57 dollars"),
        ("The amp's tone is warm.Bass,treble:fine_tuned", "amp tone warm bass treble fine tuned"),
        ("Una peli\u0301cula para niños que emociona mucho", "película niños emociona"),
        ("que buena", "buena"),
        ("Die Saiten sind nicht gut und das war teuer", "saiten nicht gut teuer"),
        (
            "L'hôtel est propre, mais l'accueil n'est pas aimable",
            "hôtel propre accueil pas aimable",
        ),
        ("电池有问题，包装也破损了", "电池 问题 包装 破损"),
        ("このバッテリーはとても便利です", "バッテリー 便利"),
        ("แบตเตอรี่ไม่ดีเลยครับ", "แบตเตอรี่ ไม่ ดี"),
        ("Это просто ужасно, всё зависает у этих моделей", "ужасно зависает моделей"),
        ("Этот крем очень хорошо впитывается", "крем хорошо впитывается"),
        ("这个锅太差了", "锅 差"),
        ("The gym at the hotel was small, but it鈥檚 clean", "gym hotel small clean"),
        (
            "El director Paul Carter hizo una pelicula en Asia",
            "director paul carter hizo película asia",
        ),
        ("I wouldnt buy, it doesn´t work", "not buy not work"),
        ("Otelde WIFI çok yavaştı, ODAYI beğenmedim", "otelde wifi yavaştı odayı beğenmedim"),
        ("Το προϊόν δεν είναι καλό και η μπαταρία χάλασε", "προϊόν δεν καλό μπαταρία χάλασε"),
        ("Tuote on hyvä, mutta akku on huono ja pieni", "tuote hyvä akku huono pieni"),
        ("iPhone은 정말 좋은 제품", "iphone 좋은 제품"),
        ("Telefon, który kupiłem, jest jednak bardzo wolny", "telefon kupiłem wolny"),
        ("هذا الطعام لذيذ جداً ولكن السعر مرتفع", "الطعام لذيذ السعر مرتفع"),
        ("İADE ETTİM, KUMAŞI KALİTESİZ", "iade ettim kumaşı kalitesiz"),
        ("배터리는 정말 좋아요 고양이가 좋아해요", "배터리 좋아요 고양이 좋아해요"),
        ("\x01\x7f\ufffe broken \U000e0001", "broken"),
        ("Thin body, thick head", "thin body thick head"),
        ("It didn\x92t hum", "not hum"),
        ("soft\u00adware", "software"),
        pytest.param("Nice &#" + "1" * 5_000 + " &amp;#" + "1" * 5_000, "nice", id="entity"),
        ("Ring SN2125550123", "ring"),
        ("", ""),
    ],
)
def test_keywords(text, words):
    assert spellings(text) == words


@pytest.mark.parametrize(
    ("lang", "forms"),
    [
        ("en", "string strings STRINGS"),
        ("en", "battery batteries"),
        ("en", "knife knives"),
        ("en", "child children"),
        ("en", "doppelbock doppelbocks"),
        ("es", "canción canciones cancion"),
        ("es", "película peliculas"),
        ("es", "actriz actrices"),
        ("fr", "journal journaux"),
        ("pt", "canção canções"),
        ("de", "Saite Saiten"),
        ("de", "Gerät Geräte Geräten"),
        ("en", "lens lenses"),
        ("es", "Pelicula película"),
        ("ja", "ﾊﾞｯﾃﾘｰ バッテリー"),
        ("ko", "맛 맛이 맛은 맛을"),
        ("ru", "ёлка елки ёлкой"),
        ("pl", "bateria baterii baterią"),
        ("tr", "kumaş KUMAŞI kumaşlar"),
        ("ar", "لَذِيذٌ لذيذ لذيــــذ"),
        ("ar", "خدمة الخدمة والخدمة"),
        ("ko", "배터리 배터리가 배터리는 배터리를 배터리도 배터리에는"),
        ("ko", "디자인 디자인이 디자인은"),
        ("ko", "고양이 고양이가"),
    ],
)
def test_the_forms_of_a_word_share_a_key(lang, forms):
    found = keys(forms, lang)
    assert (len(found), len(set(found))) == (len(forms.split()), 1)


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("en", "bass bas"),
        ("en", "tones ton"),
        ("en", "news new"),
        ("en", "wines win"),
        ("en", "parking park"),
        ("es", "año ano"),
        ("tr", "beğendim beğenmedim"),
        ("tr", "çalışıyor çalışmıyor"),
        ("tr", "sorun sorunsuz"),
        ("cs", "funguje nefunguje"),
        ("pl", "dobry niedobry"),
        ("ru", "удобно неудобно"),
        ("de", "Buch buchen"),
        ("ko", "마을 마"),
        ("ko", "평가 평"),
    ],
)
def test_lookalikes_stay_apart(lang, words):
    assert len(set(keys(words, lang))) == 2


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("bg", "добър лош голям малък"),
        ("cs", "dobrý špatný velký malý"),
        ("de", "gut schlecht groß klein"),
        ("fa", "خوب بد بزرگ کوچک"),
        ("fi", "hyvä huono suuri pieni"),
        ("fr", "bon mauvais grand son"),
        ("id", "bagus buruk besar kecil"),
        ("it", "buono cattivo grande piccolo"),
        ("nl", "goed slecht groot klein"),
        ("pl", "dobry zły duży mały"),
        ("pt", "bom mau grande pequeno"),
        ("ro", "bun rău mare frumos"),
        ("ru", "хороший плохой большой маленький"),
        ("sl", "dober slab velik majhen"),
        ("sv", "bra dålig stor liten"),
        ("tr", "iyi kötü büyük küçük"),
    ],
)
def test_no_list_of_stop_words_takes_the_plainest_opinions(lang, words):
    lexicon = Analyser(stop_words()).lexicon(lang)
    assert [word for word in words.split() if not isinstance(lexicon[word], Word)] == []


def test_a_stated_language_gives_way_only_to_a_text_that_is_plainly_in_another():
    assert spellings("Это не очень удобно, но красиво", lang="en-US") == "не удобно красиво"
    assert analyse(review("这个锅不耐用，不推荐", lang="en")).lang == "zh"
    assert analyse(review("Very good", lang="de")).lang == "de"


def test_a_stated_language_beats_detection():
    assert spellings("die war", lang="de-AT") == ""
    assert spellings("die war", lang="EN_us") == "die war"
    assert analyse(review("Una película para toda la familia", lang="Spanish")).lang == "es"


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Not very durable strings. No, lovely tone.", ["durable"]),
        ("Not only quiet, but cheap", []),
        ("Not one of the loud ones", []),
    ],
)
def test_a_negator_reaches_the_next_keyword_of_its_clause_alone(text, negated):
    found = analyse(review(text))
    assert [w.spelling for w, no in zip(found.words, found.negated, strict=True) if no] == negated


PIECES = [
    "🙂",
    "İSTANBUL",
    " ",
    "电池",
    "'s",
    "a@example.com",
    ". ",
    "𠮷野家",
    "Isn’t",
    "<br>",
    "é",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from(PIECES)).map("".join)] * 2)
def test_each_keyword_stands_at_its_place_in_the_masked_text(title, text):
    found = analyse(review(text, title=title))
    for k, word in enumerate(found.words):
        passage, start, end = found.place(k)
        assert spelling_of(passage.text[start:end], found.lang) == word.spelling
        assert "mail" not in word.spelling


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("A top-of-the-line Wi-Fi", "A|top-of-the-line|Wi-Fi"),
        ("Loud-the amp - a check-in-", "Loud|-|the|amp|-|a|check-in|-"),
        ("-a--b-c", "-|a|-|-|b-c"),
    ],
)
def test_a_hyphen_joins_words_unless_it_is_a_dash(text, tokens):
    assert "|".join(token.written for token in analyse(review(text, lang="en")).tokens) == tokens


def test_nothing_reaches_from_a_title_into_its_text():
    found = analyse(review("the loud hum. It buzzes", title="A check-in not the", lang="en"))
    assert [word.spelling for word in found.words] == ["check", "not", "loud", "hum", "buzzes"]
    assert list(found.positions) == [2, 4, 106, 107, 109]
    assert not any(found.negated)
    assert list(found.offsets) == [-18, -16, -7, -3, 0, 4, 9, 12, 14, 17]
    assert [k for k, opens in enumerate(found.opens) if opens] == [0, 4, 8]


def test_a_review_reads_the_same_among_others_as_alone(monkeypatch):
    monkeypatch.setattr("rgnn.text.analysis._REVIEWS_A_BATCH", 7)
    rng, pieces = random.Random(0), [*PIECES, "-", "not ", "loud", "die war ", "only "]

    def some():
        return "".join(rng.choices(pieces, k=rng.randrange(8)))

    langs = rng.choices([None, "en", "de"], k=80)
    reviews = [review(some(), title=some(), lang=lang) for lang in langs]
    reviews.insert(3, review("loud hum " * 2_000, title="not"))
    assert list(analyse.many(reviews)) == list(map(analyse, reviews))


def test_languages_of_many_texts_are_those_that_the_identifier_gives_each():
    texts = [
        "",
        "LOUD HUM",
        "!",
        "Ово је добро",
        "Ovo je dobro",
        "电池有问题",
        "peli\u0301cula",
        "a",
    ]
    texts += [phrase * n for phrase in ("die war ", "the amp ", "muy bien ") for n in (1, 3, 9)]
    identifier = load_identifier()
    for text, row in zip(texts, _chances(texts), strict=True):
        langs, chances = zip(*identifier.rank(text), strict=True)
        ours = row[list(map(identifier.nb_classes.index, langs))]
        assert ours == pytest.approx(chances, abs=1e-4)


def test_sentences():
    passage = Passage("It came late.Mr. Lee paid 2.50! really? 很好。هل هو جيد؟ نعم")
    assert [passage.text[a:b].strip() for a, b in pairwise(passage.boundaries)] == [
        *("It came late.", "Mr. Lee paid 2.50!", "really?", "很好。", "هل هو جيد؟", "نعم")
    ]


def test_a_very_long_review_is_read_up_to_the_limit():
    assert len(analyse(review("loud hum " * 10_000)).words) == MAX_WORDS_A_REVIEW


def test_piled_up_accents_are_cut_before_they_are_normalised():
    assert len(plain("a" + "\u0301" * 40_000 + "\u0316" * 40_000)) <= 31


def test_a_cached_analysis_follows_an_edit():
    cached = AnalysisCache(analyse)
    first = cached(review("loud"))
    assert cached(review("loud")) is first
    assert all(cached(review("", title="loud")).in_title)
    assert cached(review("quiet")).words[0].spelling == "quiet"


def test_a_cached_analysis_does_not_outlive_its_time(monkeypatch):
    monkeypatch.setattr(cache, "_MAX_SECONDS", 0)
    cached = AnalysisCache(analyse)
    first, lexicon = cached(review("loud")), analyse.lexicon("en")
    cached.expire()
    assert "loud" in lexicon
    assert "loud" not in analyse.lexicon("en")
    assert cached(review("loud")) is not first


def test_the_whole_shops_languages_decide_its_doubtful_reviews():
    spanish = "Una película para niños que emociona mucho a toda la familia"
    english = "These strings keep their bright tone for many weeks, and they were cheap"
    texts = enumerate([spanish, english, spanish, "Ideal"])
    shop = [Review(f"u{k}", "film", 5, text=text) for k, text in texts]
    found = PartitionedReviews.of(shop, Analyser(stop_words()))
    assert found.languages == ("es", "en")
    assert found.language_counts == {"es": 3, "en": 1}
    assert Analyser(stop_words(), ["en"])(review("Ideal")).lang == "en"


def test_a_shop_without_text_is_taken_for_english():
    assert PartitionedReviews.of([review("")], Analyser(stop_words())).language_counts == {"en": 1}


def test_only_a_process_that_was_sent_an_analyser_unloads_what_it_loaded():
    script = """
import pickle, weakref
from rgnn.review import Review
from rgnn.text.analysis import Analyser, unload_if_worker
from rgnn.text.language import load_identifier
from rgnn.text.lemmas import load_dictionary

Analyser({})(Review("u", "i", 5, text="knives", lang="en"))
weights = weakref.ref(load_identifier().nb_ptc)
unload_if_worker()
assert weights() is not None and load_dictionary.cache_info().currsize == 1
pickle.loads(pickle.dumps(Analyser({})))
unload_if_worker()
assert weights() is None and load_dictionary.cache_info().currsize == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)
