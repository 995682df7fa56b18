"""What catalogues call their columns and values.

WooCommerce exports its header in the site's language; German, French and Spanish are here.
"""

from rgnn.files.names import ITEMS, NO, YES, ranks, spellings

BRANDS = spellings("brand brand_name brands marke marken marque marques marca marcas")
NAMES = {
    # These rank as in reviews, so that both name an item alike. Only here is `id` the item's.
    "item": (*ranks("item"), *ITEMS[:4], *ranks("id offer_id"), *ITEMS[4:], *ranks("slug")),
    "title": ranks(
        "title",
        "product_title product_name item_name item_title post_title",
        "name titel titre titulo nom nombre produktname bezeichnung",
    ),
    "description": ranks(
        "description beschreibung descripcion",
        "product_description item_description long_description body_html post_content",
        "short_description summary",
    ),
    "category": ranks("category", "category_name product_category kategorie categorie categoria"),
    "categories": ranks("categories kategorien categorias"),
    "brand": (*ranks("brand"), BRANDS, *ranks("manufacturer hersteller", "vendor")),
    "price": ranks(
        "price",
        "regular_price regulärer_preis tarif_régulier precio_normal",
        "unit_price product_price preis prix precio",
        "list_price retail_price",
    ),
    "sale_price": ranks("sale_price angebotspreis tarif_promo precio_rebajado"),
    "url": ranks("url", "link product_url product_link permalink"),
    "image": ranks(
        "image", "image_url image_link image_src", "images image_urls bilder imágenes", "thumbnail"
    ),
    "group": ranks("group", "item_group_id group_id", "parent_id parent_sku"),
    "stock": ranks("stock", "stock_quantity inventory_quantity quantity_in_stock inventory"),
}
CURRENCY = "(?:usd|eur|gbp|cad|aud|chf|jpy|inr)"
"""It may end a price's name, as in `Price (USD)`."""

AVAILABILITY = spellings(
    "available is_available availability in_stock is_in_stock stock_status published is_published "
    "active is_active enabled vorrätig en_stock en_inventario existencias veröffentlicht publié "
    "publicado verfügbar disponible published_on_online_store visibility_in_catalog "
    "sichtbarkeit_im_katalog visibilité_dans_le_catalogue visibilidad_en_el_catálogo"
)
UNAVAILABILITY = spellings("discontinued is_discontinued sold_out out_of_stock archived deleted")
"""A yes in these says that the item is not on offer."""
STATUS = spellings("status product_status post_status")
"""These say whether it is on offer if their values mostly do."""
AVAILABLE = YES | spellings(
    "in_stock available available_for_order limited_availability low_stock preorder backorder "
    "on_backorder build_to_order active enabled published publish live visible catalog search"
)
UNAVAILABLE = NO | {"-1"}
UNAVAILABLE |= spellings(
    "out_of_stock sold_out unavailable not_available discontinued retired inactive disabled draft "
    "archived unlisted unpublished pending private future hidden trash deleted"
)

CODES = frozenset(
    {
        "id",
        "sku",
        "gtin",
        "ean",
        "upc",
        "isbn",
        "mpn",
        "barcode",
        "code",
        "zip",
        "postcode",
        "phone",
    }
)
"""A column whose name ends in one of these words holds no quantities, whatever its digits."""
