"""Small invented shops, one a language: what is learned from them, and how they are read."""

import random
import tomllib
from importlib import resources

import numpy as np
import pytest

from rgnn.model.config import GraphConfig
from rgnn.model.review_table import ReviewTable
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn.text.corpus import Corpus
from rgnn.text.cues import Cue, grammar
from rgnn_training.data.languages import stop_words
from rgnn_training.opinions import learn_opinions

# Each has its aspects, its praise and its complaints. The shop never sees what follows a "+".
SHOPS = {
    "fr": (
        "batterie|housse|télécommande",
        "La {} est très bonne|La {} est parfaite|+La {} fonctionne bien|{} pas chère",
        "La {} est mauvaise|La {} est fragile|+La {} ne fonctionne pas|La {} n'est pas bonne"
        "|La {} ne marche plus|La {} est trop grande",
    ),
    "de": (
        "Akku|Deckel|Schalter",
        "Der {} ist sehr gut|Der {} ist toll|+Der {} funktioniert prima|Der {} ist nicht schlecht",
        "Der {} ist schlecht|Der {} ist kaputt|+Der {} funktioniert nicht|Der {} ist nicht gut"
        "|Der {} funktioniert leider gar nicht|Der {} gefällt mir nicht",
    ),
    "pt": (
        "bateria|tela|tampa",
        "A {} é muito boa|A {} é ótima|+Adorei a {}|A {} não é ruim",
        "A {} é péssima|A {} é muito fraca|+A {} não funciona|A {} não é boa",
    ),
    "it": (
        "batteria|custodia|tastiera",
        "La {} è molto buona|La {} è ottima",
        "La {} è pessima|La {} è scadente|+La {} non funziona",
    ),
    "nl": (
        "batterij|kabel|knop",
        "De {} is erg goed|De {} is prima|+De {} is niet slecht",
        "De {} is slecht|De {} is kapot|+De {} werkt niet|De {} is niet goed",
    ),
    "cs": (
        "baterie|klávesnice|nabíječka",
        "{} je velmi dobrá|{} je skvělá|+{} není špatná",
        "{} je špatná|{} je hrozná|+{} nefunguje|{} není dobrá",
    ),
    "tr": (
        "batarya|ekran|kamera",
        "{} çok iyi|{} harika|+{} kötü değil",
        "{} çok kötü|{} berbat|+{} iyi değil|{} hiç güzel değildi|{} çalışmıyor",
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
        "{}很好|{}非常棒|+{}不错|{}不差",
        "{}很差|{}非常糟糕|+{}不好|{}不太好|{}不耐用|对{}不是很满意",
    ),
    "ja": (
        "バッテリー|画面|音質",
        "{}がとても良いです|{}は最高です|+{}が良かったです|{}は悪くない",
        "{}が悪いです|{}は最悪です|+{}は良くないです|{}が良くありません|{}は良くなかった",
    ),
    "ko": (
        "배터리|카메라|스피커",
        "{}가 정말 좋아요|{}는 훌륭합니다|+{}는 나쁘지 않아요",
        "{}가 너무 나빠요|{}는 별로예요|+{}가 좋지 않아요|{}가 안 좋아요|{}가 안좋아요",
    ),
    "fi": (  # It has no list.
        "akku|näyttö|kamera",
        "Erinomainen {}|Loistava {}|{} on erinomainen",
        "Huono {}|Surkea {}|{} on surkea",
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


@pytest.mark.parametrize("lang", SHOPS)
def test_a_shops_aspects_are_learned_and_their_tones_are_read(lang):
    analyser = GraphConfig().analyser(stop_words(), [lang])
    reader = learn_opinions(ReviewTable.of(invented(lang), analyser), Scale())
    aspects, praise, complaints = (own.replace("+", "").split("|") for own in SHOPS[lang])
    assert sorted(aspect.name for aspect in reader.aspects) == sorted(aspects)

    tones = dict.fromkeys(praise, 1) | dict.fromkeys(complaints, -1)
    texts = {sentence(frame, aspects[0], lang): tone for frame, tone in tones.items()}
    corpus = Corpus.of(analyser(Review("u", "i", 3, text=text, lang=lang)) for text in texts)
    # These stars lean neither way, so the words must decide.
    votes = reader.read(corpus.tokens, np.full(len(texts), 3.5)).votes()
    read = dict(zip(votes.review.tolist(), votes.tone.tolist(), strict=True))
    assert {text: read.get(k, 0) for k, text in enumerate(texts)} == texts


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
