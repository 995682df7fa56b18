"""What shops, review tools and public data sets call users and items, and common values.

Each field has ranks of names, best first. A better rank wins; two columns of one rank are
ambiguous. Names are compared as `plain` leaves them.
"""

import re

from rgnn.files.tables.schema import plain

_NUMBER = re.compile(r"(-?\d+)(?:[.,]0+)?")


def status_word(value: str) -> str:
    """As `plain` leaves it, except that -1 is not 1, 1.0 is not 10, and a sign such as ✗ stays."""
    value = value.strip()
    if value.lower() in NO_VALUE:
        return ""
    number = _NUMBER.fullmatch(value)
    return number[1] if number else plain(value) or value


def spellings(text: str) -> frozenset[str]:
    return frozenset(map(plain, text.split()))


def ranks(*texts: str) -> tuple[frozenset[str], ...]:
    return tuple(map(spellings, texts))


EMAILS = ranks(
    "reviewer_email author_email comment_author_email review_user_email user_email",
    "customer_email consumer_email buyer_email email email_address user_email_address "
    "reviewer_email_address customer_email_address e_mail_adresse adresse_e_mail courriel "
    "correo correo_electronico",
)

USERS = ranks(
    "user_id reviewer_id customer_id author_id consumer_id review_consumer_user_id buyer_id "
    "member_id shopper_id client_id account_id customer_number customer_no cust_id "
    "author_steam_id kundennummer kunden_id id_client id_cliente id_usuario id_customer",
    "user",
)
_HANDLES = "product_handle handle product_slug"
HANDLES = spellings(_HANDLES)
ITEMS = ranks(
    "parent_asin",
    "item_id",
    "item",
    "product_id asin business_id movie_id book_id hotel_id listing_id offering_id app_id "
    "game_id recipe_id beer_id beer_beer_id clothing_id course_id restaurant_id place_id "
    "gmap_id anime_id article_id comment_post_id artikelnummer produkt_id id_produit "
    "id_producto id_product",
    "product_external_id external_product_id shopify_product_id",
    _HANDLES,
    "sku product_sku item_sku product_code asins isbn",
    "gtin ean upc",
    "product produkt produit producto",
)

YES = spellings("true yes y t 1 wahr ja vrai oui verdadero sí") | {"✓", "✔"}
NO = spellings("false no n f 0 falsch nein faux non falso")
NO_VALUE = frozenset({"null", "none", "nan", "\\n", "-", "0000-00-00", "0000-00-00 00:00:00"})

GUEST_PREFIX = "guest-"
NO_ROW = frozenset({"0", "-1"})
"""Ids that mean none in a shop's own tables. A data set may well count its ids from 0."""
_STOCK_NAME = re.compile(
    r"""
    (?:guest|gast|invité|invitado|unknown|\[?(?:deleted|removed)\]?|n\.\ ?a\.|no\ name)
    | (?:an\ )?an[oôó]n(?:ym(?:e|ous)?|im[oe]?)?
    | (?:[^\W\d_][^\s\d_]*\ ){0,2}(?:customer|user|buyer|shopper|reviewer|member|kunde|nutzer)
    | (?:cliente?|usu[aá]rio|utente|utilisateur)
        (?:\ (?:de\ |d['’])?(?:amazon|kindle|google|an[oôó]n\w+))?
    | аноним|гость|покупатель|пользователь|匿名\w{0,2}|익명
    | amazon(?:-kunde|\ ?カスタマー)|亚马逊客户
    | (?:\w+\+)?(?:guest|anonymous|no[-_.]?reply|do[-_.]?not[-_.]?reply|no[-_.]?e-?mail)@.*
    """,
    re.VERBOSE | re.IGNORECASE,
)
"""What a site shows, or writes as the address, for everybody who gave no name."""
_MASK = re.compile(r"[*＊•●○]{2}|[^\0-\u024f][*＊○]|^\w{1,2}(?:\.{3,}|…|#{3,}|x{4,}|X{4,})\w{0,2}$")
"""Finds a name that is partly hidden, such as b*****7 or 김*수, which many people can share."""
_DECORATED = re.compile(r"[^\w*]*\*\W*\w{2}[^*]*\*\W*")
"""The stars around a name such as ~**Kim**~ hide nothing."""


def is_shared(user: str, stock_names: bool = True) -> bool:
    """Whether many people go by this name, so that as an id it would merge them."""
    is_stock = stock_names and _STOCK_NAME.fullmatch(user[:100])
    return bool(is_stock or (_MASK.search(user) and not _DECORATED.fullmatch(user[:100])))
