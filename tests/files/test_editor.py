import errno
import os
import random

import pytest

from planboard.formats import rewoo
from planboard.formats.opening import open_file
from planboard.plan.errors import InputError
from planboard.plan.signature import Catalog, ToolSpec
from planboard.store.plans import PlanStore
from planboard.studio.editor import Editor
from tests.edits.random_edits import CATALOG, random_edits
from tests.files.samples import HAND_WRITTEN, STYLES

BROKEN = HAND_WRITTEN.replace("tool: llm", "tool: [llm")


@pytest.fixture
def store(workspace):
    store = PlanStore(workspace)
    store.create("p", HAND_WRITTEN)
    return store


@pytest.fixture
def tab(store, workspace):
    """Opens the plan as a new tab, or a reload, does."""
    return lambda name="p", catalog=CATALOG: Editor(PlanStore(workspace), name, lambda: catalog)


def titled(name):
    return {"op": "set_plan", "key": "name", "value": name}


@pytest.mark.parametrize("seed", range(14))
def test_after_any_edits_loading_gives_the_same_plan_and_undoing_all_gives_the_first(store, tab, seed):
    name = store.create("random", start := list(STYLES.values())[seed % len(STYLES)]).name
    editor, texts = tab(name), [start]
    for edit, expected in random_edits(random.Random(seed), editor.document, 25):
        editor.apply(edit)
        assert open_file(store.path(name), CATALOG).document == editor.document == expected
        texts += [editor.text] * (editor.text != texts[-1])
    assert (tab(name).text, tab(name).problems) == (editor.text, editor.problems)
    for text in reversed(texts[:-1]):
        editor.undo()
        assert editor.text == text
    assert not editor.can_undo and store.path(name).read_bytes() == start.encode()
    while editor.can_redo:
        editor.redo()
    assert store.read(name).text == texts[-1]


def test_a_refused_edit_changes_nothing(store, tab):
    editor = tab()
    for edit in ({"op": "rename", "name": "E1", "to": "E2"}, titled("x" * 2_000_000)):
        with pytest.raises(InputError):
            editor.apply(edit)
    assert (editor.text, editor.can_undo, store.read("p").text) == (HAND_WRITTEN, False, HAND_WRITTEN)


def test_a_half_built_plan_is_saved_but_does_not_run(store, tab):
    editor = tab()
    editor.set_text(HAND_WRITTEN.replace("Dear customer", "Dear #reply"))
    assert editor.status == "saved" and "Dear #reply" in store.read("p").text
    with pytest.raises(InputError, match=r"Line 30: YAML reads #reply"):
        editor.runnable()
    editor.apply(editor.problems[0].fix.edit)
    assert editor.runnable()["steps"][3]["args"] == "Dear #reply"


def test_text_with_an_error_is_kept_across_a_reload_beside_the_last_readable_plan(store, tab):
    document = tab().document
    tab().set_text(BROKEN)
    editor = tab()
    assert (editor.text, editor.status, editor.document) == (BROKEN, "draft", document)
    assert [problem.line for problem in editor.problems] == [18] and store.read("p").text == HAND_WRITTEN
    with pytest.raises(InputError, match="line 18"):
        editor.apply(titled("x"))
    editor.discard_draft()
    assert (tab().text, tab().status) == (HAND_WRITTEN, "saved")
    editor.undo()
    assert tab().text == BROKEN


def test_a_file_broken_by_hand_shows_its_last_readable_version(store, tab):
    store.path("p").write_text(BROKEN)
    editor = tab()
    assert (editor.text, editor.readable, len(editor.document["steps"])) == (BROKEN, False, 4)


def test_a_change_on_disk_is_taken_up_and_can_be_undone(store, tab):
    editor = tab()
    assert not editor.refresh()
    store.path("p").write_text("name: From git\n")
    assert editor.refresh() and (editor.document, editor.conflict) == ({"name": "From git"}, None)
    editor.undo()
    assert store.read("p").text == HAND_WRITTEN and "name: From git\n" in [each.text for each in editor.versions()]


