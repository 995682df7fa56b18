"""What shops, review tools and public data sets call the columns of reviews, and their values."""

from rgnn.files.names import EMAILS, ITEMS, NO, USERS, YES, ranks, spellings

NAMES = {
    "user": USERS + EMAILS,
    "item": ITEMS,
    "rating": ranks(
        "review_rating reviews_rating review_score review_stars review_overall",
        "rating overall stars star_rating overall_rating ratings_overall user_rating "
        "reviewer_score rating_value meta_rating sterne bewertung valoracion puntuacion",
        "score ratings star product_rating book_rating estrellas etoiles",
        "grade",
    ),
    "title": ranks(
        "review_title reviews_title review_headline review_summary comment_title "
        "review_comment_title",
        "headline uberschrift",  # Beside a headline, `title` is the product's.
        "title titel titre titulo",
        "summary heading subject",
    ),
    "text": ranks(
        "review_text reviews_text review_body review_content review_message product_comment",
        "text body content review",
        "comment comments comment_content comment_text message detail feedback reviews "
        "kommentar bewertungstext commentaire comentario resena texte texto",
        "review_comment_message review_comment user_comment user_review customer_review",
    ),
    "time": ranks(
        "unix_review_time comment_date_gmt date_created_gmt review_created_utc",
        "time timestamp created_at date_created created creation_date created_date created_on "
        "created_time submission_time submission_date submitted_at review_creation_date "
        "review_submission_date review_created review_created_at",
        "review_date reviews_date comment_date feedback_date reviewed_at date_of_review",
        "date datetime review_time datum fecha",
        "date_added date_add published_at published_date date_published posted_at date_posted at",
    ),
    "updated": ranks(
        "updated",
        "updated_at date_updated edited_at modified_at date_modified last_modified last_updated "
        "last_modification_time timestamp_updated",
    ),
    "lang": ranks("lang", "language review_language language_code", "locale content_locale"),
    "id": ranks("review_id", "comment_id id_product_comment", "id"),
}

PROS_AND_CONS = spellings(
    "pros cons review_pros review_cons positive_review negative_review review_positive "
    "review_negative positives negatives advantages disadvantages vorteile nachteile avantages "
    "inconvenients ventajas desventajas достоинства недостатки"
)
NOT_REVIEW_TEXT = spellings(
    "name title author reviewer address location city country nationality region product item "
    "category categories genre genres tags brand variant url date time reply response answer "
    "status type source agent company business hotel movie film book size color colour"
)
"""A column whose name has one of these words holds no review text, however wordy its cells are."""

DISPLAY_NAMES = spellings(
    "author reviewer customer name user_name reviewer_name author_name customer_name full_name "
    "display_name reviewer_display_name nickname user_nickname profile_name comment_author "
    "review_username reviews_username review_profile_name consumer_name consumer_display_name"
)

# Moderation: a status column holds a word, the two kinds of flag hold yes, no or a date.
STATUS_COLUMNS = spellings(
    "status state review_status review_state moderation_status moderation_state moderation curated "
    "publish_status published_status publication_status approval_status status_id status_code "
    "visibility statut estado"
)
PLACE_COLUMNS = spellings("state estado")  # These may hold part of an address.
ADDRESS_COLUMNS = spellings("city town zip zip_code postcode postal_code ciudad cidade cep")
SHOWN_FLAGS = spellings(
    "published is_published publish approved is_approved comment_approved visible is_visible "
    "public is_public active is_active enabled is_enabled validate"
)
HIDDEN_FLAGS = spellings(
    "hidden is_hidden hidden_at deleted is_deleted deleted_at archived is_archived archived_at "
    "unpublished rejected is_rejected removed is_removed flagged is_flagged private is_private "
    "pending is_pending"
)
SPAM_FLAGS = spellings("spam is_spam")
LIKELY_FLAGS = spellings("display displayed show shown show_on_site")
STATUS_WORDS = spellings("status state approval moderation")
OTHER_SUBJECTS = spellings(
    "order payment financial fulfillment fulfilment shipping shipment delivery stock inventory "
    "product item listing reply response answer customer user account member subscription email "
    "request media photo image video coupon reward return refund verification"
)
"""A column named with one of STATUS_WORDS may be a review's status, unless it has one of these."""
SHOWN = spellings(
    "ok published publish auto_published approved approve auto_approved accepted active enabled "
    "live online public visible shown show displayed featured veröffentlicht freigegeben genehmigt "
    "aktiv publié publiée approuvé approuvée validé actif publicado publicada aprobado aprobada "
    "aprovado aprovada activo"
)
UNDECIDED = spellings("not_yet")
"""Judge.me shows these or not by a setting of the shop's, which its export does not hold."""
SPAM = spellings("spam fraud fake abuse")
UNPUBLISHED = spellings(
    "unpublished not_published unapproved not_approved disapproved pending pending_approval "
    "hold on_hold hidden rejected declined trash trashed post_trashed deleted removed archived "
    "draft submitted awaiting_moderation in_moderation awaiting_approval pending_review "
    "pending_moderation under_review needs_review denied refused blocked disabled inactive private "
    "under_moderation moderation flagged invisible "
    "abgelehnt ausstehend inaktiv refuse rejete en_attente pendiente rechazado rechazada oculto"
)
MAGENTO_UNPUBLISHED = spellings("2 3")  # In its `status_id`, these are pending and not approved.
THUMBS_UP = (
    YES - {"1"} | {"👍"} | spellings("recommended up thumbs_up like liked positive pos fresh")
)
THUMBS_DOWN = NO - {"0"} | {"👎"}
THUMBS_DOWN |= spellings("not_recommended down thumbs_down dislike disliked negative neg rotten")

PARENT_COLUMNS = spellings("comment_parent parent_review_id in_reply_to reply_to_id is_reply")
TYPE_COLUMNS = spellings("type comment_type review_type")
NOT_REVIEWS = spellings("reply response answer question pingback trackback order_note")

WORDPRESS_COLUMNS = spellings("comment_post_id comment_author comment_approved date_created_gmt")
