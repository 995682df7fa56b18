"""Catalogues: plain tables, Google Merchant feeds, and Shopify's and WooCommerce's exports."""
