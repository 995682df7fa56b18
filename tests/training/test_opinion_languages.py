"""Small invented shops, one a language: what is learned from them, and how they are read."""

import random
import tomllib
from functools import cache
from importlib import resources

import numpy as np
import pytest

from rgnn.model.config import GraphConfig
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn.text.corpus import Corpus
from rgnn.text.cues import Cue, grammar
from rgnn_training.data.languages import stop_words
from rgnn_training.opinions.learning import learn_opinions

# Each has its aspects, its praise and its complaints. The shop never sees what follows a "+".
SHOPS = {
    "fr": (
        "batterie|housse|télécommande",
        "La {} est très bonne|La {} est parfaite|+La {} fonctionne bien|{} pas chère"
        "|La {} n'est pas mauvaise|La {} est trop belle",
        "La {} est mauvaise|La {} est fragile|+La {} ne fonctionne pas|La {} n'est pas bonne"
        "|La {} ne marche plus|La {} est trop grande|La {} est un peu chère",
    ),
    "de": (
        "Akku|Deckel|Schalter",
        "Der {} ist sehr gut|Der {} ist toll|+Der {} funktioniert prima|Der {} ist nicht schlecht"
        "|Toller {} nicht teuer|Der {} ist gut zu bedienen|Der {} ist sehr zu empfehlen",
        "Der {} ist schlecht|Der {} ist kaputt|+Der {} funktioniert nicht|Der {} ist nicht gut"
        "|Der {} funktioniert leider gar nicht|Der {} gefällt mir nicht"
        "|Der {} ist zu gross|Der {} gefällt mir nicht so gut",
    ),
    "pt": (
        "bateria|tela|tampa",
        "A {} é muito boa|A {} é ótima|+Adorei a {}|A {} não é ruim|A {} é boa demais",
        "A {} é péssima|A {} é muito fraca|+A {} não funciona|A {} não é boa|A {} é grande demais",
    ),
    "it": (
        "batteria|custodia|tastiera",
        "La {} è molto buona|La {} è ottima",
        "La {} è pessima|La {} è scadente|+La {} non funziona",
    ),
    "nl": (
        "batterij|kabel|knop",
        "De {} is erg goed|De {} is prima|+De {} is niet slecht",
        "De {} is slecht|De {} is kapot|+De {} werkt niet|De {} is niet goed|De {} is te groot",
    ),
    "cs": (
        "baterie|klávesnice|nabíječka",
        "{} je velmi dobrá|{} je skvělá|+{} není špatná",
        "{} je špatná|{} je hrozná|+{} nefunguje|{} není dobrá",
    ),
    "tr": (
        "batarya|ekran|kamera",
        "{} çok iyi|{} harika|+{} kötü değil|{} sorun çıkarmıyor",
        "{} çok kötü|{} berbat|+{} iyi değil|{} hiç güzel değildi|{} çalışmıyor|{} dolmuyor",
    ),
    "id": (
        "baterai|layar|kamera",
        "{} sangat bagus|{} mantap",
        "{} sangat buruk|{} jelek|+{} tidak bagus",
    ),
    "vi": ("pin|loa|màn hình", "{} rất tốt|{} đẹp", "{} rất tệ|{} kém|+{} không tốt"),
    "th": ("แบตเตอรี่|กล้อง|ราคา", "{}ดีมาก|{}เยี่ยม", "{}แย่มาก|{}ห่วย|+{}ไม่ดี|{}ไม่ค่อยดี"),
    "ar": (
        "البطارية|الشاشة|الخدمة",
        "{} ممتازة|{} جيدة جدا",
        "{} سيئة|{} ضعيفة جدا|+{} ليست جيدة|{} لا تعمل",
    ),
    "hi": (
        "बैटरी|स्क्रीन|आवाज़",
        "{} बहुत अच्छी है|{} शानदार है",
        "{} बहुत खराब है|{} बेकार है|+{} अच्छी नहीं है",
    ),
    "zh": (
        "电池|屏幕|服务",
        "{}很好|{}非常棒|+{}不错|{}不差|{}也不贵",
        "{}很差|{}非常糟糕|+{}不好|{}不太好|{}不耐用|对{}不是很满意|{}一点都不耐用",
    ),
    "ja": (
        "バッテリー|画面|音質",
        "{}がとても良いです|{}は最高です|+{}が良かったです|{}は悪くない",
        "{}が悪いです|{}は最悪です|+{}は良くないです|{}が良くありません|{}は良くなかった"
        "|{}はあまり良いとは言えません",
    ),
    "ko": (
        "배터리|카메라|스피커",
        "{}가 정말 좋아요|{}는 훌륭합니다|+{}는 나쁘지 않아요|{}는 좋지만 비싸요",
        "{}가 너무 나빠요|{}는 별로예요|+{}가 좋지 않아요|{}가 안 좋아요|{}가 안좋아요"
        "|{}가 좋지 않던데요",
    ),
    "da": (
        "batteri|kamera|kabel",
        "{} er meget godt|{} er perfekt|+{} er ikke dårligt",
        "{} er dårligt|{} er defekt|+{} virker ikke|{} er for stort",
    ),
    "no": (
        "batteri|kamera|deksel",
        "{} er veldig bra|{} er perfekt|+{} er ikke dårlig",
        "{} er dårlig|{} er elendig|+{} fungerer ikke",
    ),
    "fi": (
        "akku|näyttö|kamera",
        "{} on todella hyvä|{} on loistava|+{} ei ole huono",
        "{} on huono|{} on surkea|+{} ei toimi|{} on liian iso",
    ),
    "hu": (
        "kijelző|kamera|kábel",
        "A {} nagyon jó|A {} kiváló|+A {} nem rossz",
        "A {} nagyon rossz|A {} pocsék|+A {} nem működik",
    ),
    "ro": (
        "baterie|tastatură|husă",
        "{} este foarte bună|{} e excelentă|+{} nu e rea",
        "{} este proastă|{} e groaznică|+{} nu funcționează",
    ),
    "el": (
        "μπαταρία|οθόνη|κάμερα",
        "Η {} είναι πολύ καλή|Η {} είναι τέλεια",
        "Η {} είναι κακή|Η {} είναι χάλια|+Η {} δεν είναι καλή",
    ),
    "bg": (
        "батерия|камера|клавиатура",
        "{}та е много добра|{}та е отлична",
        "{}та е лоша|{}та е ужасна|+{}та не работи",
    ),
    "he": (
        "הסוללה|המצלמה|המקלדת",
        "{} ממש טובה|{} מעולה|+{} לא רעה",
        "{} ממש גרועה|{} נוראית|+{} לא עובדת|{} גדולה מדי",
    ),
    "fa": (
        "باتری|دوربین|صفحه",
        "{} خیلی خوب است|{} عالی است|+{} بد نیست",
        "{} خیلی بد است|{} افتضاح است|+{} خوب نیست",
    ),
    "sk": (
        "batéria|klávesnica|nabíjačka",
        "{} je veľmi dobrá|{} je skvelá|+{} nie je zlá",
        "{} je zlá|{} je hrozná|+{} nefunguje",
    ),
    "sl": (
        "baterija|kamera|tipkovnica",
        "{} je zelo dobra|{} je odlična|+{} ni slaba",
        "{} je slaba|{} je grozna|+{} ne deluje",
    ),
    "hr": (
        "baterija|kamera|tipkovnica",
        "{} je jako dobra|{} je odlična|+{} nije loša",
        "{} je loša|{} je užasna|+{} ne radi",
    ),
    "sr": (
        "батерија|камера|тастатура",
        "{} је веома добра|{} је одлична|+{} није лоша",
        "{} је лоша|{} је ужасна|+{} не ради",
    ),
    "ca": (
        "bateria|pantalla|funda",
        "La {} és molt bona|La {} és perfecta",
        "La {} és dolenta|La {} és horrible|+La {} no funciona",
    ),
    "lt": (
        "baterija|kamera|klaviatūra",
        "{} labai gera|{} puiki|+{} nebloga",
        "{} labai bloga|{} prasta|+{} neveikia|{} nėra gera|{} per didelė",
    ),
    "lv": (
        "baterija|kamera|tastatūra",
        "{} ir ļoti laba|{} ir lieliska|+{} nav slikta",
        "{} ir slikta|{} ir briesmīga|+{} nedarbojas",
    ),
    "et": (
        "aku|ekraan|kaamera",
        "{} on väga hea|{} on suurepärane|+{} pole halb",
        "{} on halb|{} on kehv|+{} ei tööta",
    ),
    "ms": (
        "bateri|skrin|kamera",
        "{} sangat bagus|{} terbaik",
        "{} sangat teruk|{} rosak|+{} tak berfungsi",
    ),
    "bn": ("ব্যাটারি|ক্যামেরা|ডিসপ্লে", "{} খুব ভালো|{} চমৎকার|+{} খারাপ না", "{} খুব খারাপ|{} বাজে|+{} ভালো না"),
    "tl": (
        "baterya|tela|kulay",
        "Maganda ang {}|Sobrang ganda ng {}",
        "Pangit ang {}|Sira ang {}|+Hindi maganda ang {}",
    ),
    "gl": (  # It has no list.
        "batería|pantalla|funda",
        "Excelente {}|Estupenda {}|A {} é excelente",
        "Pésima {}|Horrible {}|A {} é horrible",
    ),
}


