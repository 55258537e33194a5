import json
import random

import pytest

from planboard.formats.opening import open_file, open_text
from planboard.formats.planfile import read, write
from planboard.plan import limits
from planboard.plan.edits import apply_edit
from planboard.plan.problems import errors_in
from tests.files.samples import HAND_WRITTEN, STYLES

STEP = "inputs: {ticket: hi, 问题: hi}\nsteps:\n  - {id: E1, tool: text, args: one}\n  - id: E2\n    tool: text\n"


@pytest.mark.parametrize(
    ("spelled", "value"),
    [
        *(
            (text, text)
            for text in ("no", "on", "007", "00.5", "1_000", "12:30", "2024-01-02", ".inf", ".nan", "1e999")
        ),
        *(("~", None), ("", None), ("True", True), ("-3", -3), ("0x1F", 31), ("0o17", 15), ("1e3", 1e3), (".5", 0.5)),
        *(
            ("!!str 1", "1"),
            ('!!int "1"', 1),
            ("'1'", "1"),
            ('"\\ud83d\\ude00\\/"', "😀/"),
            ("a\u2028b\x85", "a\u2028b\x85"),
        ),
        ("'\\ud83d'", "\\ud83d"),
        ("{1: a, 1.10: b, True: c, no: d, null: e}", {"1": "a", "1.10": "b", "true": "c", "no": "d", "null": "e"}),
        ("[&a {x: 1, y: 1}, *a, {<<: *a, y: 2}]", [{"x": 1, "y": 1}, {"x": 1, "y": 1}, {"y": 2, "x": 1}]),
    ],
)
def test_values_mean_what_their_author_meant(spelled, value):
    assert repr(read(f"result: {spelled}\n").document) == repr({"result": value})


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
TOWER = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "code", "line", "words"),
    [
        ("steps:\n\t- id: a\n", "syntax", 2, "tab"),
        ("steps:\n  - id: a\n\u3000\u3000tool: text\n    args: x\n", "syntax", 3, "full-width spaces"),
        ("name: x\nsteps：\n  - id: a\n", "syntax", 2, "full-width colon"),
        ("steps:\n  - id: a\n    tool:text\n    args: x\n", "syntax", 3, 'no space after "tool:"'),
        ("name:\xa0x\nsteps:\n  - id: a\n", "syntax", 1, "no-break"),
        (STEP + "    args: Answer this: why?\n", "syntax", 6, "quotes"),
        (STEP + '    args: "C:\\data"\n', "syntax", 6, "backslash"),
        (STEP + '    args: "open\n    route: END\n', "syntax", 6, "never closed"),
        (STEP + "    args: {value: x\n    route: END\n", "syntax", 6, "not closed"),
        (STEP + "   args: x\n", "syntax", 6, "lined up"),
        (STEP + "    args: {{ticket}}\n", "syntax", 6, "quotes"),
        (STEP + "    route: {a: END, *: END}\n", "syntax", 6, "quotes"),
        (STEP + "    args: *bold\n", "syntax", 6, "quotes"),
        (STEP + "    args: !!python/name:os.getcwd\n", "syntax", 6, "tag"),
        (STEP + "    args: !!int many\n", "syntax", 6, "tag"),
        (STEP + "    args: a\x1bb\n", "syntax", 6, "U+001B"),
        (STEP + '    args: "\\ud83d"\n', "syntax", 6, "half of a character"),
        (STEP + "    args: &a [*a]\n", "syntax", 6, "no anchor"),
        (STEP + "---\nname: two\n", "syntax", 7, "second document"),
        ('{"steps": [\n {"id": "a"\n  "tool": "text"}]}', "syntax", 3, "comma"),
        (STEP + "    tool: llm\n", "duplicate-key", 6, "line 5"),
        (STEP + '    route: {1: END, "1": END}\n', "duplicate-key", 6, '"1"'),
        ("Just some words\n", "not-a-plan", 1, "steps:"),
        pytest.param(BOMB, "limit", 6, "aliases", id="alias bomb"),
        pytest.param(f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 99}]", "limit", 2, "aliases", id="long text repeated"),
        pytest.param(TOWER, "limit", 51, "nested", id="nesting by aliases"),
        pytest.param("result: " + "[" * 100_000, "limit", 1, "nested", id="nesting"),
        pytest.param("name: " + "x" * limits.FILE_BYTES, "limit", 1, "limit", id="size"),
    ],
)
def test_a_text_that_cannot_be_read_gets_one_sentence_at_its_line(catalog, text, code, line, words):
    opened = open_text(text, catalog)
    [problem] = opened.problems
    assert (opened.readable, problem.code, problem.line) == (False, code, line)
    assert words in problem.message


