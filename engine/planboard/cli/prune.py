"""The command that shows what takes the space, and prunes it."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime

import click

from ..plan.errors import InputError
from ..plan.values import Json
from ..space import pruning, tables
from ..space.entries import USUAL_KINDS, PruneRule, SpaceEntry
from ..space.tables import plan_text, size_text
from .console import DONE, FAILED, Console, command

_LISTED = 20


@command
@click.argument("kinds", metavar="[KIND]...", nargs=-1)
@click.option("--older-than", "age", metavar="AGE", help="Remove only what is older, such as 12h, 30d, 2w or 6mo.")
@click.option("--keep", metavar="N", help="Keep the newest N of each kind, for each plan.")
@click.option("--plan", metavar="NAME", help="Remove only what belongs to this plan.")
@click.option("--dry-run", is_flag=True, help="List each thing that would go, and remove nothing.")
@click.option("-y", "--yes", is_flag=True, help="Remove it without asking.")
def prune(
    console: Console,
    kinds: tuple[str, ...],
    age: str | None,
    keep: str | None,
    plan: str | None,
    dry_run: bool,
    yes: bool,
) -> int:
    """Show what takes the space. With an age or a count, show what would go, ask, and remove it.

    A KIND is runs, conversations, batches, versions, tool-versions or deleted-plans. By default it is all but the last.
    """
    if age is None and keep is None:
        if kinds or plan is not None or dry_run or yes:
            raise InputError("Say what should go, with --older-than AGE, --keep N or both.")
        _show_space(console, tables.measure_space(console.runner))
        return DONE
    rule = PruneRule.typed(kinds or USUAL_KINDS, age, keep, plan)
    preview = pruning.preview_prune(console.runner, rule)
    _show_preview(console, preview, is_in_full=dry_run)
    staying = [{"kind": kind, "why": why, "count": count} for (kind, why), count in preview.staying.items()]
    if dry_run or not preview.going or (console.as_json and not yes):
        console.print_json({"removed": False, **_selection_json(preview), "kept": staying})
        return DONE
    if not (yes or _agrees()):
        console.say("Nothing was removed. In a script, add --yes.")
        return FAILED
    pruned = pruning.prune(console.runner, preview)
    console.print("\n".join(tables.pruned_sentences(pruned)))
    spared = tables.by_kind(pruned.spared, {})
    staying += [
        {"kind": kind, "why": "changed since the preview", "count": each.count} for kind, each in spared.items()
    ]
    console.print_json({"removed": True, **_selection_json(pruned), "kept": staying, "total": pruned.size_after})
    return DONE


def _agrees() -> bool:
    try:
        return click.confirm("Remove it for good?", err=True)
    except click.Abort:
        click.echo(err=True)
        return False


def _show_space(console: Console, space: tables.Space) -> None:
    console.print_json(asdict(space))
    console.print(f"The workspace takes {size_text(space.total)}.")
    kinds = [(kind, f"{share.count:,}", size_text(share.size)) for kind, share in space.kinds.items()]
    _table(console, ("KIND", "COUNT", "SIZE"), kinds)
    plans = [
        (plan_text(plan), size_text(tables.size_in(each)), tables.contents(each)) for plan, each in space.plans.items()
    ]
    _table(console, ("PLAN", "SIZE", "HOLDS"), plans, _LISTED, "--json")
    runs = [(each.run, plan_text(each.plan), _moment(each.time), size_text(each.size)) for each in space.largest_runs]
    _table(console, ("LARGEST RUNS", "PLAN", "WHEN", "SIZE"), runs)
    console.print("\nTo remove some of it, add --older-than AGE or --keep N. You are shown what would go, and asked.")


def _show_preview(console: Console, preview: pruning.PrunePreview, *, is_in_full: bool) -> None:
    plans = {plan: tables.by_kind(each, {}) for plan, each in sorted(tables.by_plan(preview.going).items())}
    rows = [(plan_text(plan), size_text(tables.size_in(each)), tables.contents(each)) for plan, each in plans.items()]
    if len(preview.going) > _LISTED:
        _table(console, ("PLAN", "SIZE", "WOULD GO"), rows)
    entries = [
        (tables.entry_text(each), plan_text(each.plan), _moment(each.time), size_text(each.size))
        for each in preview.going
    ]
    _table(console, ("WHAT WOULD GO", "PLAN", "WHEN", "SIZE"), entries, None if is_in_full else _LISTED, "--dry-run")
    console.print(
        "\n".join([""] * bool(plans) + [tables.preview_sentence(preview), *tables.staying_sentences(preview)])
    )


def _table(
    console: Console, head: Sequence[str], rows: Sequence[Sequence[str]], most: int | None = None, option: str = ""
) -> None:
    if rows:
        console.print("")
        console.print_table([head, *rows[:most]])
    if most and len(rows) > most:
        console.print(f"and {len(rows) - most:,} more, which {option} lists")


def _moment(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"


def _selection_json(selection: pruning.Selection) -> dict[str, Json]:
    files = asdict(tables.Share.of(selection.files.values()))
    return {"size": selection.size, "entries": list(map(_entry_json, selection.going)), "files": files}


def _entry_json(entry: SpaceEntry) -> dict[str, Json]:
    runs = [run.id for group in entry.groups for run in group.runs]
    return {name: getattr(entry, name) for name in ("kind", "plan", "label", "time", "size")} | {"runs": runs}
