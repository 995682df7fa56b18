"""rgnn export, rgnn scale"""

import sys
from typing import Annotated

from typer import Argument

from rgnn_cli import options, output


def export(store: options.Store = None) -> None:
    """Write every review to standard output as JSON Lines.

    Hidden reviews are left out. To move or protect a shop, use `rgnn backup`.

    \b
    Examples:
      rgnn export > reviews.jsonl
      rgnn export --store redis://127.0.0.1:6379/0 | gzip > reviews.jsonl.gz
    """
    from rgnn.files import to_json_line
    from rgnn_cli import stores

    with stores.connect(store) as recommender:
        lines = map(to_json_line, recommender.export())
        if sys.stdout.isatty():
            for line in lines:
                output.say(line.decode().rstrip("\n"))
        else:
            sys.stdout.buffer.writelines(lines)
            sys.stdout.buffer.flush()


def scale(
    new: Annotated[
        str | None, Argument(metavar="LOW-HIGH", help="The new scale, as in 1-10.")
    ] = None,
    store: options.Store = None,
) -> None:
    """Show the shop's rating scale, or change it.

    Stored ratings are not converted, and must all lie within the new scale.

    \b
    Examples:
      rgnn scale
      rgnn scale 0.5-5
      rgnn scale -- -10..10
    """
    from rgnn.files import parse_scale
    from rgnn_cli import stores

    wanted = None if new is None else parse_scale(new)
    with stores.connect(store, create=wanted is not None) as recommender:
        if wanted:
            recommender.set_scale(wanted)
        output.say(str(recommender.scale))
        if wanted and (model := recommender.status().model) and model.scale != wanted:
            output.note(f"Predictions stay on {model.scale} until you run `rgnn train`")
