"""A batch for programs to read: as JSON, and as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from ..plan.values import Json
from ..run.host.runner import Runner
from .batch import Batch
from .changes import Changes, first_difference
from .outcome import CaseOutcome
from .side_by_side import SideBySide
from .variants import AS_IT_STANDS

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def batch_json(batch: Batch) -> dict[str, Json]:
    tally, coverage = batch.tally, batch.coverage
    missed = [{"step": each.step, "rule": each.rule, "label": each.label, "to": each.to} for each in coverage.missed]
    return {
        "passed": tally.passed,
        "failed": tally.failed,
        "coverage": {"taken": coverage.taken, "total": coverage.total, "missed": missed},
        "cases": [_case_json(outcome) for outcome in batch.outcomes],
        "batch": batch.id,
        "status": batch.status,
        "not_run": tally.not_run,
        "seconds": batch.seconds,
        "usage": batch.usage,
    }


def sides_json(pair: SideBySide) -> dict[str, Json]:
    sides = [
        {"title": title, **vars(batch.variant), **batch_json(batch), "case_seconds": batch.case_seconds}
        for title, batch in zip(pair.titles, pair.batches, strict=True)
    ]
    return {"sides": sides, "differ": [row.name for row in pair.rows if row.differs], "caveats": pair.caveats}


def _case_json(outcome: CaseOutcome) -> dict[str, Json]:
    shown = ("name", "status", "reasons", "run", "result", "error", "sample", "pinned", "seconds", "usage")
    return {
        **{name: getattr(outcome, name) for name in shown},
        "passed": outcome.status == "passed",
        "ran": list(dict.fromkeys(visit.step for visit in outcome.trail)),
    }


def changes_json(runner: Runner, changes: Changes) -> dict[str, Json]:
    before, after = changes.spent
    return {
        "against": changes.against.id,
        "cases": [
            {
                "name": change.after.name,
                "route": change.parting is not None,
                "result": change.result_changed,
                "status": [change.before.status, change.after.status],
                "runs": [change.before.run, change.after.run],
                "message": first_difference(runner, change),
            }
            for change in changes.changed
        ],
        "added": [outcome.name for outcome in changes.added],
        "dropped": [outcome.name for outcome in changes.dropped],
        "seconds": [before.seconds, after.seconds],
        "usage": [before.usage, after.usage],
    }


def coverage_shortfall(batch: Batch, least: float) -> str | None:
    """A sentence if fewer than that percentage of the routes were taken."""
    coverage = batch.coverage
    if coverage.percent >= least:
        return None
    return f"The cases take {coverage.taken} of {coverage.total} routes, which is under the minimum of {least:g}%."


def junit(batches: Sequence[Batch], min_coverage: float | None = None) -> bytes:
    """A suite for each batch."""
    root = ElementTree.Element("testsuites")
    for batch in batches:
        _add_suite(root, batch, min_coverage)
    for element in (root, *root):
        for attribute, tag in {"tests": "testcase", "failures": "failure", "skipped": "skipped"}.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
        element.set("errors", "0")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _add_suite(root: ElementTree.Element, batch: Batch, min_coverage: float | None) -> None:
    """A minimum coverage is one more test, so that a report never looks green when the command failed."""
    title = batch.name if batch.variant == AS_IT_STANDS else f"{batch.name} ({batch.variant.title})"
    suite = _add(root, "testsuite", name=title, time=f"{batch.seconds or 0:.3f}")
    outcomes = {outcome.index: outcome for outcome in batch.outcomes}
    for index, name in enumerate(batch.case_names):
        outcome = outcomes.get(index)
        seconds = outcome.seconds if outcome else None
        test = _add(suite, "testcase", classname=title, name=name, time=f"{seconds or 0:.3f}")
        if outcome is None or outcome.status == "stopped":
            _add(test, "skipped", message=batch.error or "The batch was stopped.")
        elif outcome.status == "failed":
            _add(test, "failure", "\n".join(outcome.reasons), message=outcome.reasons[0])
        if outcome and outcome.run:
            _add(test, "system-out", f"Run {outcome.run}{', on sample data' * outcome.sample}")
    if min_coverage is not None:
        test = _add(suite, "testcase", classname=title, name="Route coverage", time="0")
        if shortfall := coverage_shortfall(batch, min_coverage):
            missed = (f"Never taken: {route.sentence}: {route.label}" for route in batch.coverage.missed)
            _add(test, "failure", "\n".join(missed), message=shortfall)


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {key: _NOT_IN_XML.sub("�", each) for key, each in attributes.items()})
    element.text = _NOT_IN_XML.sub("�", text) or None
    return element
