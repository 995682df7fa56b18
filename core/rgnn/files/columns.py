"""Which column holds which field."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from rgnn.files import names
from rgnn.files.moderation import is_a_place, looks_like_a_status
from rgnn.files.names import plain
from rgnn.files.refusals import NotReviewsError, UnusableFileError, quoted
from rgnn.files.table import Table, is_blank
from rgnn.review import SIDES

REVIEW_FIELDS = tuple(names.NAMES)
HEADER_SEARCH_ROWS = 50

_REQUIRED = ("user", "item", "rating")
_MODERATION = names.STATUS_COLUMNS | names.SHOWN_FLAGS | names.HIDDEN_FLAGS | names.SPAM_FLAGS
_FIELD_OF = {name: field for field, ranks in names.NAMES.items() for r in ranks for name in r}
_LISTED_COLUMNS = 60
_SAMPLED_VALUES = 200
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]* ?(?:[AaPp][Mm])?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


@dataclass(frozen=True, slots=True)
class Columns:
    """Positions in a table's header."""

    fields: dict[str, int]
    email: int | None
    """Identifies a reviewer who has no account."""
    display_name: int | None
    """Only ever tells one guest from another."""
    moderation: list[int]
    replies: list[int]
    own_layout: bool
    """The ids are in `user` and `item`, as in our export, so no value stands for a missing one."""

    def describe(self, header: Sequence[str]) -> dict[str, list[str]]:
        used = {field: [position] for field, position in self.fields.items()}
        if self.email is not None:
            used["user"].append(self.email)
        used |= {"status": self.moderation, "reply": self.replies}
        return {field: [header[p].strip() for p in found] for field, found in used.items() if found}


def fields_named(columns: Iterable[str], chosen: Mapping[str, str]) -> set[str]:
    field_of = _FIELD_OF | {plain(column): field for field, column in chosen.items() if column}
    spelled = (plain(column) for column in columns if len(column) < 200)
    return {field_of[name] for name in spelled if name in field_of}


def header_fit(cells: Sequence[object], chosen: Mapping[str, str]) -> tuple[int, int]:
    """How much a row looks like a header: the fields that it names, then its filled cells."""
    filled = [str(cell) for cell in cells if not is_blank(cell)]
    fields = fields_named(filled, chosen)
    if fields.issuperset(_REQUIRED):
        # The first such row wins, or the reviews above a fuller header would be lost.
        return len(names.NAMES) + 1, 0
    return (len(fields), 0) if len(fields) > 1 else (0, len(filled))


def refuse_another_header(
    table: Table, line: int, positions: Sequence[int], cells: Sequence[object]
) -> None:
    """Under the header of a second export in the same file, the columns would be misread."""
    found = [plain(str(cell)[:200]) for cell in cells]
    if len(fields_named(found, {})) > 1 and found != [plain(table.header[p]) for p in positions]:
        problem = f"{table.unit} {line:,} is another header, with other columns"
        raise UnusableFileError(table.name, f"{problem}; import each export as a file of its own")