@pytest.mark.parametrize(
    ("written", "line", "meant"),
    [
        ("args: #E1", 6, "#E1"),
        ("args: Reply to #ticket today", 6, "Reply to #ticket today"),
        ("args: 回答 #问题的内容", 6, "回答 #问题的内容"),
        ("args: 2 #{E1}", 6, "2 #{E1}"),
        ("args: Issue #42 is about #E1", 6, "Issue #42 is about #E1"),
        ("args:\n      value: Sum up #E1.text", 7, {"value": "Sum up #E1.text"}),
        ("args:\n      - #E1", 7, ["#E1"]),
        ("args: Sum up\n      #E1 briefly", 7, "Sum up #E1 briefly"),
    ],
)
def test_a_reference_cut_off_by_a_comment_is_an_error_with_a_fix(catalog, written, line, meant):
    text = f"{STEP}    {written}\n"
    opened = open_text(text, catalog)
    [problem] = opened.problems
    assert (problem.code, problem.step, problem.line) == ("cut-reference", "E2", line)
    mended = write(apply_edit(opened.document, problem.fix.edit, catalog), over=text)
    assert open_text(mended, catalog).problems == []
    assert read(mended).document["steps"][1]["args"] == meant
    assert mended.count("#") == text.count("#")


@pytest.mark.parametrize(
    ("written", "line"),
    [
        ("args: {value: #E1}", 6),
        ("args: [#E1]\n    route: END", 6),
        ("args: {value: [\n      #E1,\n      x]}", 7),
        ("args: x\n    for_each: #ticket", 7),
        ("args: x\n    accept:\n      contains: #ticket", 8),
        ("args: x\n    route:\n      - when: #ticket\n        to: END", 8),
        ("args: x\n  - {id: E3, tool: text, args: Hello #E1}\n  - {id: E4, tool: text, args: x}", 7),
        ("args: x\nresult: #E2", 7),
        ("args: x\n    depends_on: #E1", 7),
    ],
)
def test_a_cut_reference_is_found_wherever_references_count(catalog, written, line):
    problems = errors_in(open_text(f"{STEP}    {written}\n", catalog).problems)
    assert [(problem.code, problem.line) for problem in problems] == [("cut-reference", line)]


@pytest.mark.parametrize(
    "written",
    [
        "args: hello # unlike #E1",
        "args: hello #todo",
        'args: "#E1" #E1 is the draft',
        "args: x\n    route: END #E1 was here",
        "args: x\n    retries: 2 #ticket server is slow",
        "args: #E1 comes in below\n      value: x",
        "args: x\n    #E1 is next",
        "args:\n      value: x\n      #ticket: y",
        "args: | #E1\n      Sum up #E1",
    ],
)
def test_a_real_comment_raises_no_alarm(catalog, written):
    assert open_text(f"{STEP}    {written}\n", catalog).problems == []


def test_a_description_that_a_comment_cuts_short_is_a_warning(catalog):
    [problem] = open_text(f"{STEP}    args: x\n    description: Sums up #E1 briefly\n", catalog).problems
    assert (problem.code, problem.severity, problem.fix.edit["value"]) == ("cut-text", "warning", "Sums up #E1 briefly")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(catalog, tmp_path, encoding, newline):
    text = HAND_WRITTEN.replace("Refund me please", "退款 😀").replace("tool: llm", "tool: lm")
    (tmp_path / "plan.yaml").write_bytes(text.replace("\n", newline).encode(encoding))
    opened, clean = open_file(tmp_path / "plan.yaml", catalog), open_text(text, catalog)
    assert (opened.document, opened.problems) == (clean.document, clean.problems)
    assert [problem.line for problem in opened.problems] == [18]


