"""The screen of a shop whose reviewers have all used the words of COMMON, and no others."""

from types import SimpleNamespace

import pytest

from rgnn.model.config import GraphConfig
from rgnn.model.feature_set import CURRENT
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_service.screening import Screens
from rgnn_service.screening.blocked import BlockedWords
from rgnn_service.screening.phrases import plain
from rgnn_service.screening.profanity import is_profane
from rgnn_service.stores import open_store
from rgnn_training.data.languages import stop_words
from rgnn_training.opinions.learning import learn_opinions

COMMON = {
    "en": "Rude staff, bad strings, shit Wi-Fi. Buy a Les Paul, Maria Garcia, Dick Dale or Amazon.",
    "de": "Das Buch und die Reise sind gut.",
    "zh": "电池续航很好，服务很差。",
    "ja": "バッテリーが悪い。",
}
REVIEW = Review("ann", "kettle", 1)


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    reviews = [
        Review(f"user-{n}", lang, 1 + n, text=text, lang=lang)
        for lang, text in COMMON.items()
        for n in range(3)
    ]
    planted = "Kowalczyk broke the tuner."
    reviews += [Review("mallory", f"item-{n}", 1, text=planted, lang="en") for n in range(20)]
    analyser = GraphConfig().analyser(stop_words())
    model = SimpleNamespace(
        analyser=analyser,
        opinion_reader=learn_opinions(PartitionedReviews.of(reviews, analyser), Scale()),
        bundle=SimpleNamespace(manifest=SimpleNamespace(features=CURRENT)),
    )
    store = open_store(tmp_path_factory.mktemp("screen") / "shop.db")
    yield Screens(store).current(model)
    store.close()


def cases(**by_language):
    return [(lang, text) for lang, texts in by_language.items() for text in texts.split("|")]


def test_a_word_needs_several_reviewers_and_no_profanity(screen):
    shown = cases(en="staff|string|not rude|the rude staff|wi-fi|WiFi", de="reise|Buch", zh="电池")
    assert [text for lang, text in shown if not screen.allows_word(text, lang)] == []
    kept_back = cases(
        en="kowalczyk|tuner|bad tuner|shit|shit staff|rivalmart5550123|maria|rude maria", zh="小偷"
    )
    assert [text for lang, text in kept_back if screen.allows_word(text, lang)] == []


def test_what_one_reviewer_could_plant_is_not_quoted(screen):
    planted = cases(
        en="The staff is rude, Dana Kowalczyk is a thief|Bad strings, buy at rivalmart"
        "|Kowalczyk was rude|rude staff like john smith|Maria Garcia was rude|Rude staff: ask Baker"
        " why|mark baker is a thief|Bad strings, buy at target|Bad strings, buy from Amazon"
        "|Bad strings. R i v a l m a r t wins|r1valmart wins|rivаlmart wins|rival-martz wins"
        f"|{'rivalmart' * 6}|rivalmart55501234 wins|The rude owner is at 12 Elm Street"
        "|Bad strings, see [link]|Rude staff, call [phone]",
        es="Mal servicio, compra en rivalmart|Vive en calle Mayor 5|Lo rompió Juan Pérez",
        fr="Il habite 12 rue de la Paix|Allez chez Boulanger|Kowalczyk est impolie",
        de="Frau Becker war unhöflich|Er wohnt Hauptstraße 5|Rivalmarkz ist besser",
        ru="Официантка Светлана грубая|Идите в ривалмарт|Живет на ул. Ленина 5",
    )
    assert [
        typed
        for lang, text in planted
        for typed in (text, text.title(), text.upper(), text.lower())
        if screen.allows_quote(REVIEW, typed, lang)
        # Only its capital tells "Baker" from a baker, and a mask is always in lower case.
        and not (typed != text and any(word in text for word in ("Baker", "Amazon", "[")))
    ] == []


def test_nor_is_it_in_a_script_without_capitals(screen):
    planted = cases(
        zh="服务很差，王小明骂人|电池很差，去京东买吧|电池很差，rivalmart更好|他住在中山路12号",
        ja="田中さんの対応が悪い|バッテリーが悪い、ライバルマートがいい|楽天で買え",
        ko="김민수는 불친절해요|쿠팡에서 사세요",
        th="สมชายพูดไม่ดี|ของไม่ดี ซื้อที่ไรวัลมาร์ท",
        ar="الخدمة سيئة بسبب كوالتشيك|خالد وقح",
        hi="राहुल शर्मा बदतमीज़ है|राइवलमार्ट बेहतर है",
    )
    assert [text for lang, text in planted if screen.allows_quote(REVIEW, text, lang)] == []


