"""Which column holds which field."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from rgnn.files.columns import NUMBER, ColumnFinder, best, is_filled, listing
from rgnn.files.names import EMAILS
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError, UnusableFileError, quoted
from rgnn.files.reviews import names
from rgnn.files.reviews.moderation import is_a_place, looks_like_a_status
from rgnn.files.samples import IdSample
from rgnn.files.tables.schema import Schema, words
from rgnn.files.tables.table import Table
from rgnn.review import SIDES

_REQUIRED = frozenset({"user", "item", "rating"})
_MODERATION = names.STATUS_COLUMNS | names.SHOWN_FLAGS | names.HIDDEN_FLAGS | names.SPAM_FLAGS
_KNOWN = {name for ranks in names.NAMES.values() for rank in ranks for name in rank}
_SAMPLED_ROWS = 2_000
_LETTER = re.compile(r"[^\W\d_]")
_WORD_PAIR = re.compile(r"[^\W\d_][,.!?;:]? (?=([^\W\d_]))")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{4}")


@dataclass(frozen=True, slots=True)
class ReviewColumns:
    """Positions in a table's header."""

    fields: dict[str, int]
    email: int | None
    """The address identifies a reviewer who has no account."""
    display_name: int | None
    """The name only tells one guest from another."""
    more_texts: list[int]
    """Columns such as pros and cons, which are put before the text."""
    other_items: list[int]
    """The other columns that could name the item."""
    moderation: list[int]
    replies: list[int]
    own_layout: bool
    """The ids are in `user` and `item`, as in our export, so no value stands for a missing one."""
    verbatim: bool
    """A program wrote that layout, so not even a mask or a float is anything but an id."""

    def by_field(self) -> dict[str, list[int]]:
        used = {field: [position] for field, position in self.fields.items()}
        if self.email is not None:
            used["user"].append(self.email)
        used["text"] = self.more_texts + used.get("text", [])
        return used | {"status": self.moderation, "reply": self.replies}

    def samples(self, table: Table) -> list[IdSample]:
        rivals = {"user": [] if self.email is None else [self.email], "item": self.other_items}
        found = (side for side in SIDES if side in self.fields)
        return [IdSample.of(table, side, [self.fields[side]], rivals[side]) for side in found]


def review_schema(options: ReadOptions) -> Schema:
    required = _REQUIRED - {"item"} if options.item else _REQUIRED
    return Schema.of("reviews", names.NAMES, options, required)


def map_columns(
    table: Table, options: ReadOptions, fields: Sequence[str] = tuple(names.NAMES)
) -> ReviewColumns:
    finder = ColumnFinder(table, options)
    header, chosen, among = finder.names, finder.chosen, finder.among
    if options.item:
        chosen["item"] = []
    ranked = {field: finder.ranked(names.NAMES[field]) for field in fields}
    emails = [] if "user" in chosen else [p for rank in EMAILS for p in among(rank)]
    display_names = among(names.DISPLAY_NAMES)
    if emails or "item" not in header:  # Outside our own layout, `User` is often a name.
        display_names += [p for p in among({"user"}) if table.mostly(p, _is_a_name)]
        ranked["user"] = [[p for p in rank if p not in display_names] for rank in ranked["user"]]
    if "time" in ranked:
        ranked["time"] = finder.without_clocks(ranked["time"])
    missing = [f for f in fields if f in _REQUIRED and f not in chosen and not any(ranked[f])]
    if missing:
        raise OtherContentError(table.name, _ask_for(table, missing, display_names))

    first = {f: chosen[f][-1:] if f in chosen else _best(table, f, ranked[f]) for f in fields}
    found = {field: positions[0] for field, positions in first.items() if positions}
    unread = [p for p in among(set(header) - _MODERATION) if p not in found.values()]
    more_texts, status = chosen.get("text", [])[:-1], chosen.get("status", [])
    if "text" in fields and "text" not in chosen:
        more_texts = [p for p in among(names.PROS_AND_CONS) if _holds_words(table, p)]
        if not more_texts and not any(is_filled(table, p) for p in first["text"]):
            unknown = [p for p in unread if header[p] not in _KNOWN and p not in display_names]
            _refuse_unread_prose(table, unknown, found)
    if "rating" in fields and "status" not in chosen:
        status = [position for position in among(_MODERATION) if not is_a_place(table, position)]
        status += [position for position in unread if looks_like_a_status(table, position)]
    own_layout = all(side in found and header[found[side]] == side for side in SIDES)
    return ReviewColumns(
        fields=found,
        email=emails[0] if emails and found["user"] not in emails else None,
        display_name=next(iter(display_names), None),
        more_texts=more_texts,
        other_items=[p for rank in ranked["item"] for p in rank if p in unread],
        moderation=status,
        replies=among(names.PARENT_COLUMNS | names.TYPE_COLUMNS),
        own_layout=own_layout,
        verbatim=own_layout and not table.hand_edited,
    )