def test_json_with_tabs_escapes_and_a_byte_order_mark_is_read(catalog):
    document = {"steps": [{"id": "问", "tool": "text", "args": "😀 \u2028 </b>"}]}
    for text in (json.dumps(document, indent="\t"), "\ufeff" + json.dumps(document, ensure_ascii=False)):
        assert open_text(text, catalog).document == document


def test_a_file_that_is_missing_too_large_or_not_unicode_is_a_problem(catalog, tmp_path):
    (tmp_path / "gbk.yaml").write_bytes("steps: []\nname: 客服".encode("gbk"))
    (tmp_path / "large.yaml").write_bytes(b"#" * (limits.FILE_BYTES + 1))
    for name, words in (("gbk.yaml", "Line 2 is not UTF-8"), ("large.yaml", "limit"), ("none", "No such"), ("", "dir")):
        [problem] = open_file(tmp_path / name, catalog).problems
        assert problem.code == "unreadable" and words in problem.message


@pytest.mark.parametrize("text", ["", "# to do\n", "---\n", "{}", "steps:\n"])
def test_an_empty_file_is_a_plan_with_no_steps_yet(catalog, text):
    opened = open_text(text, catalog)
    assert opened.readable and [problem.code for problem in opened.problems] == ["no-steps"]
    written = write({"steps": [{"id": "a"}]}, over=text)
    assert read(written).document == {"steps": [{"id": "a"}]} and ("to do" in written) == ("to do" in text)


PIECES = [
    *"\n\n\t :-#,[]{}&*!|>'\"%?\\\r\x00\x85\ufeff😀",
    ": ",
    "- ",
    "\n  ",
    " #E1",
    "<<: ",
    "---\n",
    "&a ",
    "*a",
    "? ",
]
VALUES = [
    *(
        None,
        True,
        0,
        -1,
        2.5,
        "",
        "E1",
        "E2",
        "END",
        "#E1",
        "#{}",
        "*",
        "any",
        "lambda",
        "(",
        [],
        {},
        ["E1", "E1"],
        [[]],
    ),
    *([{"to": "E1", "repeat": 1}], [{"when": {}}, 1], {"any": [None]}, {"schema": {"$schema": 1}}, {"to": None}),
]


def test_no_mangled_text_gives_a_traceback_and_what_is_read_can_be_edited(catalog):
    rng, readable = random.Random(4), 0
    for _ in range(1500):
        text = rng.choice(list(STYLES.values()))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(["", *PIECES]) + text[at + rng.choice([0, 0, 1, 9]) :]
        opened = open_text(text, catalog)
        assert all(problem.line >= 1 and problem.message for problem in opened.problems)
        if opened.readable and opened.dialect == "plan":
            readable += 1
            edited = mangled(rng, opened.document)
            assert read(write(edited, over=text)).document == edited
    assert readable > 300


@pytest.mark.parametrize("tries", [500, pytest.param(1500, marks=pytest.mark.long)])
def test_no_mangled_document_gives_a_traceback_and_each_fix_applies(catalog, tries):
    rng = random.Random(5)
    for _ in range(tries):
        document = read(rng.choice([HAND_WRITTEN, STYLES["unindented"]])).document
        for _ in range(rng.randint(1, 4)):
            document = mangled(rng, document)
        for problem in open_text(write(document), catalog).problems:
            if problem.fix:
                assert apply_edit(document, problem.fix.edit, catalog) != document, (problem, document)


def mangled(rng, value, depth=0):
    """The value with one part replaced, added or removed."""
    if not isinstance(value, list | dict) or not value or rng.random() < 0.05 * depth:
        return rng.choice(VALUES) if depth else {"steps": []}
    if isinstance(value, list):
        at = rng.randrange(len(value))
        return [*value[:at], *[mangled(rng, value[at], depth + 1)] * rng.choice([0, 1, 1, 1, 1, 2]), *value[at + 1 :]]
    extra = ["accept", "route", "on_error", "depends_on", "for_each", "save_as", "when", "retry"]
    key = "steps" if not depth and rng.random() < 0.7 else rng.choice([*value, *value, *extra])
    return {**value, key: mangled(rng, value.get(key), depth + 1)}
