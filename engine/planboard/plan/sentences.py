"""What the sentences of the check and of a run have in common."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 5) -> str:
    """A few names for a sentence: "a, b and c"."""
    shown = [*names[: most - 1], f"{len(names) - most + 1:,} more"] if len(names) > most else names
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