@pytest.mark.parametrize("choice", ["mine", "theirs", "both"])
def test_a_stale_tab_keeps_both_texts_across_a_reload_until_the_person_chooses(store, tab, choice):
    first, second = tab(), tab()
    first.apply(titled("Theirs"))
    second.apply(titled("Mine at first"))
    second.apply(titled("Mine"))
    assert not second.refresh() and store.read("p").text == first.text
    editor = tab()
    assert (editor.status, editor.conflict.mine, editor.conflict.theirs) == ("conflict", second.text, first.text)
    assert "name: 'Theirs'" in editor.conflict.theirs and "name: 'Mine'" in editor.conflict.mine
    texts = {"mine": second.text, "theirs": first.text}
    copy = editor.resolve(choice)
    assert editor.text == tab().text == store.read("p").text == texts.get(choice, texts["theirs"])
    assert editor.status == tab().status == "saved"
    assert set(texts.values()) <= {each.text for each in editor.versions()}
    assert store.read(copy).text == texts["mine"] if choice == "both" else copy is None
    assert second.refresh() and (second.text, second.status) == (editor.text, "saved")


def test_choosing_mine_does_not_overwrite_a_third_text_that_nobody_saw(store, tab):
    editor = tab()
    store.path("p").write_text("name: Second\n")
    editor.apply(titled("Mine"))
    store.path("p").write_text("name: Third\n")
    editor.resolve("mine")
    assert editor.conflict.theirs == store.read("p").text == "name: Third\n"


def test_two_stale_tabs_each_keep_their_text(store, tab):
    tabs = [tab(), tab(), tab()]
    for number, editor in enumerate(tabs):
        editor.apply(titled(f"Tab {number}"))
    seen = set()
    while (editor := tab()).conflict:
        seen.add(editor.document["name"])
        editor.resolve("theirs")
    assert seen == {"Tab 1", "Tab 2"} and editor.document["name"] == "Tab 0"


def test_text_typed_before_a_change_on_disk_arrived_is_a_conflict(store, tab):
    editor = tab()
    epoch = editor.epoch
    store.path("p").write_text("name: Newer\n")
    editor.refresh()
    with editor.as_seen(epoch):
        editor.set_text(HAND_WRITTEN + "# typed\n")
    assert editor.conflict.theirs == store.read("p").text == "name: Newer\n"


def test_a_stale_form_clashes_only_with_a_change_to_the_same_thing(store, tab):
    editor = tab()
    epoch = editor.epoch
    tab().apply(titled("Theirs"))
    editor.refresh()
    for retries in (1, 2):
        with editor.as_seen(epoch):
            editor.apply({"op": "set_step", "step": "E1", "key": "retries", "value": retries})
    assert (editor.status, tab().document["name"], tab().document["steps"][0]["retries"]) == ("saved", "Theirs", 2)
    with editor.as_seen(epoch):
        editor.apply(titled("Mine"))
    with editor.as_seen(epoch):
        editor.apply({"op": "set_plan", "key": "description", "value": "Also mine"})
    assert "Theirs" in editor.conflict.theirs and "Theirs" in store.read("p").text
    assert all(words in editor.conflict.mine for words in ("'Mine'", "retries: 2", "Also mine"))


def test_a_draft_clashes_with_a_change_on_disk(store, tab):
    editor = tab()
    editor.set_text(BROKEN)
    store.path("p").write_text("name: Newer\n")
    assert editor.refresh() and (editor.conflict.mine, editor.conflict.theirs) == (BROKEN, "name: Newer\n")
    editor.resolve("mine")
    assert (tab().text, tab().status, store.read("p").text) == (BROKEN, "draft", "name: Newer\n")


