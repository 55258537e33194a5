import json
import math
import random
import re
from difflib import unified_diff

import pytest
import yaml

from planboard.formats.planfile import read, write
from planboard.plan.edits import apply_edit
from planboard.plan.errors import InputError
from tests.edits.random_edits import CATALOG, random_edits
from tests.files.samples import HAND_WRITTEN, STYLES


def changed(text, *edits):
    """The lines that some edits remove and add."""
    document = apply_edit(read(text).document, {"op": "several", "edits": list(edits)}, CATALOG)
    written = write(document, over=text)
    assert read(written).document == document
    return [line for line in list(unified_diff(text.splitlines(), written.splitlines()))[2:] if line[0] in "+-"]


def at(*path, to):
    return {"op": "set_at", "path": list(path), "value": to}


def test_a_route_that_changes_its_form_keeps_each_comment_with_its_rule():
    head = "steps:\n  - id: E1\n    tool: text\n    route:  # by topic\n"
    mapping = head + '      refund: E2  # finance\n      # at night too\n      crash: E3\n      "*": END  # the rest\n'
    rules = [{"when": {"contains": "refund"}, "to": "E2"}, {"when": "crash", "to": "E3"}, {"to": "END"}]
    document = {"steps": [{"id": "E1", "tool": "text", "route": rules}]}
    listed = write(document, over=mapping)
    assert listed.removeprefix(head).splitlines() == [
        "      - {when: {contains: refund}, to: E2}  # finance",
        "      # at night too",
        "      - {when: crash, to: E3}",
        "      - {to: END}  # the rest",
    ]
    assert write(read(mapping).document, over=listed) == mapping


def test_a_new_file_is_short_ordered_and_quotes_its_references():
    rules = [{"when": {"gt": 1}, "to": "E2"}, {"to": "END"}]
    document = {
        "layout": {"E1": [0, 80], "E2": [300, 80]},
        "steps": [
            {"route": rules, "args": {"text": "#问题", "labels": ["yes", "no"]}, "tool": "classify", "id": "E1"},
            {"id": "E2", "tool": "llm", "args": "Dear #E1,\n\n  thanks\n"},
        ],
        "inputs": {"问题": None},
        "name": "Triage: first try",
    }
    assert write(document).splitlines() == [
        'name: "Triage: first try"',
        *("inputs:", "  问题: null", "steps:"),
        *("  - id: E1", "    tool: classify", '    args: {text: "#问题", labels: ["yes", "no"]}'),
        *("    route:", "      - {when: {gt: 1}, to: E2}", "      - {to: END}"),
        *("  - id: E2", "    tool: llm", "    args: |", "      Dear #E1,", "", "        thanks"),
        *("layout:", "  E1: [0, 80]", "  E2: [300, 80]"),
    ]


@pytest.mark.parametrize(
    ("edit", "lines"),
    [
        (
            at("name", to="Desk"),
            ["-name: 'Support triage'   # shown on the card", "+name: 'Desk'   # shown on the card"],
        ),
        (
            at("steps", 0, "args", "labels", 2, to="sales"),
            ["-      labels: [billing, tech]", "+      labels: [billing, tech, sales]"],
        ),
        (at("steps", 0, "retries", to=2), ["+    retries: 2"]),
        (
            at("steps", 0, "route", "billing", to="E4"),
            ["-      billing: E2  # money", "+      billing: E4  # money", "+    disabled: unconnected"],
        ),
        (at("steps", 1, "args", to="Be kind.\nAnswer #ticket\n"), ["-      Be brief.", "+      Be kind."]),
        (at("steps", 1, "save_as", to=None), ["-    save_as: reply"]),
        (
            at("steps", 2, "join", to="any"),
            [
                '-  - {id: E3, tool: text, args: "#ticket", save_as: reply, route: E4}  # the rest',
                '+  - {id: E3, tool: text, args: "#ticket", join: any, save_as: reply, route: E4}  # the rest',
            ],
        ),
        (at("steps", 4, to={"tool": "now", "id": "E5"}), ["+  - id: E5", "+    tool: now", "+"]),
        (
            at("steps", 3, to=None),
            ["-  # The last word.", "-  - id: E4", "-    tool: text", "-    args: Dear customer", "-"],
        ),
        (at("steps", 3, "args", to="Dear #reply"), ["-    args: Dear customer", '+    args: "Dear #reply"']),
        (at("result", to="#E4"), ['+result: "#E4"']),
        ({"op": "move", "positions": {"E2": [5, 6]}}, ["-  E2: [300, 0]", "+  E2: [5, 6]"]),
        (
            {"op": "rename", "name": "E2", "to": "refund"},
            [
                *("-      billing: E2  # money", "+      billing: refund  # money", "-  - id: E2", "+  - id: refund"),
                *("-  E2: [300, 0]", "+  refund: [300, 0]"),
            ],
        ),
    ],
)
def test_an_edit_changes_only_its_own_lines(edit, lines):
    assert changed(HAND_WRITTEN, edit) == lines


def test_comments_outlive_a_value_that_changes_its_form():
    rules = [{"when": {"gt": 1}, "to": "E2"}, {"to": "E3"}]
    document = apply_edit(read(HAND_WRITTEN).document, at("steps", 0, "route", to=rules), CATALOG)
    assert "# money" in write(document, over=HAND_WRITTEN)


