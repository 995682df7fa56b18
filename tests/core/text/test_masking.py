import pytest

from rgnn.review import Review
from rgnn.text.analysis import Analyser
from rgnn.text.masking import MAX_READ, masked
from rgnn_training.data.languages import stop_words

analyse = Analyser(stop_words(), ("en", "es"))

ADDRESSES = [
    "ann@example.com",
    "ann@x.test",
    "12345@163.com",
    "Zoë.O'Neil+shop@mail.example.co.uk",
    "mailto:ann@example.com",
    "анна@почта.рф",
    "ann @ example.com",
    "ann@example. com",
    "ann@gmail",
    "ann@yahoo",
    "ann@hotmail, com",
    "ann [at] example [dot] com",
    "ann(at)example.com",
    "ann_at_example.com",
    "ann[@]example[.]com",
    "ann at example dot com",
    "ann dot lee at example dot co dot uk",
    "ana arroba example punto es",
    "dana84 at gmail.com",
    "dana84 at gmail",
    "dana84 at example.com",
    "dana.co at gmail.com",
    "ann AT yahoo.co.uk",
    "ann at outlook.com",
    "ann＠example.jp",
    "ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ",
    "𝐚𝐧𝐧@𝐞𝐱𝐚𝐦𝐩𝐥𝐞.𝐜𝐨𝐦",
    "ann&#64;example&#x2e;com",
    "ann&amp;amp;commat;example.com",
    "a\u00adnn\u200d@exam\u200bple\u2060.com",
    "zoë\u200c\u034f\u200e@example\ufe0f.com",
    "<b>da</b>na<wbr>@<span class=x>example</span>.com",
    "dana84\nat\tgmail.com",
    pytest.param("a" * 200 + "@example.com", id="long name"),
]
LINKS = [
    "https://example.com/u/ann?id=7&copy=1",
    "HTTP://EXAMPLE.COM",
    "ftp://10.0.0.1/ann",
    "www.example.com",
    "www dot example dot com",
    "ｈｔｔｐ：／／ｅｘａｍｐｌｅ．ｃｏｍ",
    "bit.ly/3xAb",
    "BIT.LY/ann",
    "bit.\u200bly&#47;3xAb",
    "shop.example.com/x",
    "shop.example.com",
    "Example.Com/ann",
    "example.co.uk/ann",
    "example.com:8080/ann",
    "example.com?ref=ann",
    "tienda.es/ofertas",
    "negozio.it/chitarre",
    "example.shop/p/123",
    "youtu.be/abcdef",
    "t.me/ann",
    "wa.me/12125550123",
    "example.com/?to=ann@example.com",
    pytest.param("https://example.com/" + "secret/" * 280 + "x", id="long path"),
]
HANDLES = ["@dana84", "@dana.kowalczyk", "@DanaKowalczyk", "＠dana_k"]
NUMBERS = [
    "555-0123",
    "(212) 555-0123",
    "(212)5550123",
    "212.555.0123",
    "212/555-0123",
    "2125550123",
    "1-800-555-0100",
    "212-555-0123 ext. 12",
    "+1 212 555 0123",
    "+12125550123",
    "+44 (0)20 7946 0958",
    "(+34) 612 345 678",
    "+33.6.12.34.56.78",
    "0044 20 7946 0958",
    "44 20 7946 0958",
    "2 1 2 5 5 5 0 1 2 3",
    "020 7946 0958",
    "07700 900123",
    "07700900123",
    "(02) 5550 1234",
    "0491 570 006",
    "06 12 34 56 78",
    "06.12.34.56.78",
    "06/12/34/56/78",
    "06-12345678",
    "030/1234567",
    "0171 1234567",
    "(030) 12345678",
    "079 123 45 67",
    "612 345 678",
    "612 34 56 78",
    "612345678",
    "91 123 45 67",
    "347 1234567",
    "(11) 91234-5678",
    "55 1234 5678",
    "8 (912) 345-67-89",
    "8-912-345-67-89",
    "89123456789",
    "98765 43210",
    "138 1234 5678",
    "13812345678",
    "010-1234-5678",
    "9123 4567",
    "212\u00a0555\u20110123",
    "212-555-\n0123",
    "212\u200b-555-01\u200d23",
    "０３－１２３４－５６７８",
    "٠٥٠ ١٢٣ ٤٥٦٧",
    "९८७६५ ४३२१०",
]


