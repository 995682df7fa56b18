"""What event logs and order exports call their columns and values."""

from collections.abc import Collection, Mapping, Sequence

from rgnn.event import EventType
from rgnn.files.names import EMAILS, ITEMS, USERS, ranks, spellings

Names = Mapping[str, Sequence[Collection[str]]]

PLAIN: Names = {
    "user": (*USERS, *ranks("customer_user_id customer_user", "visitor_id customer_unique_id")),
    "email": (*EMAILS, *ranks("billing_email email_billing billing_email_address")),
    "item": (*ITEMS, *ranks("line_items_product_id", "line_items_sku", "stock_code")),
    "type": ranks("event_type", "type", "event event_name action behavior_type interaction"),
    "time": ranks(
        "date_created_gmt",
        "time timestamp event_time event_timestamp",
        "created_at date_created order_date order_time ordered_at purchase_date purchased_at "
        "invoice_date transaction_date",
        "date datetime event_date datum fecha",
    ),
    "order": ranks(
        "order",
        "order_id",
        "order_number order_no bestellnummer",
        "transaction_id invoice_no invoice invoice_id basket_id",
    ),
    "status": ranks("financial_status", "order_status", "status"),
    "refunded": ranks("item_refunded_qty item_refunded_quantity"),
    "cancelled": ranks("cancelled_at canceled_at"),
    "quantity": ranks("quantity_refund", "line_items_quantity lineitem_quantity", "quantity qty"),
}
# A line of an order names its product by whichever of id, SKU and name it has.
SHOPIFY: Names = {
    **PLAIN,
    "item": (),
    "sku": ranks("lineitem_sku line_items_sku"),
    "name": ranks("lineitem_name line_items_name"),
    "type": (),
    "order": ranks("name", "id"),
}
WOOCOMMERCE: Names = {
    **PLAIN,
    "item": ranks("line_items_product_id", "product_id item_product_id", "variation_id"),
    "sku": ranks("line_items_sku", "sku item_sku product_sku artikelnummer"),
    "name": ranks("line_items_name", "item_name product_name", "name"),
    "type": (),
    "order": ranks("order_number bestellnummer", "number", "order_id", "id"),
    "quantity": (*PLAIN["quantity"], *ranks("item_quantity")),
}
SHOPIFY_COLUMNS = spellings("lineitem_sku lineitem_name")
WOOCOMMERCE_COLUMNS = spellings("billing_email email_billing order_key date_created_gmt")

_TYPES: dict[EventType, str] = {
    "view": "view views viewed view_item view_product product_view product_viewed viewed_product "
    "detail_view detail_page_view view_content page_view pv click clicked",
    "cart": "cart add_to_cart added_to_cart add_cart cart_add product_added product_added_to_cart "
    "add_to_basket basket",
    "purchase": "purchase purchased purchase_complete buy bought order ordered ordered_product "
    "order_completed transaction sale",
}
TYPES = {word: type_ for type_, words in _TYPES.items() for word in spellings(words)}

TAKEN_BACK = spellings(
    "cancelled canceled refunded refund returned return voided void storniert rückerstattet "
    "zurückerstattet erstattet annulée annulé remboursée remboursé cancelado reembolsado"
)
UNPAID = spellings(
    "pending_payment unpaid failed declined expired draft auto_draft checkout_draft trash "
    "zahlung_ausstehend fehlgeschlagen entwurf attente_paiement en_attente_de_paiement échouée "
    "brouillon pendiente_de_pago fallido borrador"
)
"""Such an order may yet be paid. Only in WooCommerce is `pending` one of these."""