def test_a_plan_that_was_removed_is_put_back_only_if_the_person_says_so(store, tab):
    editor = tab()
    store.delete("p")
    editor.apply(titled("Mine"))
    assert editor.conflict.theirs is None and store.names() == []
    editor.resolve("mine")
    assert store.read("p").text == editor.text and editor.status == "saved"


def test_a_save_that_fails_is_said_and_tried_again(store, tab, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    editor = tab()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        editor.apply(titled("Kept"))
        editor.refresh()
        assert (editor.status, editor.document["name"]) == ("unsaved", "Kept") and "No space" in editor.save_error
    assert editor.refresh() and editor.status == "saved" and "Kept" in store.read("p").text


def test_a_version_is_shown_as_a_diff_and_restored(store, tab):
    editor = tab()
    editor.apply(titled("Second"))
    first = editor.versions()[-1].number
    editor.restore(first)
    assert store.read("p").text == HAND_WRITTEN
    assert [each.reason for each in editor.versions()] == ["restored", "edited", "created"]
    editor.undo()
    assert editor.document["name"] == "Second"


def test_a_renamed_plan_goes_on_saving_and_keeps_its_draft(store, tab):
    editor = tab()
    editor.set_text(BROKEN)
    editor.rename("新名字")
    assert not editor.refresh() and tab("新名字").text == BROKEN
    editor.set_text("name: Mended\n")
    assert store.names() == ["新名字"] and tab("新名字").text == "name: Mended\n"


def test_a_new_tool_clears_its_problem(store):
    tools = list(CATALOG)
    editor = Editor(store, store.create("q", "steps: [{id: a, tool: mine}]").name, lambda: Catalog(tools))
    assert [problem.code for problem in editor.problems] == ["unknown-tool"]
    tools.append(ToolSpec("mine"))
    assert editor.refresh() and editor.problems == []


SUMS = """\
name: Sums  # mine
steps:
  - id: E1
    name: First
    tool: calculator
    args: {expression: 1 + 1}
  - id: E2
    tool: calculator
    args: "#E1 * 2"
layout:
  E1: [0, 0]
"""


def test_an_edit_in_the_rewoo_view_keeps_all_that_the_view_does_not_show(store, tab, catalog):
    editor = tab(store.create("sums", SUMS).name, catalog)
    assert editor.set_rewoo(rewoo.write(editor.document, catalog)) == [] and editor.text == SUMS
    assert editor.set_rewoo(rewoo.write(editor.document, catalog).replace("* 2", "* 3")) == []
    assert editor.text == SUMS.replace("* 2", "* 3")
    assert [each.line for each in editor.set_rewoo("#E1 = calculator[1]\n#E2 = calculator[2 +")] == [2]
    assert editor.text == SUMS.replace("* 2", "* 3")
    assert [each.line for each in editor.set_rewoo("#E1 = calculator[1]\nPlan: Half typed\n")] == [2]
    assert editor.text == SUMS.replace("* 2", "* 3")
    with pytest.raises(InputError, match="cannot hold"):
        tab().set_rewoo("#E1 = text[x]")


def test_stale_rewoo_text_is_a_conflict(store, tab, catalog):
    editor = tab(store.create("sums", SUMS).name, catalog)
    epoch, shown = editor.epoch, rewoo.write(editor.document, catalog)
    store.path("sums").write_text(theirs := SUMS.replace("1 + 1", "5"))
    editor.refresh()
    with editor.as_seen(epoch):
        editor.set_rewoo(shown.replace("* 2", "* 3"))
    assert (editor.conflict.mine, editor.conflict.theirs) == (SUMS.replace("* 2", "* 3"), theirs)


def test_a_dialect_in_a_plans_file_becomes_yaml_at_the_first_edit(store, tab, catalog):
    editor = tab(store.create("pasted", pasted := "Plan: Add. #E1 = Calculator[1 + 1]\n").name, catalog)
    editor.apply(titled("Sum"))
    assert editor.text.startswith("name: Sum\nsteps:\n  - id: E1\n") and editor.versions()[-1].text == pasted