@pytest.mark.parametrize(
    ("mask", "detail"),
    [
        pytest.param(mask, *getattr(detail, "values", [detail]), id=getattr(detail, "id", None))
        for mask, details in [
            ("[e-mail]", ADDRESSES),
            ("[link]", LINKS),
            ("[handle]", HANDLES),
            ("[phone]", NUMBERS),
        ]
        for detail in details
    ],
)
def test_a_contact_detail_is_masked_and_gives_no_keyword(mask, detail):
    found = analyse(Review("u", "i", 5, title=detail, text=f"Loud hum: {detail}, sadly."))
    assert (found.title.text, found.text.text) == (mask, f"Loud hum: {mask}, sadly.")
    assert [word.spelling for word in found.words] == ["loud", "hum", "sadly"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Write to ann at example.com", "Write to [e-mail]"),
        ("Questions to ann@exam...", "Questions to [e-mail]..."),
        ("Ask dana84@example", "Ask [e-mail]"),
        ("My number is 20 12 34 56", "My number is [phone]"),
        ("Great...ann@example.com", "Great...[e-mail]"),
        ("Ann <ann@example.com>", "Ann <[e-mail]>"),
        ("请联系ann@example.com谢谢", "请联系[e-mail]谢谢"),
        ("见https://example.com/a很好用", "见[link]很好用"),
        ("Photos (see bit.ly/3xAb).", "Photos (see [link])."),
        ("Follow me @Dana", "Follow me [handle]"),
        ("Skype: dana84", "Skype: [handle]"),
        ("Call 555 0123", "Call [phone]"),
        ("Tel: 20 12 34 56", "Tel: [phone]"),
        ("Тел. 345-67-89", "Тел. [phone]"),
        ("Ring tel2125550123", "Ring tel[phone]"),
        ("(212-555-0123)", "([phone])"),
        ("Room 12 212-555-0123 24 hours", "Room 12 [phone] 24 hours"),
        ("212-555-0123/212-555-0124", "[phone]/[phone]"),
        ("07700 900123 / 020 7946 0958", "[phone] / [phone]"),
        ("Ask Ann 612 345 678. 5 stars", "Ask Ann [phone]. 5 stars"),
        ("Ask Ann 0171 1234567 (24 hours)", "Ask Ann [phone] (24 hours)"),
        ("To order: 1-800-555-0100", "To order: [phone]"),
        ("Missing part: (212) 555-0123", "Missing part: [phone]"),
        ("Thanks a lot. 212-555-0123", "Thanks a lot. [phone]"),
    ],
)
def test_the_words_around_a_detail_stay(written, shown):
    assert masked(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "$1299.99 (2024), 1.299,99 €, 1 299 000 ₽, €612 345 678 and $515.00/545.00",
        "It runs version 6.5.4.1122 or 10.0.19045.3803, at 192.168.100.200.",
        "Bought on 2019-05-12 and returned on 03.06.2019 10:30, then 09/07/11 2011.",
        "Best before 07.12.2015. 75 cl.",
        "We came in 2005-2006 (room 1204), in 2019 2020 2021 and 06/02-06/05.",
        "Open 0600-1100 and 09.30-11.45, for 1,250,000 or 600 000 000 guests.",
        "Rated 8/4/8/4/16, 12oz @ 5.5%, with 10-46 or .010 .013 .017 or 09 11 16 24 32 42 strings.",
        "Sizes 36 38 40 42 44, 1920x1080, 120 x 200 x 2500 mm, 500-1000 mA and 455-1024 Hz.",
        "ISBN 978-0-306-40615-7, 9780306406157, 0-306-40615-2 and ISBN: 0306406152.",
        "Order 112-1234567-1234567, order #2125550123, UPC 012345678905, part no. 212-555-0123.",
        "A JCM800 2203, a WH-1000XM4, an MX-555-0123, an SN2125550123 and a 073-3150-406.",
        "At 40.712776, -74.005974 the gain is +12.50 13.50 and π is 3.14159265.",
        "Bottle @ home. Good at home.It was $69@night, @home and @Marriott. Cr@p.",
        "Cheaper at example.com, as I bought @ Amazon.com or looked at yahoo.com.",
        "She works at Comcast and laughed at me.It was a polka dot dress.",
        "It is great.It works, good.so/so, nice.In/out, and free.TV/Internet. Awww.so cute.",
        "Run setup.exe, read manual.pdf and README.md, use node.js/npm, 12fl.oz/355ml.",
        "Press <Enter>, <Ctrl>+<B> or <Select>. <grin> I <3 it.",
        "If temp<max and level>min, or a<b and c>d, or 1 < 2 > 0.",
        "Use salt&not sugar, a guitar&amp, rooms #1&#2, R&D; and this&notthat;",
        "👨\u200d👩\u200d👧 ❤\ufe0f 🏳\ufe0f\u200d🌈 and می\u200cخواهم keep their joiners.",
    ],
)
def test_ordinary_text_stays(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Nice &amp; small.<br />So\n\nit  is", "Nice & small. So it is"),
        ("a<BR>b<br/ >c</P>d<P>e<o:p></o:p>f&amp;lt;br&amp;gt;g", "a b c d e f g"),
        ("<B>Loud</B> <font size=-1>hum</font>, <i>sadly", "Loud hum, sadly"),
        ("<a href=\"https://example.com/?a>b\" download>Photos</a><img src=x alt=''>", "Photos"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        ("a<!-- <b>x</b> --><style>p {top: 0}</style><script>if (a<b) x()</script>b", "a b"),
        ("&lt;Enter&gt; caf&eacute; &#34;x&#x22; &#146; &nbsp y", '<Enter> café "x" ’ y'),
    ],
)
def test_real_markup_goes(written, shown):
    assert masked(written) == shown