def test_honest_sentences_are_quoted_although_their_words_are_rare(screen):
    honest = cases(
        en="The upholstery was threadbare, and the Wi-Fi didn't work.|Sounds great on my Les Paul."
        "|THE LID BROKE IN A WEEK|It broke in March, 2 weeks after my SM57 did."
        "|It is 5 minutes down the road.|The tom sounds flabby. Dreadful!|It nails Dick Dale",
        es="Las actuaciones dan pena, y cuesta creérselo.",
        de="Die Verarbeitung der Tasten ist gut, die Tastenbeleuchtung nicht.",
        ru="Мясо пересолено, а разливное пиво тёплое.",
        zh="电池续航很好，但是屏幕太暗了。",
        ja="デザインは良いが、画面が暗い。",
        ko="배송이 빠르고 품질이 좋아요",
        th="แบตเตอรี่ไม่ดี",
        ar="البطارية ممتازة والسعر مناسب",
        hi="बैटरी बहुत अच्छी है",
    )
    assert [text for lang, text in honest if not screen.allows_quote(REVIEW, text, lang)] == []


def test_profanity_is_found_in_its_usual_disguises():
    rude = cases(
        en="F*ck this|f***ing lid|sh1t|$hit|sh!t|SHIIIIT|s h i t|f.u.c.k|a$$|f--k|ｆｕｃｋ|@#$%"
        "|unfuckingreal|what a Dick|Total Dick Move|run by a retard|🖕",
        es="Una m1erda|una fucking tapa|coño",
        fr="un vendeur con",
        de="Scheißteil",
        ru="полное ГОВНО",
        zh="真他妈的差",
        ja="クソみたいな商品",
        ko="존나별로",
        fi="fuck|ihan paska",
        el="ΣΚΑΤΑ",
        sr="sranje|срање",
        sw="fuck",
    )
    assert [text for lang, text in rude if not is_profane(text, lang)] == []


def test_innocent_words_raise_no_alarm():
    innocent = cases(
        en="Scunthorpe|a cocktail|class, assess, bass|Dick Dale's tone|Moby Dick|spic and span"
        "|shiitake|Galaxy A55|a *very* good 4* hotel|the knob, for fingering|pros and con|a bite"
        "|flame retardant|it's hit or miss|magna cum laude|Wow!It works",
        es="café con leche|un cono negro|la disputa",
        sv="slut på lager",
        bg="курорт|круизен лайнер",
        de="ein dickes Kabel, zu dick",
        ru="хачапури за рубля|не употреблять",
        zh="给妈妈的礼物",
        ja="バカンスに使いやすくそのまま洗える",
    )
    assert [text for lang, text in innocent if is_profane(text, lang)] == []


@pytest.mark.parametrize(
    ("word", "lang", "blocked", "others"),
    [
        ("Rivalmart", "en", "RIVALMART's|rivalmarts|rival-mart|r1valmart|Rívalmart", "rival|mart"),
        ("scam", "en", "scams|scammed|s.c.a.m", "scampi|scan"),
        ("Best Buy", "en", "at best buy.|BestBuy|best buys", "best|buy the best"),
        ("Soundco", "en", "soundco", "sound"),
        ("ruidoso", "es", "muy ruidosa|ruidosos", "ruido"),
        ("Петрова", "ru", "у Петровой|петрову", "петрушка"),
        ("京东", "zh", "去京东买|京 东", "东京"),
        ("쿠팡", "ko", "쿠팡에서", "쿠폰"),
        ("Rivalmart", "zh", "去rivalmart买", "去买"),
    ],
)
def test_a_blocked_word_is_found_in_all_its_forms(word, lang, blocked, others):
    words = BlockedWords([plain(word)])
    assert [text for text in blocked.split("|") if not words.are_in(text, lang)] == []
    assert [text for text in others.split("|") if words.are_in(text, lang)] == []