@pytest.mark.parametrize(
    "ending", ["", "\n        \n# keep\n", "\n\n        # keep\n"], ids=["none", "spaces", "comment"]
)
def test_a_new_text_of_several_lines_fits_before_any_ending(ending):
    text = "steps:\n  - tool: 'llm'  # keep\n    id: E1"
    document = {"steps": [{"tool": "llm", "id": "E1", "args": "two\nlines\n"}]}
    written = write(document, over=text + ending)
    assert read(written).document == document and "  - tool: 'llm'  # keep\n" in written
    assert written.count("# keep") == (text + ending).count("# keep")


def test_a_moved_step_takes_its_comment_along():
    document = read(HAND_WRITTEN).document
    document["steps"].reverse()
    written = write(document, over=HAND_WRITTEN)
    assert "steps:\n  # The last word.\n  - id: E4\n" in written
    assert sorted(written.splitlines()) == sorted(HAND_WRITTEN.splitlines())


def test_an_anchored_value_changes_alone_and_may_be_deleted():
    text = STYLES["anchors"]
    assert changed(text, at("steps", 1, "retries", to=5)) == ["+    retries: 5"]
    assert changed(text, at("steps", 0, "args", "prompt", to="Bye")) == [
        *("-    args: &greeting {prompt: Hello}", "+    args: &greeting {prompt: Bye}"),
        "+    args: {prompt: Hello}",
        *("-    args: *greeting", "+    args: {prompt: Hello}"),
    ]
    assert not [line for line in changed(text, at("steps", 0, to=None)) if "# keep" in line]


def test_json_stays_json_and_windows_line_ends_stay():
    for text in (STYLES["json"], STYLES["windows"]):
        for _, document in random_edits(random.Random(1), read(text).document, 25):
            text = write(document, over=text)
            assert json.loads(text) == document if text[0] == "{" else not re.search(r"(?<!\r)\n", text)


@pytest.mark.parametrize("style", STYLES)
def test_no_edit_loses_a_comment_or_touches_another_step(style):
    rng = random.Random(style)
    for _ in range(12):
        text = STYLES[style]
        before = read(text).document
        assert write(before, over=text) == text
        for edit, document in random_edits(rng, before, 12):
            written = write(document, over=text)
            assert read(written).document == document
            assert re.findall("# keep.*", written) == re.findall("# keep.*", STYLES[style]), (edit, text)
            if style != "anchors":
                for step in (each for each in before["steps"] if each in document["steps"]):
                    assert lines_of(step, written) == lines_of(step, text), (edit, text)
            text, before = written, document


def lines_of(step, text):
    opened = read(text)
    path = ("steps", opened.document["steps"].index(step))
    numbers = sorted({line for each, line in opened.lines.items() if each[:2] == path})
    return [text.splitlines()[number - 1].split("# ")[0].strip("],") for number in numbers[:-1]]


AWKWARD = [
    *("", " ", "yes", "No", "~", "null", "007", "1_000", "1e3", "0x1F", "12:30", "2024-01-02", ".inf", "<<", "=", "a:"),
    *("- a", "a: b", "a #b", "#E1", "*", "&a", "!a", "%a", "@a", "`a", "a, b", "[a]", "{a}", "? a", "'", '"', "\\d+"),
    *(
        "a\nb",
        "a\n",
        "a\nb\n\n",
        " a\nb",
        "a \nb",
        "a\n\tb",
        "a\n#b",
        "a\r\nb",
        "---\n...",
        "\t",
        "\x00",
        "\x7f",
        "\x85",
    ),
    *("\u2028", "\ufeff", "\ufdd0", "😀", "中文：好", "\\ud83d", "x" * 1100, "word " * 40 + "end"),
    *(None, True, 0, -1, 1.0, 1e22, 1e-7, 10**30, [], {}),
]


def awkward(rng, depth=0):
    if depth > 2 or rng.random() < 0.5:
        return rng.choice(AWKWARD)
    values = [awkward(rng, depth + 1) for _ in range(rng.randint(1, 3))]
    return values if rng.random() < 0.5 else {str(rng.choice(AWKWARD)): each for each in values}


def test_any_value_reads_back_the_same_here_and_in_a_yaml_1_1_reader():
    rng = random.Random(3)
    text = "# keep\nresult: x # too\nname: last\n"
    for value in [*AWKWARD, *(awkward(rng) for _ in range(300))]:
        document = {"name": "last", "result": value}
        assert (
            repr(read(write(document)).document) == repr(yaml.load(write(document), yaml.CSafeLoader)) == repr(document)
        )
        text = write(document, over=text)
        assert repr(read(text).document["result"]) == repr(value)
        assert text.startswith("# keep\nresult:") and "# too" in text


@pytest.mark.parametrize(
    "value", [math.inf, "\ud83d", json.loads("[" * 60 + "]" * 60)], ids=["infinity", "half", "deep"]
)
def test_a_value_that_could_not_be_read_back_is_refused(value):
    with pytest.raises(InputError, match="cannot be saved"):
        write({"result": value}, over=HAND_WRITTEN)