@pytest.mark.parametrize("detail", ["secret.name at gmail.com", "+1 212 555 0123", "bit.ly/3xAb"])
def test_the_cut_of_a_long_text_leaves_no_part_of_a_detail_or_a_word(detail):
    for kept in range(len(detail) + 8):
        shown = masked(f"{'la ' * MAX_READ}"[kept - MAX_READ :] + f"{detail} hinge {'la ' * 900}")
        assert shown.endswith("…")
        assert set(shown[:-1].split()[1:]) <= {"la", "hinge", "[e-mail]", "[phone]", "[link]"}


def test_padding_does_not_push_a_detail_over_the_cut():
    assert masked("dana84" + "\u200b" * 50_000 + "<b></b>" * 5_000 + "@example.com") == "[e-mail]"


def test_a_link_does_not_decide_the_language():
    link = "https://example.com/" + "the-best-strings-that-you-will-ever-find-" * 15
    review = Review("u", "i", 5, text=f"{link} Una película para niños que emociona a la familia")
    assert analyse(review).lang == "es"


@pytest.mark.parametrize(
    "number",
    [
        "4111 1111 1111 1111",
        "5500-0000-0000-0004",
        "378282246310005",
        "GB82 WEST 1234 5698 7654 32",
        "BE68 5390 0754 7034",
        "DE89370400440532013000",
        "123-45-6789",
    ],
)
def test_card_bank_and_social_security_numbers_are_masked(number):
    assert masked(f"They sent {number} to me.") == "They sent [account] to me."


@pytest.mark.parametrize(
    "number", ["4111 1111 1111 1112", "2016 2017 2018 2019", "SM58 with 2500 ohms"]
)
def test_numbers_that_fail_their_check_digits_stay(number):
    assert masked(f"Serial {number}.") == f"Serial {number}."
