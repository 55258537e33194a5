"""The space that things take, as the rows and sentences that the app and the command both show."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from ..run.host.runner import Runner
from .entries import KINDS, SpaceEntry
from .pruning import Pruned, PrunePreview, Selection, total_size
from .survey import SpaceSurvey, pin_sizes

FILES, PINS = "files", "pins"
NOUNS = {
    "runs": ("run", "runs"),
    "conversations": ("conversation", "conversations"),
    "batches": ("batch of cases", "batches of cases"),
    "versions": ("plan version", "plan versions"),
    "tool-versions": ("tool version", "tool versions"),
    "deleted-plans": ("deleted plan", "deleted plans"),
    FILES: ("file", "files"),
    PINS: ("pin", "pins"),
}
_LARGEST = 10


@dataclass(frozen=True)
class Share:
    """How many things there are, and their bytes."""

    count: int
    size: int

    @classmethod
    def of(cls, sizes: Iterable[int]) -> "Share":
        return cls(len(listed := list(sizes)), sum(listed))


@dataclass(frozen=True)
class LargeRun:
    run: str
    plan: str
    time: float
    size: int
    """With its files."""


@dataclass(frozen=True)
class Space:
    total: int
    kinds: dict[str, Share]
    plans: dict[str, dict[str, Share]]
    """Largest first. A file counts for each plan that holds it."""
    largest_runs: list[LargeRun]


def measure_space(runner: Runner) -> Space:
    survey = SpaceSurvey(runner)
    plans = {plan: by_kind(each, survey.files_of(each)) for plan, each in by_plan(survey.entries).items()}
    pins = defaultdict[str, list[int]](list)
    for plan, size in pin_sizes(runner.workspace.state):
        pins[plan].append(size)
    for plan, sizes in pins.items():
        plans.setdefault(plan, {})[PINS] = Share.of(sizes)
    kinds = by_kind(survey.entries, survey.file_sizes) | {PINS: Share.of(chain(*pins.values()))}
    runs = (
        LargeRun(each.id, each.plan, each.time, each.size + sum(survey.files_of([each]).values()))
        for each in survey.runs.values()
    )
    return Space(
        total_size(runner),
        dict.fromkeys(NOUNS, Share(0, 0)) | kinds,
        dict(sorted(plans.items(), key=lambda pair: -size_in(pair[1]))),
        sorted(runs, key=lambda each: -each.size)[:_LARGEST],
    )


def by_plan(entries: Iterable[SpaceEntry]) -> dict[str, list[SpaceEntry]]:
    plans = defaultdict(list)
    for entry in entries:
        plans[entry.plan].append(entry)
    return plans


def by_kind(entries: list[SpaceEntry], files: dict[str, int]) -> dict[str, Share]:
    shares: dict[str, Share] = {kind: Share.of(each.size for each in entries if each.kind == kind) for kind in KINDS}
    return {kind: share for kind, share in (shares | {FILES: Share.of(files.values())}).items() if share.count}


def size_in(shares: dict[str, Share]) -> int:
    return sum(each.size for each in shares.values())


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5 or unit == "GB":
            break
        size /= 1000
    return f"{size:,.{int(size < 9.95 and unit != 'bytes')}f} {unit}"


def plan_text(plan: str) -> str:
    return plan or "(unnamed)"


def counted(count: int, kind: str) -> str:
    return f"{count:,} {NOUNS[kind][count != 1]}"


def contents(shares: dict[str, Share]) -> str:
    *first, last = [counted(share.count, kind) for kind, share in shares.items()] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def entry_text(entry: SpaceEntry) -> str:
    runs = sum(len(group.runs) for group in entry.groups) - (entry.kind == "runs")
    return entry.label + f", with {counted(runs, 'runs')}" * bool(runs)


def preview_sentence(preview: PrunePreview) -> str:
    if not preview.going:
        return "Nothing would go."
    return f"This would remove {_selected(preview)}, and free about {size_text(preview.size)}."


def staying_sentences(preview: PrunePreview) -> list[str]:
    return [f"Keeps {counted(count, kind)}: {reason}." for (kind, reason), count in preview.staying.items()]


def pruned_sentences(pruned: Pruned) -> list[str]:
    sizes = f"The workspace took {size_text(pruned.size_before)}, and now takes {size_text(pruned.size_after)}."
    removed = f"Removed {_selected(pruned)}. {sizes}" if pruned.going else "Nothing was removed."
    spared = contents(by_kind(pruned.spared, {}))
    return [removed, f"Kept {spared}: changed or needed since the preview."] if spared else [removed]


def _selected(selection: Selection) -> str:
    return contents(by_kind(selection.going, selection.files))