def sentence(frame, aspect, lang):
    text = frame.format(aspect)
    return text[0].upper() + text[1:] + ("。" if lang in ("ja", "zh") else ". ")


def invented(lang):
    """A review judges two aspects, and its stars follow both judgements."""
    aspects, *frames = SHOPS[lang]
    seen = [own.partition("|+")[0].split("|") for own in frames]
    rng = random.Random(0)
    for n in range(120):
        mood = rng.choice((0.1, 0.1, 0.8))
        sides = [int(rng.random() < mood) for _ in range(2)]
        said = zip(rng.sample(aspects.split("|"), 2), sides, strict=True)
        text = "".join(sentence(rng.choice(seen[side]), aspect, lang) for aspect, side in said)
        yield Review(f"user-{n}", f"item-{n % 7}", 5 - 2 * sum(sides), text=text, lang=lang)


@cache
def learned(lang):
    analyser = GraphConfig().analyser(stop_words(), [lang])
    return analyser, learn_opinions(PartitionedReviews.of([*invented(lang)], analyser), Scale())


def tones_of(texts, lang, stars):
    analyser, reader = learned(lang)
    corpus = Corpus.of(analyser(Review("u", "i", 3, text=text, lang=lang)) for text in texts)
    votes = reader.read(corpus.tokens, np.full(len(texts), stars)).votes()
    read = dict(zip(votes.review.tolist(), votes.tone.tolist(), strict=True))
    return {text: read.get(k, 0) for k, text in enumerate(texts)}


