"""Plans that real models wrote, kept outside the project."""

import ast
import json
import re
from pathlib import Path

import pytest

from planboard.formats.dialects import read_dialect
from planboard.plan.references import Names, strings_in

CORPUS = Path(__file__).parents[3] / "shared/corpus/plans.jsonl"
pytestmark = pytest.mark.skipif(not CORPUS.exists(), reason="../shared/corpus is absent")

UNLABELLED = {"mini-040": ["E3"], "zh-004": ["E1", "E2", "E3", "E4"]}
"""Steps that these rows begin and do not finish, though their labels list none."""


def expected_args(row, given):
    if not isinstance(given, str):
        return given or None
    if row["dialect"] == "llmcompiler":
        given = re.sub(r"\$(\d+)", r"#E\1", re.sub(r"(?<![\"'])^\$(\d+)", r"'#E\1'", given))
    try:
        value = ast.literal_eval(given) if given[0] in "\"'{" or row["dialect"] == "llmcompiler" else given
    except (ValueError, SyntaxError):
        return given
    return list(value) if isinstance(value, tuple) else value


def test_every_row_reads_as_labelled(catalog):
    rows = [json.loads(line) for line in CORPUS.read_text("utf-8").splitlines()]
    assert len(rows) > 200
    for row in rows:
        plan = read_dialect(row["text"], catalog)
        prefix = "E" * (row["dialect"] == "llmcompiler")
        steps = plan.document["steps"]
        whole = [step for step in steps if "tool" in step]
        assert [step["id"] for step in whole] == [prefix + each["id"] for each in row["expected"]], row["id"]
        for step, each in zip(whole, row["expected"], strict=True):
            if each["tool"] == "join":
                continue
            assert (step["tool"], step.get("args")) == (each["tool"], expected_args(row, each["input"])), row["id"]
            names = Names(other["id"] for other in steps)
            found = {ref.name for text in strings_in(step.get("args")) for ref in names.scan(text)}
            assert found == {prefix + name for name in each["refs"]}, row["id"]
        unfinished = [step["id"] for step in steps if "tool" not in step]
        labelled = [each["id"] or steps[-1]["id"] for each in row["malformed"]]
        assert unfinished == UNLABELLED.get(row["id"], labelled), row["id"]
        assert set(unfinished) <= {each.step for each in plan.problems if each.severity == "error"}, row["id"]
