"""A batch for programs to read: as JSON, and as JUnit XML."""

import re
from xml.etree import ElementTree

from ..plan.values import Json
from ..run.host.runner import Runner
from .batch import Batch
from .changes import Changes, first_difference
from .outcome import CaseOutcome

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


def junit(batch: Batch, min_coverage: float | None = None) -> bytes:
    """A minimum coverage is one more test, so that a report never looks green when the command failed."""
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name=batch.name, time=f"{batch.seconds or 0:.3f}")
    outcomes = {outcome.index: outcome for outcome in batch.outcomes}
    for index, name in enumerate(batch.case_names):
        outcome = outcomes.get(index)
        seconds = outcome.seconds if outcome else None
        test = _add(suite, "testcase", classname=batch.name, name=name, time=f"{seconds or 0:.3f}")
        if outcome is None or outcome.status == "stopped":
            _add(test, "skipped", message=batch.error or "The batch was stopped.")
        elif outcome.status == "failed":
            _add(test, "failure", "\n".join(outcome.reasons), message=outcome.reasons[0])
        if outcome and outcome.run:
            _add(test, "system-out", f"Run {outcome.run}{', on sample data' * outcome.sample}")
    if min_coverage is not None:
        test = _add(suite, "testcase", classname=batch.name, name="Route coverage", time="0")
        if shortfall := coverage_shortfall(batch, min_coverage):
            missed = (f"Never taken: {route.sentence}: {route.label}" for route in batch.coverage.missed)
            _add(test, "failure", "\n".join(missed), message=shortfall)
    for element in (root, suite):
        for attribute, path in {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}.items():
            element.set(attribute, str(len(suite.findall(path))))
        element.set("errors", "0")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {key: _NOT_IN_XML.sub("�", each) for key, each in attributes.items()})
    element.text = _NOT_IN_XML.sub("�", text) or None
    return element
