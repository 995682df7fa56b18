"""Events waiting on disk. Here the rows of an order find each other, however the file is sorted."""

from collections.abc import Iterator
from hashlib import sha256

from rgnn.event import Event, EventType, order_number
from rgnn.files.events.rows import Line, Standing
from rgnn.files.names import GUEST_PREFIX
from rgnn.files.spool import Spool, moment
from rgnn.review import microseconds

_DAY = 86_400 * 10**6
_STANDS = f"NOT faulty AND user IS NOT NULL AND standing = {Standing.STANDS:d}"


class EventSpool(Spool):
    schema = """CREATE TABLE rows (
        file, line, user, item, type, time, ref, standing, empty, refund, faulty
    );"""

    def add(self, file: int, number: int, line: Line) -> None:
        time = microseconds(line.time) if line.time else None
        standing = None if line.standing is None else int(line.standing)
        event = line.user, line.item, line.type, time, line.order
        row = file, number, *event, standing, line.is_empty, line.is_refund, line.fault is not None
        self._db.execute("INSERT INTO rows VALUES (?,?,?,?,?,?,?,?,?,?,?)", row)

    def complete(self) -> None:
        """Call this once all rows are in. It gives each row what only others of its order say.

        A refund without an order is that of the last purchase before it.
        """
        self._db.create_function("guest", 1, _guest)
        own_order = "FROM orders WHERE (file, ref) = (rows.file, rows.ref)"
        refunded = f"""FROM rows AS bought WHERE {_STANDS} AND time <= rows.time
                       AND (user, item, type) = (rows.user, rows.item, rows.type)"""
        self._db.executescript(f"""
            CREATE TABLE orders (file, ref, user, time, standing, PRIMARY KEY (file, ref));
            INSERT INTO orders SELECT file, ref, max(user), min(time), max(standing)
                FROM rows WHERE ref IS NOT NULL GROUP BY file, ref;
            UPDATE rows SET (user, time, standing) = (
                SELECT coalesce(rows.user, user, guest(ref)), coalesce(rows.time, time),
                    coalesce(rows.standing, standing) {own_order}
            ) WHERE ref IS NOT NULL AND (user IS NULL OR time IS NULL OR standing IS NULL);
            UPDATE rows SET standing = max(coalesce(standing, 0), empty * {Standing.UNPAID:d});
            CREATE INDEX activities ON rows (user, item, type, ref);
            UPDATE rows SET (time, ref) = (SELECT time, ref {refunded} ORDER BY time DESC LIMIT 1)
                WHERE refund AND ref IS NULL AND EXISTS (SELECT 1 {refunded});
        """)

    def counts(self) -> list[tuple[int, int, int]]:
        """Each file, with the number of its events, and of those by guests."""
        guests = f"sum(user GLOB '{GUEST_PREFIX}*')"
        query = f"SELECT file, count(*), {guests} FROM rows WHERE {_STANDS} GROUP BY file"
        return self._db.execute(query).fetchall()

    def left_out(self) -> Iterator[tuple[int, int, bool]]:
        """The file and line of each sound row that is no event, and whether it has a user."""
        where = f"NOT faulty AND NOT ({_STANDS})"
        return self._db.execute(f"SELECT file, line, user NOTNULL FROM rows WHERE {where}")

    def events(self) -> Iterator[Event]:
        """An order that one export takes back is left out, whatever an earlier one says."""
        taken_back = _twin(f"standing = {Standing.TAKEN_BACK:d}")
        return self._select(f"{_STANDS} AND NOT {taken_back}")

    def withdrawn(self, standing: Standing) -> Iterator[Event]:
        """An unpaid line withdraws nothing without an order, or if another row has it as paid."""
        where = f"user NOTNULL AND item NOTNULL AND standing = {standing:d}"
        if standing is Standing.UNPAID:
            return self._select(f"{where} AND ref NOTNULL AND NOT {_twin(_STANDS)}")
        return self._select(f"{where} AND (ref NOTNULL OR NOT faulty)")

    def types(self) -> set[EventType]:
        query = f"SELECT DISTINCT type FROM rows WHERE {_STANDS}"
        return {type_ for [type_] in self._db.execute(query)}

    def items(self) -> Iterator[str]:
        return (
            item for [item] in self._db.execute(f"SELECT DISTINCT item FROM rows WHERE {_STANDS}")
        )

    def lists(self, event: Event) -> bool:
        """Whether a row, even a faulty one, may be this event: orders decide, and else times."""
        query = f"""
            SELECT 1 FROM rows WHERE (user, item, type) = (?, ?, ?)
            AND (type != 'purchase' OR coalesce(ltrim(ref, '#') = ?, abs(time - ?) < {_DAY}, 1))
        """
        time = event.happened if event.time else None
        values = event.user, event.item, event.type, event.order and order_number(event.order), time
        return self._db.execute(query, values).fetchone() is not None

    def _select(self, where: str) -> Iterator[Event]:
        query = f"SELECT user, item, type, time, ref FROM rows WHERE {where} ORDER BY rowid"
        for user, item, type_, time, order in self._db.execute(query):
            yield Event(user, item, type_, None if time is None else moment(time), order)


def _twin(condition: str) -> str:
    same = "(user, item, type, ref) = (rows.user, rows.item, rows.type, rows.ref)"
    return f"EXISTS (SELECT 1 FROM rows AS twin WHERE {same} AND {condition})"


def _guest(order: str) -> str:
    """Stored guests depend on this formula: under another, a second import would double them."""
    return GUEST_PREFIX + sha256(order.encode()).hexdigest()[:20]
