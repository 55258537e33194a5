"""What a step's tool said that its output lacks."""

from .records import StepRecord


def notes_of(record: StepRecord) -> list[str]:
    """Those of each call's last attempt, once each, and the items that the step went on without."""
    last = (each for call in record["calls"].values() for each in call.get("attempts", [])[-1:])
    notes = list(dict.fromkeys(note for each in last for note in each.get("notes", [])))
    failed = sorted((int(item), error) for item, call in record["calls"].items() if (error := call.get("error")))
    if failed and record["produced"]:
        first, error = failed[0]
        notes.append(f"{len(failed)} of {len(record['args'])} items failed. Item {first}: {error}")
    return notes
