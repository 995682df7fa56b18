"""rgnn recommend, rgnn similar, rgnn bought-with: lists from the store, with no server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from rgnn.filters import parse_criteria
from rgnn_cli import options, output, progress, stores
from rgnn_cli.commands.answers import reason_text

if TYPE_CHECKING:
    from rgnn_service.recommend import Ranking

Item = Annotated[str, Argument(metavar="ITEM", help="The item's id.")]
Filter = Annotated[
    str | None,
    Option(metavar="JSON", help="""Keep to such items, as in '{"price": {"max": 50}}'."""),
]
Exclude = Annotated[
    list[str] | None, Option(metavar="ITEM", help="An item or a group to leave out. Repeatable.")
]
Offset = Annotated[int, Option(metavar="N", help="How many items to skip.")]
K = Annotated[int, Option("-k", "--k", metavar="N", help="How many items.")]
Lang = Annotated[
    str | None, Option(metavar="CODE", help="The reasons' language: en, es, fr, de or pt.")
]


def recommend(
    user: Annotated[
        str | None, Argument(metavar="USER", help="The user's id; none for a visitor.")
    ] = None,
    query: Annotated[
        str | None, Option(metavar="TEXT", help="Find items by what reviews and the catalogue say.")
    ] = None,
    viewed: Annotated[
        list[str] | None,
        Option(metavar="ITEM", help="An item viewed or bought, newest first. Repeatable."),
    ] = None,
    filter: Filter = None,
    exclude: Exclude = None,
    offset: Offset = 0,
    k: K = 10,
    min_rating: Annotated[
        float | None, Option(metavar="RATING", help="Leave out items predicted below this.")
    ] = None,
    lang: Lang = None,
    everybody: Annotated[
        bool, Option("--all", help="Write every user's list, with one row for each pick.")
    ] = False,
    file: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            dir_okay=False,
            help="With --all, a .csv or .parquet file. Default: CSV on standard output.",
        ),
    ] = None,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """List the items that a user is likely to choose and like.

    \b
    Examples:
      rgnn recommend shopper-017
      rgnn recommend --viewed kettle-03 -k 5 --filter '{"category": "Coffee"}'
      rgnn recommend --query "quiet kettle"
      rgnn recommend --all -k 3 --output campaign.csv
    """
    asked = _asked(filter, exclude, k, lang)
    asked["min_rating"] = min_rating
    if everybody:
        if user is not None or query or viewed or offset or json:
            raise BadParameter("--all takes no USER, --query, --viewed, --offset or --json")
        _campaign(store, asked, file)
        return
    if file:
        raise BadParameter("--output goes with --all")
    with stores.connect(store) as recommender:
        found = recommender.recommend(user, query=query, items=viewed or (), offset=offset, **asked)
    if found.items and not (found.personal or query or json):
        output.note("Nothing is known of this visitor, so these are the popular items")
    _show(found, json)


def similar(
    item: Item,
    filter: Filter = None,
    exclude: Exclude = None,
    offset: Offset = 0,
    k: K = 10,
    lang: Lang = None,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """List the items that could replace one.

    \b
    Examples:
      rgnn similar kettle-03
      rgnn similar kettle-03 --filter '{"price": {"max": 40}}'
    """
    with stores.connect(store) as recommender:
        _show(recommender.similar(item, offset=offset, **_asked(filter, exclude, k, lang)), json)


def bought_with(
    item: Item,
    filter: Filter = None,
    exclude: Exclude = None,
    offset: Offset = 0,
    k: K = 10,
    lang: Lang = None,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """List the items that go with one.

    \b
    Examples:
      rgnn bought-with kettle-03 -k 3
    """
    with stores.connect(store) as recommender:
        found = recommender.bought_with(item, offset=offset, **_asked(filter, exclude, k, lang))
    _show(found, json)


def _asked(filter: Filter, exclude: Exclude, k: int, lang: Lang) -> dict[str, Any]:
    criteria = None if filter is None else parse_criteria(filter)
    return {"filter": criteria, "exclude": exclude or (), "k": k, "lang": lang}


def _campaign(store: str | None, asked: dict[str, Any], file: Path | None) -> None:
    from rgnn_cli import campaign

    if file and file.suffix.lower() not in (".csv", ".parquet"):
        raise BadParameter("--output must end in .csv or .parquet")
    if file and not file.parent.is_dir():
        raise BadParameter(f"there is no folder {file.parent}; make it, or choose another")
    with stores.connect(store) as recommender, progress.shown() as shown:
        recommender.model()  # A store without a model must not print even the header.
        campaign.write(lambda: recommender.recommend_all(progress=shown, **asked), file)


def _show(found: "Ranking", json: bool) -> None:
    if json:
        output.emit(found)
        return
    if not found.items:
        output.note("There is no item to list")
        return
    picks = found.items
    columns = {
        "Item": [pick.item for pick in picks],
        "Title": [pick.title or "" for pick in picks],
        "Price": ["" if pick.price is None else f"{pick.price:.2f}" for pick in picks],
        "Rating": [f"{pick.rating:.2f}" for pick in picks],
        "Reason": [reason_text(pick.reason) for pick in picks],
        "Praised for": [", ".join(pick.because) for pick in picks],
    }
    filled = [(heading, *cells) for heading, cells in columns.items() if any(cells)]
    output.table(zip(*filled, strict=True))
