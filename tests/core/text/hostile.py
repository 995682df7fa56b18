"""Texts that repeat a short unit, which is how a pattern is made to backtrack."""

import random

from rgnn.review import MAX_TEXT_LENGTH

_SIGNS = "aA109é好ก٣Ａİ🙂.,:;!?-_'’\"/+()[]<>&#=%$@…。"
_PARTS = """
    ab abc 12 555 0123 .com .co .so/ .ly/ www. :// http:// gmail example.com [at] (dot) &amp; amp;
    &#64; &lt; <b> </b> <a <!-- --> <script> x=y x=' [link] n't Mr. ++
"""
PIECES = [
    *_SIGNS,
    *_PARTS.split(),
    *[
        " ",
        " ",
        " ",
        "\n",
        "\x01",
        "\x92",
        "\u200b",
        "\u200d",
        "\u0301",
        "\u0316",
        "\u0f73",
        "\ufe0f",
    ],
    *[" at ", " dot ", "not ", "not only ", "call ", "skype:", "hinge ", "HINGE ", "212-555-0123"],
]
KNOWN = [
    ("", "a'", "@"),
    ("", "a.", "@example.com"),
    ("", "a@", ""),
    ("", "abc@", ""),
    ("", "a@b.co ", ""),
    ("", "a at b.com ", ""),
    ("", "a dot ", "at gmail.com"),
    ("", "a.b.com ", ""),
    ("", "a.so/b ", ""),
    ("", "555-0123, ", ""),
    ("", "1234567x", ""),
    ("", "1 ", ""),
    ("", "1.1 ", ""),
    ("", "@abc ", ""),
    ("&", "amp;", ""),
    ("<a", " ", ""),
    ("<a ", "x=y ", ""),
    ("", "<b>", ""),
    ("", "&lt;", ""),
    ("a", "\u0316\u0301", ""),
    ("", "\ufe0f", ""),
    ("a", ".com", ""),
    ("not ", "-", " hinge"),
]


def units(count, seed=0):
    """The known kinds, then `count` random ones: a head, a unit to repeat, and a tail."""
    rng = random.Random(seed)

    def some(least, most):
        return "".join(rng.choices(PIECES, k=rng.randint(least, most)))

    return KNOWN + [(some(0, 2), some(1, 4), some(0, 2)) for _ in range(count)]


def repeated(head, unit, tail, length=MAX_TEXT_LENGTH):
    return head + unit * ((length - len(head + tail)) // len(unit)) + tail
