"""The errors and warnings that a user can cause."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

_LONGEST_QUOTE = 80  # characters of a user's text
_MOST_CHOICES_LISTED = 24


class Sim3dError(Exception):
    """Bad input, or an operation that the world cannot carry out.

    Attributes:
        subject: The argument or property at fault, if it is known. A file can then give that key's line.
    """

    subject: str | None = None

    def about(self, subject: str | None) -> Self:
        """Name the argument or property at fault, and return the error."""
        self.subject = subject
        return self


class Sim3dWarning(UserWarning):
    """A request that is valid but has no effect."""


class RowError(Sim3dError):
    """One of several values, given one per row, is at fault.

    Attributes:
        index: The place of that value among those given, from 0.
    """

    def __init__(self, index: int, message: str) -> None:
        super().__init__(index, message)
        self.index = index
        self.message = message

    def __str__(self) -> str:
        return self.message


class LocatedError(Sim3dError):
    """An error that says where it is. It reads `source:line: message`.

    Attributes:
        message: What is wrong, without the place.
        source: A file's path, or a name for text that came from no file. Empty if it has neither.
        line: Counted from 1, or 0 for the source as a whole.
    """

    def __init__(self, message: str, source: object, line: int = 0) -> None:
        super().__init__(message, source, line)
        self.message = message
        self.source = str(source)
        self.line = line

    def __str__(self) -> str:
        place = f"{self.source}:{self.line}" if self.line else self.source
        return f"{place}: {self.message}" if place else self.message


@contextmanager
def located(source: object, line: int = 0) -> Iterator[None]:
    """Give an error in the block this place, unless it has one in the same source already.

    An error from another source keeps its place too, so its message shows which file included which.
    """
    try:
        yield
    except Sim3dError as error:
        is_placed = isinstance(error, LocatedError) and error.source == str(source)
        if is_placed or not source:
            raise
        raise LocatedError(str(error), source, line) from None


def unknown(what: str, name: object, valid: Iterable[str]) -> Sim3dError:
    """Return the error for a name that is not among `valid`, with the nearest one that is."""
    choices = list(valid)
    text = str(name)[:_LONGEST_QUOTE]
    message = f"unknown {what} {text!r}"

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(text.lower(), by_lower_case, n=1)
    if nearest:
        message += f"; did you mean {by_lower_case[nearest[0]]!r}?"
    if 0 < len(choices) <= _MOST_CHOICES_LISTED:
        message += f" (choose from {', '.join(choices)})"
    return Sim3dError(message).about(what)