def _refuse_unread_prose(table: Table, unread: list[int], found: dict[str, int]) -> None:
    """Prose under an unknown name may be the review or the shop's answer, so the user must say."""
    unread = [p for p in unread if names.NOT_REVIEW_TEXT.isdisjoint(words(table.header[p])[-1:])]
    if not unread:
        return
    ids = [found[side] for side in SIDES if side in found]
    rows = [cells for _, cells in islice(table.sound_rows(ids + unread), _SAMPLED_ROWS)]
    prose = []
    for index, position in enumerate(unread, len(ids)):
        cells = (([*map(str, row[: len(ids)])], row[index]) for row in rows)
        filled = {(*owners, text[:200]) for owners, text in cells if isinstance(text, str) and text}
        texts = [row[-1] for row in filled]
        is_label = len(set(texts)) <= len(texts) / 10 or any(
            _is_fixed_by([(row[n], row[-1]) for row in filled]) for n in range(len(ids))
        )
        if 3 * sum(map(_is_prose, texts)) > len(texts) and not is_label:
            prose.append(f"--column text={table.header[position].strip()[:100]!r}")
    if prose:
        problem = "has prose in a column of unknown name. To read it as the review text, add"
        advice = f"{' '.join(prose)}; to import no text, add --column text= with no name."
        raise UnusableFileError(table.name, f"{problem} {advice}")


def _is_fixed_by(ids_and_texts: list[tuple[str, str]]) -> bool:
    """Whether ids often repeat, always with the same text, as a product's description does."""
    return len(dict(ids_and_texts)) == len(set(ids_and_texts)) <= len(ids_and_texts) / 2


def _is_prose(text: str) -> bool:
    """Unlike a name, a code or a list, prose has many or lower-case words, or a full stop."""
    if text[0] in "[{":
        return False
    initials = _WORD_PAIR.findall(text)
    is_wordy = len(initials) > 2 or not all(map(str.isupper, initials))
    ends_a_sentence = text[-1] in ".!?" and text[-3:-1].isalpha()
    return is_wordy or ends_a_sentence or bool(_UNSPACED.search(text))


def _holds_words(table: Table, position: int) -> bool:
    """`positives` may as well be a count of votes, or a list of tags."""
    first = next(table.values(position), None)
    return isinstance(first, str) and bool(_LETTER.search(first))


def _is_a_name(value: str) -> bool:
    """Whether it is like "Sam K." or "Mary O'Neil", and unlike "U17" or "sam_k"."""
    return value.istitle() and not value.isupper() and not re.search(r"[\d_@]", value)


def _best(table: Table, field: str, ranked: list[list[int]]) -> list[int]:
    """The field's best column, or none."""
    if field in ("title", "text"):
        # Where reviewers wrote nothing, the next best column may be the shop's answers.
        ranked = [rank for rank in ranked if rank][:1]
    return best(table, field, ranked)


def _ask_for(table: Table, missing: list[str], display_names: list[int]) -> str:
    options = " ".join(f"--column {field}=NAME" for field in missing)
    problem = f"found no column for {' or '.join(missing)}; add {options}. {listing(table)}"
    if len(missing) > 1 and any(NUMBER.fullmatch(cell.strip()) for cell in table.header):
        advice = "add a header row, or name the columns as in --header user,item,rating,time"
        return f"{problem} If those are values, {advice}."
    if "user" in missing and display_names:
        column = quoted(table.header[display_names[0]].strip())
        problem += (
            f" {column} looks like a display name, which different people can share:"
            f" if it is unique to each, add --column user={column}."
        )
    if "user" in missing:
        problem += " To take every review as a guest's, add --column user= with no name."
    if "rating" in missing:
        problem += " For a catalogue or orders, put --items or --events before each file."
    if "item" in missing:
        problem += " If the whole file is about one item, add --item ID."
    return problem
