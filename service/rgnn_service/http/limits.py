"""What one request may bring. Limits on ids, text and `k` stand with the code that they protect."""

MAX_BATCH = 1_000
MAX_SEARCH = 100

MAX_HEAD = 64 << 10
"""Bytes of the request line and headers."""

MAX_BODY = 2 << 20
"""Bytes. The longest review fits, even with every character escaped."""

MAX_BATCH_BODY = 32 << 20
"""Bytes of a batch of reviews or items."""

MAX_TOKENS = 100_000
"""Strings, commas and brackets in a body: over three times what a full batch has."""

MAX_ITEMS_TOKENS = 400_000
"""A full batch of items fits, with a hundred attributes each."""

MAX_WAITING_REVIEWS = 4 * MAX_BATCH
"""Reviews in batches that one worker has accepted and not yet stored."""

MAX_WAITING_EVENTS = 16 * MAX_BATCH
"""For single events, and again for those in batches."""

MAX_WAITING_INSIGHTS = 32
MAX_WAITING_READS = 4_096

MAX_HELD = 4 * MAX_BATCH_BODY
"""Bytes of the bodies of one worker's unanswered requests, past which a large one is refused."""

SMALL_BODY = 64 << 10
"""Bytes. Such a body is never refused for what others hold."""

MAX_PIPELINED = 128
"""Requests that a connection may send ahead of their answers."""

MAX_STALL = 30
"""Seconds that a client has to send a head, to go on with a body, or to read on in an answer."""

MIN_RATE = 4 << 10
"""Bytes a second. A body that falls `MAX_STALL` behind this pace is timed out."""

KEEP_ALIVE = 75
"""Seconds. Load balancers keep an idle connection for less, so they close it first."""