@pytest.mark.parametrize("lang", SHOPS)
def test_a_shops_aspects_are_learned_and_their_tones_are_read(lang):
    aspects, praise, complaints = (own.replace("+", "").split("|") for own in SHOPS[lang])
    assert sorted(aspect.name for aspect in learned(lang)[1].aspects) == sorted(aspects)

    tones = dict.fromkeys(praise, 1) | dict.fromkeys(complaints, -1)
    texts = {sentence(frame, aspects[0], lang): tone for frame, tone in tones.items()}
    # These stars lean neither way, so the words must decide.
    assert tones_of(texts, lang, 3.5) == texts


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("de", "Der Deckel lässt sich nicht öffnen."),
        ("ja", "バッテリーが充電できません。"),
        ("pt", "A tela não liga."),
        ("fa", "باتری کار نمی‌کند."),
    ],
)
def test_a_denied_verb_complains_unless_the_stars_are_high(lang, text):
    assert [tones_of([text], lang, stars)[text] for stars in (1, 3, 5)] == [-1, -1, 0]


def test_a_chinese_adjective_between_two_aspects_judges_the_first():
    analyser, reader = learned("zh")
    corpus = Corpus.of([analyser(Review("u", "i", 3, text="电池好屏幕差", lang="zh"))])
    votes = reader.read(corpus.tokens, np.array([3.5])).votes()
    names = [reader.aspects[aspect].name for aspect in votes.aspect]
    assert dict(zip(names, votes.tone.tolist(), strict=True)) == {"电池": 1, "屏幕": -1}


def test_a_verb_that_holds_its_own_negator_is_a_word_of_complaint():
    analyser, reader = learned("tr")
    tokens = Corpus.of([analyser(Review("u", "i", 3, text="Batarya dolmuyor.", lang="tr"))]).tokens
    _, forms = reader.complaint_words(reader.parse(tokens), np.array([3.5]))
    assert [tokens.distinct[form].spelling for form in forms] == ["batarya", "dolmuyor"]


def test_one_shops_language_has_no_list():
    assert [lang for lang in SHOPS if grammar(lang).cues("a", "a", "a") & Cue.UNLISTED] == ["gl"]


def test_every_list_loads_and_no_word_is_both_praise_and_blame():
    files = [f for f in resources.files("rgnn.text.cues").iterdir() if f.name.endswith(".toml")]
    assert len(files) > 20
    for file in files:
        assert not grammar(file.name.removesuffix(".toml")).cues("a", "a", "a") & Cue.UNLISTED
        lists = tomllib.loads(file.read_text("utf-8"))
        praise, blame = (
            {word for name in (side, f"mild_{side}") for word in lists.get(name, "").split()}
            for side in ("praise", "blame")
        )
        assert not praise & blame, file.name
