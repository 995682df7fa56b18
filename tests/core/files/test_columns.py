import json

import pytest

from rgnn.errors import InvalidInputError
from rgnn.files import ReadOptions, parse_columns
from tests.core.files.shortcuts import opened, read, refusal

# `column=field` marks what must be picked. The other columns are there to mislead.
# Only the layouts that the manual lists were compared with real files.
LAYOUTS = {
    "amazon-2014": "reviewerID=user,asin=item,reviewerName,helpful,reviewText=text,overall=rating,"
    "summary=title,unixReviewTime=time,reviewTime",
    "amazon-2023": "rating=rating,title=title,text=text,asin,parent_asin=item,user_id=user,"
    "timestamp=time,helpful_vote",
    "amazon-us": "marketplace,customer_id=user,review_id=id,product_id=item,product_parent,"
    "product_title,star_rating=rating,review_headline=title,review_body=text,review_date=time",
    "kaggle-fine-foods": "Id=id,ProductId=item,UserId=user,ProfileName,HelpfulnessNumerator,"
    "Score=rating,Time=time,Summary=title,Text=text",
    "kaggle-sephora": "author_id=user,rating=rating,is_recommended,submission_time=time,"
    "review_text=text,review_title=title,product_id=item,product_name",
    "kaggle-food-com": "user_id=user,recipe_id=item,date=time,rating=rating,review=text",
    "goodreads": "user_id=user,book_id=item,review_id=id,rating=rating,review_text=text,"
    "date_added=time,date_updated=updated,read_at",
    "movielens": "userId=user,movieId=item,rating=rating,timestamp=time",
    "yotpo-template": "product_id=item,product_title,date=time,review_content=text,"
    "review_score=rating,review_title=title,display_name,email=user,published,comment_content,"
    "comment_created_at",
    "yotpo": "app_key,Review ID=id,Review Creation Date=time,Review Type,Review Status,"
    "Status Details,Review Source,Review Score=rating,Review Title=title,Review Content=text,"
    "Sentiment Score,Profanity Flag,Comment Date,Comment Content,Comment Public,Order ID,"
    "Order Date,Reviewer Display Name,Reviewer Email=user,Reviewer Type,Product ID=item,"
    "Product Title,Product Description,Product Handle,Product UPC,Product SKU,Product ISBN",
    "judgeme": "title=title,body=text,rating=rating,review_date=time,source,curated,reviewer_name,"
    "reviewer_email=user,product_id=item,product_handle,reply,reply_date,picture_urls,ip_address,"
    "location,metaobject_handle",
    "stamped": "id=id,productId=item,productSKU,productTitle,author,email=user,reviewRating=rating,"
    "reviewTitle=title,reviewMessage=text,reviewReply,reviewDate,dateCreated=time",
    "loox": "id=id,status,rating=rating,email=user,img,nickname,full_name,review=text,date=time,"
    "productId=item,handle,variant,reply,replied_at",
    "okendo": "name,body=text,handle,productId=item,rating=rating,sku,dateCreated=time,email=user,"
    "isApproved,reply,replyDateCreated,title=title",
    "trustpilot": "Review Id=id,Review Created (UTC)=time,Review Consumer User Id=user,"
    "Review Username,Review User Email,Review Title=title,Review Content=text,"
    "Review Stars=rating,Review Language=lang,Product SKU=item",
    "bazaarvoice": "Id=id,ProductId=item,AuthorId=user,UserNickname,Rating=rating,RatingRange,"
    "Title=title,ReviewText=text,SubmissionTime=time,LastModificationTime=updated,"
    "ModerationStatus,ContentLocale=lang",
    "woocommerce-api": "id=id,date_created,date_created_gmt=time,product_id=item,status,reviewer,"
    "reviewer_email=user,review=text,rating=rating",
    "feefo": "Name,Email=user,Sale Date,Feedback Date=time,Product Id=item,Service Rating,"
    "Service Comment,Product Rating=rating,Product Comment=text",
    "opencart": "review_id=id,product_id=item,customer_id=user,author,text=text,rating=rating,"
    "status,date_added=time,date_modified=updated",
    "prestashop": "id_product_comment=id,id_product=item,id_customer=user,id_guest,title=title,"
    "content=text,customer_name,grade=rating,validate,deleted,date_add=time",
    "spanish": "Correo electrónico=user,Producto=item,Valoración=rating,Reseña=text,Fecha=time",
    "with-the-product": "user_id=user,product_id=item,title,rating=rating,headline=title",
    "german": "Kundennummer=user,Artikelnummer=item,Sterne=rating,Kommentar=text,Datum=time",
}
STATUSES = {"published": "true", "isApproved": "true", "validate": "1", "deleted": "0"}
STATUSES |= {"curated": "ok"}
STATUSES |= {"status": "approved", "Review Status": "Published", "ModerationStatus": "APPROVED"}