def map_columns(table: Table, chosen: Mapping[str, str], fields: Sequence[str]) -> Columns:
    header = [plain(column) for column in table.header]
    named = {field: _locate(table, field, column) for field, column in chosen.items() if column}

    def among(wanted: Collection[str]) -> list[int]:
        return [p for p, name in enumerate(header) if name in wanted and p not in named.values()]

    ranked = {field: [among(rank) for rank in names.NAMES[field]] for field in fields}
    emails = [] if "user" in chosen else [p for rank in names.EMAILS for p in among(rank)]
    display_names = among(names.DISPLAY_NAMES)
    if emails or "item" not in header:  # outside our own layout, `User` is often a name
        display_names += [p for p in among({"user"}) if _mostly(table, p, _is_a_name)]
        ranked["user"] = [[p for p in rank if p not in display_names] for rank in ranked["user"]]
    if "time" in ranked and sum(map(len, ranked["time"])) > 1:  # as in `Date` and `Time`
        clocks = [p for p in among({"time"}) if _mostly(table, p, _CLOCK.fullmatch)]
        ranked["time"] = [[p for p in rank if p not in clocks] for rank in ranked["time"]]
    missing = [f for f in fields if f in _REQUIRED and f not in chosen and not any(ranked[f])]
    if missing:
        raise NotReviewsError(table.name, _ask_for(table, missing, display_names))

    found = {
        field: named.get(field) if field in chosen else _best(table, field, ranked[field])
        for field in fields
    }
    positions = {field: position for field, position in found.items() if position is not None}
    status = [named["status"]] if "status" in named else []
    if "status" not in chosen and "rating" in fields:
        status = [position for position in among(_MODERATION) if not is_a_place(table, position)]
        unread = (p for p in among(set(header) - _MODERATION) if p not in positions.values())
        status += [position for position in unread if looks_like_a_status(table, position)]
    return Columns(
        fields=positions,
        email=emails[0] if emails and found["user"] not in emails else None,
        display_name=next(iter(display_names), None),
        moderation=status,
        replies=among(names.PARENT_COLUMNS | names.TYPE_COLUMNS),
        own_layout=all(side in positions and header[positions[side]] == side for side in SIDES),
    )


def _mostly(table: Table, position: int, test: Callable[[str], object]) -> bool:
    values = [str(value).strip() for value in islice(table.values(position), _SAMPLED_VALUES)]
    return 2 * sum(bool(test(value)) for value in values) > len(values)


def _is_filled(table: Table, position: int) -> bool:
    return next(table.values(position), None) is not None


def _is_a_name(value: str) -> bool:
    """As "Sam", "Sam K." and "Mary O'Neil" are, and "U17" and "sam_k" are not."""
    return value.istitle() and not value.isupper() and not re.search(r"[\d_@]", value)


def _locate(table: Table, field: str, column: str) -> int:
    spellings: tuple[Callable[[str], str], ...] = (str.strip, plain)
    for spell in spellings:
        found = [p for p, name in enumerate(table.header) if spell(name) == spell(column) != ""]
        if len(found) > 1:
            problem = f"has {len(found)} columns called {quoted(column)}; rename all but one"
            raise UnusableFileError(table.name, problem)
        if found:
            return found[0]
    problem = f"has no column {quoted(column)}, which --column gives for {field}. {_listing(table)}"
    raise NotReviewsError(table.name, problem)


def _best(table: Table, field: str, ranked: list[list[int]]) -> int | None:
    if field in ("title", "text"):
        # Where reviewers wrote nothing, the next best column may be the shop's answers.
        ranked = [rank for rank in ranked if rank][:1]
    candidates = [position for rank in ranked for position in rank]
    if len(candidates) > 1:
        for rank in ranked:
            # Exports keep columns that the shop never fills; those do not compete.
            filled = [position for position in rank if _is_filled(table, position)]
            if len(filled) > 1:
                rivals = " or ".join(quoted(table.header[position]) for position in filled)
                problem = f"{field} could be {rivals}; say which with --column {field}=NAME."
                raise UnusableFileError(table.name, f"{problem} {_listing(table)}")
            if filled:
                return filled[0]
    return next(iter(candidates), None)


def _ask_for(table: Table, missing: list[str], display_names: list[int]) -> str:
    options = " ".join(f"--column {field}=NAME" for field in missing)
    problem = f"found no column for {' or '.join(missing)}; add {options}. {_listing(table)}"
    if len(missing) > 1 and any(_NUMBER.fullmatch(cell.strip()) for cell in table.header):
        return f"{problem} If those are values, add a header row, such as user,item,rating,text."
    if "user" in missing and display_names:
        column = quoted(table.header[display_names[0]].strip())
        problem += (
            f" {column} looks like a display name, which different people can share:"
            f" if it is unique to each, add --column user={column}."
        )
    if "user" in missing:
        problem += " To take every review as a guest's, add --column user= with no name."
    return problem


def _listing(table: Table) -> str:
    columns = [quoted(column.strip()) for column in table.header if column.strip()]
    more = ", …" if len(columns) > _LISTED_COLUMNS else ""
    return f"Its columns are {', '.join(columns[:_LISTED_COLUMNS])}{more}."
