"""rgnn predict, rgnn explain: answers from the store, with no server."""

import csv
import sys
from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from rgnn.batches import batched
from rgnn.files import read_pairs
from rgnn.phrasing import counted
from rgnn_cli import options, output, stores

if TYPE_CHECKING:
    from rgnn_service.recommend import Reason
    from rgnn_service.recommender import Recommender

PAIRS_AT_ONCE = 2_000


def predict(
    user: Annotated[str | None, Argument(metavar="USER", help="The user's id.")] = None,
    item: Annotated[str | None, Argument(metavar="ITEM", help="The item's id.")] = None,
    file: Annotated[
        str | None,
        Option("--file", metavar="FILE", help="Score its rows of user and item; prints CSV."),
    ] = None,
    store: options.Store = None,
    columns: options.ColumnNames = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    header: options.Header = None,
    json: options.Json = False,
) -> None:
    """Predict a user's rating of an item, or score a file of pairs.

    \b
    Examples:
      rgnn predict shopper-017 kettle-03
      rgnn predict --file pairs.csv > ratings.csv
    """
    if file is not None and user is None:
        given = options.read_options(columns, encoding=encoding, separator=separator, header=header)
        pairs = read_pairs(file, given)
        with stores.connect(store) as recommender:
            _score(recommender, pairs, json)
    elif file is None and user is not None and item is not None:
        with stores.connect(store) as recommender:
            found = recommender.predict(user, item)
        if json:
            output.emit(found)
        else:
            _note_cold_start(found.user_reviews, found.item_reviews)
            output.say(f"{found.rating:.2f}")
    else:
        raise BadParameter("give either USER and ITEM, or --file")


def explain(
    user: Annotated[str, Argument(metavar="USER", help="The user's id.")],
    item: Annotated[str, Argument(metavar="ITEM", help="The item's id.")],
    k: Annotated[int, Option("-k", metavar="N", help="Keywords for each side.")] = 10,
    lang: Annotated[
        str | None, Option(metavar="CODE", help="The language that quotes should be in, as in en.")
    ] = None,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """Show the parts of a prediction, and the words behind it.

    \b
    Examples:
      rgnn explain shopper-017 kettle-03
      rgnn explain shopper-017 kettle-03 -k 5 --json
    """
    with stores.connect(store) as recommender:
        found = recommender.explain(user, item, k=k, lang=lang)
    if json:
        output.emit(found)
        return
    _note_cold_start(found.user_reviews, found.item_reviews)
    output.say(f"Predicted rating: {found.rating:.2f}")
    parts = [(name.replace("_", " "), f"{part:+z.2f}") for name, part in found.parts.items()]
    output.table(parts, indent="  ")
    output.say("", f"Reason: {reason_text(found.reason)}")
    sections: dict[str, list[tuple[str, ...]]] = {
        f"The user's words, from {counted(found.user_reviews, 'review')}": [
            (w.word, f"{w.score:.2f}", w.tone) for w in found.user_keywords
        ],
        f"The item's words, from {counted(found.item_reviews, 'review')}": [
            (w.word, f"{w.score:.2f}", w.tone, output.quotation(w.quote))
            for w in found.item_keywords
        ],
        "The item's words that move this user's rating": [
            (m.word, f"{m.effect:+.3f}", output.quotation(m.quote))
            for m in found.matches
            if round(m.effect, 3)
        ],
    }
    for heading, rows in sections.items():
        if rows:
            output.say("", heading)
            output.table(rows, indent="  ")
    if found.item_keywords and not found.text_matters:
        output.say("", "The item's review text barely moves this prediction.")


def _score(recommender: "Recommender", pairs: Iterable[tuple[str, str]], json: bool) -> None:
    """One answer for each pair, in order, as JSON Lines or as CSV."""
    recommender.model()  # A store with no model is an error even if the file has no pairs.
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, batch in enumerate(batched(pairs, PAIRS_AT_ONCE)):
        predictions = recommender.predict_many(batch)
        if json:
            output.emit(*predictions)
            continue
        if number == 0:
            writer.writerow(field.name for field in fields(predictions[0]))
        for p in predictions:
            ids = output.cell(p.user), output.cell(p.item)
            writer.writerow([*ids, f"{p.rating:.4f}", p.model, p.user_reviews, p.item_reviews])
        sys.stdout.flush()


def _note_cold_start(user_reviews: int, item_reviews: int) -> None:
    for side, reviews in (("user", user_reviews), ("item", item_reviews)):
        if not reviews:
            output.note(f"The store has no reviews for this {side}, so it counts as a new one")


def reason_text(reason: "Reason") -> str:
    return f"{reason.text} ({reason.item})" if reason.item else reason.text
