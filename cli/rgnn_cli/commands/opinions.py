"""rgnn item, rgnn reviews: what customers say, and the reviews that say it."""

from typing import Annotated, Literal

from typer import Argument, Option

from rgnn.phrasing import counted
from rgnn_cli import options, output, stores

Lang = Annotated[str | None, Option(metavar="CODE", help="Keep to one language, as in es.")]


def item(
    item: Annotated[str, Argument(metavar="ITEM", help="The item's id.")],
    k: Annotated[int, Option("-k", metavar="N", help="Aspects for, and aspects against.")] = 5,
    lang: Lang = None,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """Show what an item's reviewers say: a summary, and aspects for and against.

    \b
    Examples:
      rgnn item kettle-03
      rgnn item kettle-03 --lang es --json
    """
    with stores.connect(store) as recommender:
        found = recommender.item(item, k=k, lang=lang)
    if json:
        output.emit(found)
        return
    output.say(found.summary)
    for heading, opinions in (("Praise", found.praise), ("Complaints", found.complaints)):
        if opinions:
            output.say("", heading)
            rows = [(o.word, counted(o.reviews, "review"), f'"{o.quote.text}"') for o in opinions]
            output.table(rows, indent="  ")


def reviews(
    item: Annotated[str | None, Argument(metavar="ITEM", help="The item's id.")] = None,
    user: Annotated[str | None, Option(metavar="ID", help="List a user's reviews instead.")] = None,
    aspect: Annotated[
        str | None, Option(metavar="NAME", help="Only those that judge this aspect.")
    ] = None,
    tone: Annotated[
        Literal["praise", "complaint"] | None, Option(help="Only those that judge so.")
    ] = None,
    lang: Lang = None,
    cursor: Annotated[str | None, Option(metavar="TEXT", help="Go on from a page.")] = None,
    k: Annotated[int, Option("-k", metavar="N", help="Reviews on a page.")] = 20,
    unscreened: Annotated[
        bool, Option("--unscreened", help="Keep the sentences that are unfit for shoppers.")
    ] = False,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """List masked reviews, newest first, as shoppers may see them.

    \b
    Examples:
      rgnn reviews kettle-03
      rgnn reviews kettle-03 --aspect cleanup --tone complaint
    """
    with stores.connect(store) as recommender:
        page = recommender.reviews(
            item,
            user=user,
            aspect=aspect,
            tone=tone,
            lang=lang,
            cursor=cursor,
            k=k,
            unscreened=unscreened,
        )
    if json:
        output.emit(page)
        return
    for review in page.reviews:
        day = f"{review.time:%Y-%m-%d}" if review.time else ""
        facts = f"{review.rating:g}", day, review.item if user else "", review.title.text
        text = review.text.text or ("[withheld]" if review.withheld else "")
        output.say("  ".join(filter(None, facts)), f"  {text}")
    among = f" among the newest {page.reviews_read:,}" if aspect or tone or lang else ""
    output.note(f"{counted(page.total, 'review')}{among}")
    if page.next:
        output.note(f"For older ones, add --cursor={page.next}")
