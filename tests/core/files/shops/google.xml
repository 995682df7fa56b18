<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:g="http://base.google.com/ns/1.0" version="2.0">
  <channel>
    <title>A lamp shop</title>
    <link>https://example.com</link>
    <item>
      <g:id>0071</g:id>
      <title>Lamp</title>
      <g:title><![CDATA[Desk Lamp & Bulb]]></g:title>
      <description>&lt;p&gt;Bright café light.&lt;/p&gt;</description>
      <link>https://example.com/lamp?a=1&amp;b=2</link>
      <g:image_link>https://example.com/w_200,h_200/lamp.jpg</g:image_link>
      <g:price>1,299.00 USD</g:price>
      <g:sale_price>999.00 USD</g:sale_price>
      <g:sale_price_effective_date>2020-02-24T13:00-0800/2020-02-29T15:30-0800</g:sale_price_effective_date>
      <g:availability>in_stock</g:availability>
      <g:shipping><g:country>US</g:country><g:price>4.95 USD</g:price></g:shipping>
      <g:google_product_category>594</g:google_product_category>
      <g:product_type>Home &gt; Lamps</g:product_type>
      <g:product_type>Office</g:product_type>
      <g:item_group_id>lamp</g:item_group_id>
      <g:brand>Lumen</g:brand>
      <g:gtin>4006381333931</g:gtin>
      <g:color>Brass</g:color>
    </item>
    <item>
      <g:id>0072</g:id>
      <title>Bulb</title>
      <g:price>12.50 USD</g:price>
      <g:sale_price>9.50 USD</g:sale_price>
      <g:availability>out of stock</g:availability>
    </item>
  </channel>
</rss>
