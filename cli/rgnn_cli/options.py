"""The options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

if TYPE_CHECKING:
    from rgnn.files import ReadOptions

Store = Annotated[
    str | None,
    Option(
        metavar="PATH|URL",
        help="A file, or a redis:// or rediss:// URL. Default: RGNN_STORE, else artifacts/rgnn.db.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]

Host = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Any but loopback needs RGNN_API_KEY. Default: 127.0.0.1."),
]
Port = Annotated[int | None, Option(metavar="N", help="0 takes any free port. Default: 8000.")]

ColumnNames = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=NAME", help="Name a column, as in user=Email. Repeatable."),
]
Scale = Annotated[
    str | None,
    Option(metavar="LOW-HIGH", help="The rating scale, as in 1-10. Default: inferred."),
]
DateOrder = Literal["day-first", "month-first", "year-first"]
Dates = Annotated[DateOrder | None, Option(help="How to read a date such as 03/04/24.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The text encoding, as in cp1251. Default: detected.")
]
Separator = Annotated[
    str | None,
    Option(metavar="TEXT", help="What separates cells, as in :: or tab. Default: detected."),
]
Header = Annotated[
    str | None,
    Option(metavar="NAME,...", help="The columns of a file that has no header row."),
]
Item = Annotated[str | None, Option(metavar="ID", help="The item that every row is about.")]
Published = Annotated[
    list[str] | None,
    Option(metavar="STATUS", help="A further status value that means published. Repeatable."),
]
Strict = Annotated[bool, Option("--strict", help="Refuse a file in which any row is skipped.")]

ItemFiles = Annotated[
    list[str] | None,
    Option("--items", metavar="FILE", help="A catalogue, or a Google Merchant feed. Repeatable."),
]
EventFiles = Annotated[
    list[str] | None,
    Option("--events", metavar="FILE", help="Views, carts and purchases, or orders. Repeatable."),
]
Decimal = Annotated[
    Literal["point", "comma"] | None, Option(help="How to read a price such as 1.299.")
]
EventType = Annotated[
    Literal["view", "cart", "purchase"] | None,
    Option("--type", help="The type of every event, if no column gives it."),
]

Preset = Annotated[
    Literal["default", "paper"],
    Option(envvar="RGNN_PRESET", help="`paper` is the model as its authors published it."),
]
Validation = Annotated[
    Literal["time", "random"] | None,
    Option(
        envvar="RGNN_VALIDATION",
        help="Hold out the newest reviews, or a random draw. Default: time, if they have dates.",
    ),
]
Seed = Annotated[
    int | None,
    Option(metavar="N", envvar="RGNN_SEED", help="The same seed and reviews give the same model."),
]
Device = Annotated[
    str | None,
    Option(metavar="NAME", envvar="RGNN_DEVICE", help="Where torch trains, as in cpu or cuda:0."),
]
Processes = Annotated[
    int | None,
    Option(
        metavar="N",
        min=0,
        max=256,
        envvar="RGNN_PROCESSES",
        help="Worker processes for a large shop. Fewer take less memory. Default: one a core.",
    ),
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Any other training setting. Repeatable."),
]
Artifacts = Annotated[
    Path,
    Option(metavar="FOLDER", envvar="RGNN_ARTIFACTS", help="Where the newest bundles are kept."),
]


def read_options(
    columns: ColumnNames = None,
    item: Item = None,
    scale: Scale = None,
    dates: Dates = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header: Header = None,
    published: Published = None,
    strict: Strict = False,
) -> "ReadOptions":
    from rgnn.files import ReadOptions, parse_columns, parse_scale

    return ReadOptions(
        columns=parse_columns(columns or []),
        item=item,
        scale=None if scale is None else parse_scale(scale),
        dates=dates,
        encoding=encoding,
        separator="\t" if separator in ("tab", "\\t") else separator,
        header=header.split(",") if header else (),
        published=published or (),
        strict=strict,
    )


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `read_options` parameter with the options that it is made from."""
    shared = signature(read_options).parameters

    @wraps(command)
    def run(**given: Any) -> None:
        options = read_options(**{name: given.pop(name) for name in shared})
        command(read_options=options, **given)

    parameters = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for name, own in signature(command).parameters.items()
        for parameter in (shared.values() if name == "read_options" else [own])
    ]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