@pytest.mark.parametrize("spell", [str, str.upper], ids=["as-is", "upper"])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_known_layouts_need_no_options(layout, spell):
    columns = [column.partition("=") for column in layout.split(",")]
    values = {"rating": "4", "time": "2024-03-13", "updated": "2024-03-14"}
    header = ",".join(spell(name) for name, _, _ in columns)
    row = ",".join(values.get(field) or STATUSES.get(name, "x") for name, _, field in columns)
    with opened(f"{header}\n{row}\n") as checked:
        assert checked.count == 1
        mapping = checked.files[0].columns
    found = {f: names[0] for f, names in mapping.items() if f not in ("status", "reply")}
    assert found == {field: spell(name) for name, _, field in columns if field}


def test_nested_keys_of_an_api_answer_are_columns():
    review = {"product_external_id": 7, "rating": 4, "reviewer": {"id": 42, "name": "Sam"}}
    [found] = read(json.dumps({"response": {"reviews": [review]}}))
    assert (found.user, found.item) == ("42", "7")


def test_a_display_name_is_the_user_only_when_named():
    content = "author,item,rating\nSam,i,5\n"
    message = refusal(content)
    assert "'author', 'item', 'rating'" in message
    assert "display name" in message
    assert "--column user='author'" in message
    assert read(content, columns={"user": "Author"})[0].user == "Sam"
    assert read(content, columns={"user": ""})[0].user.startswith("guest-")


def test_rival_columns_are_refused_until_one_is_named():
    content = "user,item,rating,stars\nu,i,2,4\n"
    assert "'rating' or 'stars'; say which with --column rating=" in refusal(content)
    assert read(content, columns={"rating": "stars"})[0].rating == 4


def test_a_column_that_is_never_filled_does_not_compete():
    assert read("email,product_id,product_handle,rating\nu,,mug,5\n")[0].item == "mug"


def test_the_shops_answer_is_not_taken_for_a_missing_text():
    assert read("email,sku,rating,review_content,comment_content\nu,i,5,,Thanks\n")[0].text == ""


def test_any_column_can_be_named_even_below_a_title():
    content = "Spring export\nwho;what;評価;title\nu;i;3;Some words\n"
    [review] = read(content, columns=parse_columns(["user=who", "item=what", "rating=評価"]))
    assert (review.user, review.item, review.rating, review.title) == ("u", "i", 3, "Some words")


def test_a_named_column_must_exist_once():
    assert "no column 'who'" in refusal("user,item,rating\nu,i,5\n", columns={"user": "who"})
    assert "2 columns called" in refusal("a,a,item,rating\nu,v,i,5\n", columns={"user": "a"})


def test_a_missing_text_column_is_said_aloud():
    with opened("user,item,rating,opinion\nu,i,5,Fine\n") as checked:
        assert any("--column text=NAME" in line for line in checked.describe())


@pytest.mark.parametrize(
    "options",
    [{"columns": {"stars": "x"}}, {"columns": {"item": ""}}, {"dates": "iso"}, {"encoding": "x"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InvalidInputError):
        ReadOptions(**options)


def test_a_user_column_of_names_is_a_display_name():
    assert "'User' looks like a display name" in refusal("User,Product,Rating\nSam K.,mug,5\n")
    content = "User,Email,Item,Rating\nSam,a@example.com,mug,5\nSam,b@example.com,mug,1\n"
    assert [review.user for review in read(content)] == ["a@example.com", "b@example.com"]
    assert read("User,Product,Rating\nU17,mug,5\n")[0].user == "U17"
    assert read("user,item,rating\nSam,mug,5\n")[0].user == "Sam"


def test_a_time_of_day_gives_way_to_the_date_beside_it():
    [review] = read("user,item,rating,Date,Time\nu,i,5,2024-03-13,2:30 PM\n")
    assert str(review.time.date()) == "2024-03-13"


def test_a_file_without_a_header_is_told_to_add_one():
    assert "add a header row" in refusal("A1,B1,5.0,1365811200\nA2,B1,4.0,1365811201\n")


def test_mongodbs_typed_values_are_plain_columns():
    typed = {"userId": {"$oid": "u"}, "createdAt": {"$date": {"$numberLong": "1710288000000"}}}
    [review] = read(json.dumps([typed | {"sku": "i", "rating": 5}]))
    assert (review.user, str(review.time.date())) == ("u", "2024-03-13")
