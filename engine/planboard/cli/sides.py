"""Two batches side by side, as `planboard test` prints them."""

from ..cases.report import sides_json
from ..cases.side_by_side import SideBySide
from ..plan.values import quote
from ..run.inspect.table import tokens_in
from ..tools.context import Usage
from .console import Console

UNPIN = "--call-pinned takes those pins off."


def spent(seconds: float, usage: Usage | None) -> str:
    figures = [f"{seconds:.1f} s"]
    if (tokens := tokens_in(usage)) is not None:
        figures.append(f"{tokens:,} tokens")
    if usage and usage["cost"] is not None:
        figures.append(f"${usage['cost']:.4f}")
    return ", ".join(figures)


def print_sides(console: Console, pair: SideBySide) -> None:
    if console.as_json:
        console.print_json(sides_json(pair))
    else:
        _print_table(console, pair)
    for sentence in (*pair.caveats, *[UNPIN] * any(row.pinned for row in pair.rows)):
        console.say(sentence)


def _print_table(console: Console, pair: SideBySide) -> None:
    width = max(map(len, pair.titles))
    for row in pair.rows:
        pinned = f"  [model not asked at {', '.join(row.pinned)}]" * bool(row.pinned)
        console.print(f"{row.name}{'  [differs]' * row.differs}{pinned}")
        for title, outcome in zip(pair.titles, row.outcomes, strict=True):
            if outcome is None:
                console.print(f"  {title:{width}}  not run")
                continue
            route = " → ".join(visit.step for visit in outcome.trail)
            result = "" if outcome.result is None else quote(outcome.result)
            console.print(f"  {title:{width}}  {outcome.status:7} {route}  {result}".rstrip())
            shows = [f"planboard show {outcome.run}"] * bool(outcome.run and (outcome.reasons or row.differs))
            for line in (*outcome.reasons, *shows):
                console.print(f"  {'':{width}}  {'':7} {line}")
    console.print(f"\n{pair.headline}")
    for title, batch in zip(pair.titles, pair.batches, strict=True):
        passed = f"{batch.tally.passed:,} of {batch.tally.total:,} passed"
        console.print(f"{title:{width}}  {passed} ({spent(batch.case_seconds, batch.usage)}). Batch {batch.id}.")
