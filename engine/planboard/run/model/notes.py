"""What a step's tool said that its output lacks."""

from .records import StepRecord


def notes_of(record: StepRecord) -> list[str]:
    """Those of each call's last attempt, once each."""
    last = (each for call in record["calls"].values() for each in call.get("attempts", [])[-1:])
    return list(dict.fromkeys(note for each in last for note in each.get("notes", [])))
