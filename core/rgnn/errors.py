"""Errors that a user can act on. Each message names the cause and what to change."""


class RgnnError(Exception):
    """An expected failure: shown as its message, with no traceback."""


class InvalidInputError(RgnnError, ValueError):
    """One field of a review or a request cannot be used."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(field, problem)
        self.field = field
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.field} {self.problem}"

    def within(self, records: str, index: int) -> "InvalidInputError":
        """The same error, for a field of one record among several."""
        return InvalidInputError(f"{records}.{index}.{self.field}", self.problem)


class BundleError(RgnnError):
    """A model bundle is corrupt, or in a format that this release does not read."""


class TooFewReviewsError(RgnnError):
    """There is not enough to train on yet."""
