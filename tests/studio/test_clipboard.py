"""Copy, cut and paste keep comments, and say which ties they drop."""

import random
from unittest.mock import ANY

import pytest

from planboard.formats import planfile
from planboard.plan.edits import apply_edit
from planboard.plan.errors import InputError
from planboard.studio.exchange import INTENTIONS
from planboard.studio.state import Studio

COMMENTED = """\
# Who gets the ticket
inputs: {ticket: refund}
steps:
  # Billing comes first
  - id: E1
    tool: text  # a classifier, one day
    args: "#ticket"
    route:
      refund: E2  # the usual case
      "*": E3
  - {id: E2, tool: text, args: Billing}  # 账单
  # - {id: old, tool: text, args: unused}
  - id: E3
    tool: text
    # keep it *short*
    args: |
      Tech *desk*

      # not a comment
"""


@pytest.fixture
def opened(workspace):
    def open_plan(text):
        studio = Studio(workspace)
        studio.open_plan(studio.store.create("plan", text).name)
        return studio

    return open_plan


def do(studio, intention, **fields):
    return INTENTIONS[intention](studio, **fields)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_cut_and_paste_gives_the_same_file(opened, newline):
    studio = opened(text := COMMENTED.replace("\n", newline))
    clipboard = do(studio, "copy", ids=["E1"])
    do(studio, "edit", edit={"op": "delete_steps", "ids": ["E1"]})
    assert "usual case" not in studio.editor.text
    assert do(studio, "paste", text=clipboard) == {"added": ["E1"], "dropped": [], "notices": ANY}
    assert studio.editor.text == text


@pytest.mark.parametrize(("first", "rest"), [("", ""), ("  ", "  "), ("", "  ")])
def test_lines_from_a_plan_file_are_pasted_however_they_were_selected(opened, first, rest):
    studio = opened(COMMENTED)
    lines = f"{first}- id: y\n{rest}  tool: text  # why\n{rest}  args: hi\n{rest}- {{id: z, tool: text, args: '#y'}}"
    assert do(studio, "paste", text=lines)["added"] == ["y", "z"]
    assert "tool: text  # why" in studio.editor.text
    with pytest.raises(InputError, match="holds no steps"):
        do(studio, "paste", text="- milk\n- eggs")


def test_comments_come_to_another_plan_under_its_ids_and_indent(opened):
    clipboard = do(opened(COMMENTED), "copy", ids=["E1", "E2"])
    studio = opened("steps:\n- {id: E1, tool: text, args: mine}  # stays\n")
    assert do(studio, "paste", text=clipboard) == {"added": ["E4", "E2"], "dropped": ["E3"], "notices": ANY}
    assert studio.editor.text.endswith("""\
- {id: E1, tool: text, args: mine}  # stays
# Billing comes first
- id: E4
  tool: text  # a classifier, one day
  args: "#ticket"
  route:
    refund: E2  # the usual case
    "*": END
- {id: E2, tool: text, args: Billing}  # 账单
""")
    do(studio, "undo")
    assert list(studio.structure.steps) == ["E1"]


def test_a_pasted_anchor_does_not_take_over_the_plans_aliases(opened):
    mine = "steps:\n  - {id: a, tool: text, args: &word mine}\n  - {id: b, tool: text, args: *word}\n"
    studio = opened(mine)
    do(studio, "paste", text="steps:\n  - {id: c, tool: text, args: &word other}  # note\n")
    assert studio.editor.text == mine + "  - {id: c, tool: text, args: other}\n"


@pytest.mark.parametrize("into", [COMMENTED, "steps: []\n", '{"steps": [{"id": "E2", "tool": "text", "args": 1}]}'])
def test_comments_never_change_what_is_pasted_or_the_lines_around_it(opened, into):
    source, studio, chance = opened(COMMENTED), opened(into), random.Random(3)
    for _ in range(8):
        clipboard = do(source, "copy", ids=chance.sample(["E1", "E2", "E3"], chance.randint(1, 3)))
        paste = {"op": "paste", "fragment": planfile.read(clipboard).document}
        wanted, before = apply_edit(studio.document, paste, studio.catalog), studio.editor.text
        do(studio, "paste", text=clipboard)
        assert studio.document == wanted
        assert into != COMMENTED or studio.editor.text.startswith(before)
        assert studio.editor.text.count("id: old") == into.count("id: old")
