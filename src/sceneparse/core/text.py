"""Words for messages."""

from collections.abc import Iterable


def printable(text: str) -> str:
    """Without control characters, which a file or class name could use to drive a terminal."""
    return "".join(c if c.isprintable() else "?" for c in text)


def some(things: Iterable[object], limit: int = 6) -> str:
    """The first few things, and how many more there are."""
    texts = [str(thing) for thing in things]
    return ", ".join(texts[:limit]) + (f" and {len(texts) - limit:,} more" if len(texts) > limit else "")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
