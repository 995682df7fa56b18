"""What shops, review tools and public data sets call their columns.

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


def _words(text: str) -> frozenset[str]:
    return frozenset(map(plain, text.split()))


def _ranks(*ranks: str) -> tuple[frozenset[str], ...]:
    return tuple(map(_words, ranks))


EMAILS = _ranks(
    "reviewer_email author_email comment_author_email review_user_email user_email",
    "customer_email consumer_email buyer_email email email_address user_email_address "
    "reviewer_email_address customer_email_address e_mail_adresse adresse_e_mail courriel "
    "correo correo_electronico",
)

NAMES = {
    "user": _ranks(
        "user_id reviewer_id customer_id author_id consumer_id review_consumer_user_id buyer_id "
        "member_id shopper_id client_id account_id customer_number customer_no cust_id "
        "author_steam_id kundennummer kunden_id id_client id_cliente id_usuario id_customer",
        "user",
    )
    + EMAILS,
    "item": _ranks(
        "parent_asin",
        "item_id",
        "item",
        "product_id asin business_id movie_id book_id hotel_id listing_id offering_id app_id "
        "game_id recipe_id beer_id beer_beer_id clothing_id course_id restaurant_id place_id "
        "gmap_id anime_id article_id comment_post_id artikelnummer produkt_id id_produit "
        "id_producto id_product",
        "product_external_id external_product_id shopify_product_id",
        "product_handle handle product_slug",
        "sku product_sku item_sku product_code asins isbn",
        "gtin ean upc",
        "product produkt produit producto",
    ),
    "rating": _ranks(
        "review_rating reviews_rating review_score review_stars review_overall",
        "rating overall stars star_rating overall_rating ratings_overall user_rating "
        "reviewer_score rating_value meta_rating sterne bewertung valoracion puntuacion",
        "score ratings star product_rating book_rating estrellas etoiles",
        "grade",
    ),
    "title": _ranks(
        "review_title reviews_title review_headline review_summary comment_title "
        "review_comment_title",
        "headline uberschrift",  # Beside a headline, `title` is the product's.
        "title titel titre titulo",
        "summary heading subject",
    ),
    "text": _ranks(
        "review_text reviews_text review_body review_content review_message product_comment",
        "text body content review",
        "comment comments comment_content comment_text message detail feedback reviews "
        "kommentar bewertungstext commentaire comentario resena texte texto",
        "review_comment_message review_comment user_comment user_review customer_review",
    ),
    "time": _ranks(
        "unix_review_time comment_date_gmt date_created_gmt review_created_utc",
        "time timestamp created_at date_created created creation_date created_date created_on "
        "created_time submission_time submission_date submitted_at review_creation_date "
        "review_submission_date review_created review_created_at",
        "review_date reviews_date comment_date feedback_date reviewed_at date_of_review",
        "date datetime review_time datum fecha",
        "date_added date_add published_at published_date date_published posted_at date_posted at",
    ),
    "updated": _ranks(
        "updated",
        "updated_at date_updated edited_at modified_at date_modified last_modified last_updated "
        "last_modification_time timestamp_updated",
    ),
    "lang": _ranks("lang", "language review_language language_code", "locale content_locale"),
    "id": _ranks("review_id", "comment_id id_product_comment", "id"),
}

PROS_AND_CONS = _words(
    "pros cons review_pros review_cons positive_review negative_review review_positive "
    "review_negative positives negatives advantages disadvantages vorteile nachteile avantages "
    "inconvenients ventajas desventajas достоинства недостатки"
)
NOT_REVIEW_TEXT = _words(
    "name title author reviewer address location city country nationality region product item "
    "category categories genre genres tags brand variant url date time reply response answer "
    "status type source agent company business hotel movie film book size color colour"
)
"""A column whose name has one of these words holds no review text, however wordy its cells are."""

DISPLAY_NAMES = _words(
    "author reviewer customer name user_name reviewer_name author_name customer_name full_name "
    "display_name reviewer_display_name nickname user_nickname profile_name comment_author "
    "review_username reviews_username review_profile_name consumer_name consumer_display_name"
)

# Moderation: a status column holds a word, the two kinds of flag hold yes, no or a date.
STATUS_COLUMNS = _words(
    "status state review_status review_state moderation_status moderation_state moderation curated "
    "publish_status published_status publication_status approval_status status_id status_code "
    "visibility statut estado"
)
PLACE_COLUMNS = _words("state estado")  # These may hold part of an address.
ADDRESS_COLUMNS = _words("city town zip zip_code postcode postal_code ciudad cidade cep")
SHOWN_FLAGS = _words(
    "published is_published publish approved is_approved comment_approved visible is_visible "
    "public is_public active is_active enabled is_enabled validate"
)
HIDDEN_FLAGS = _words(
    "hidden is_hidden hidden_at deleted is_deleted deleted_at archived is_archived archived_at "
    "unpublished rejected is_rejected removed is_removed flagged is_flagged private is_private "
    "pending is_pending"
)
SPAM_FLAGS = _words("spam is_spam")
LIKELY_FLAGS = _words("display displayed show shown show_on_site")
STATUS_WORDS = _words("status state approval moderation")
OTHER_SUBJECTS = _words(
    "order payment financial fulfillment fulfilment shipping shipment delivery stock inventory "
    "product item listing reply response answer customer user account member subscription email "
    "request media photo image video coupon reward return refund verification"
)
"""A column named with one of STATUS_WORDS may be a review's status, unless it has one of these."""
SHOWN = _words(
    "ok published publish auto_published approved approve auto_approved accepted active enabled "
    "live online public visible shown show displayed featured veröffentlicht freigegeben genehmigt "
    "aktiv publié publiée approuvé approuvée validé actif publicado publicada aprobado aprobada "
    "aprovado aprovada activo"
)
UNDECIDED = _words("not_yet")
"""Judge.me shows these or not by a setting of the shop's, which its export does not hold."""
SPAM = _words("spam fraud fake abuse")
UNPUBLISHED = _words(
    "unpublished not_published unapproved not_approved disapproved pending pending_approval "
    "hold on_hold hidden rejected declined trash trashed post_trashed deleted removed archived "
    "draft submitted awaiting_moderation in_moderation awaiting_approval pending_review "
    "pending_moderation under_review needs_review denied refused blocked disabled inactive private "
    "under_moderation moderation flagged invisible "
    "abgelehnt ausstehend inaktiv refuse rejete en_attente pendiente rechazado rechazada oculto"
)
MAGENTO_UNPUBLISHED = _words("2 3")  # In its `status_id`, these are pending and not approved.
YES = _words("true yes y t 1 wahr ja vrai oui verdadero sí") | {"✓", "✔"}
NO = _words("false no n f 0 falsch nein faux non falso")
THUMBS_UP = YES - {"1"} | {"👍"} | _words("recommended up thumbs_up like liked positive pos fresh")
THUMBS_DOWN = NO - {"0"} | {"👎"}
THUMBS_DOWN |= _words("not_recommended down thumbs_down dislike disliked negative neg rotten")
NO_VALUE = frozenset({"null", "none", "nan", "\\n", "-", "0000-00-00", "0000-00-00 00:00:00"})

PARENT_COLUMNS = _words("comment_parent parent_review_id in_reply_to reply_to_id is_reply")
TYPE_COLUMNS = _words("type comment_type review_type")
NOT_REVIEWS = _words("reply response answer question pingback trackback order_note")

WORDPRESS_COLUMNS = _words("comment_post_id comment_author comment_approved date_created_gmt")

NO_ROW = frozenset({"0", "-1"})
"""Ids that mean none in a shop's own tables. A data set may well count its ids from 0."""
STOCK_NAME = re.compile(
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
MASK = re.compile(r"[*＊•●○]{2}|[^\0-\u024f][*＊○]|^\w{1,2}(?:\.{3,}|…|#{3,}|x{4,}|X{4,})\w{0,2}$")
"""Finds a name that is partly hidden, such as b*****7 or 김*수, which many people can share."""
DECORATED = re.compile(r"[^\w*]*\*\W*\w{2}[^*]*\*\W*")
"""The stars around a name such as ~**Kim**~ hide nothing."""
