def test_one_german_review_does_not_make_english_words_plurals(recommender, reviewed):
    reviewed((5, "Sehr schöne Saiten"), lang="de")
    item = reviewed((5, "The player can play"), (4, "A player to play"))
    assert {"player", "play"} <= {
        k.word for k in recommender.explain("anybody", item).item_keywords
    }
