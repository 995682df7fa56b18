"""Events: plain tables, and the order exports of Shopify and WooCommerce."""
