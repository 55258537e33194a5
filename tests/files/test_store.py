import errno
import os
import subprocess
import sys
import time

import pytest

from planboard.plan.errors import InputError, StorageError
from planboard.store.plans import Conflict, PlanStore
from planboard.store.versions import BURST_SECONDS, PAUSE_SECONDS, Draft


@pytest.fixture
def store(workspace):
    return PlanStore(workspace)


def save(store, name, text):
    return store.save(name, text, store.read(name).revision)


@pytest.mark.parametrize(
    ("title", "name"),
    [
        *(
            ("客服 分流", "客服 分流"),
            ("../../etc/x", "etc x"),
            ("a: b?\n", "a b"),
            ("", "Untitled"),
            ("...", "Untitled"),
        ),
        *(
            ("plan.yaml", "plan"),
            ("x.cases.yaml", "x cases"),
            ("CON", "CON_"),
            ("字" * 200, "字" * 60),
            ("v1.2", "v1.2"),
        ),
    ],
)
def test_any_title_becomes_a_file_in_the_plans_folder(store, workspace, title, name):
    assert store.create(title).name == name
    assert store.names() == [name] and os.listdir(workspace.plans) == [f"{name}.yaml"]


def test_a_name_that_is_taken_in_any_letter_case_gets_a_number(store):
    assert [store.create(title).name for title in ("Plan", "plan", "Plan")] == ["Plan", "plan-2", "Plan-3"]


@pytest.mark.parametrize("name", ["../planboard", "a/b", "a\\b", "..", "", "x.cases", "a\0", "x" * 300])
def test_a_name_that_is_no_plans_is_refused(store, name):
    assert not store.exists(name)
    for call in (store.read, store.delete, store.versions, lambda name: store.save(name, "x", "none")):
        with pytest.raises(InputError):
            call(name)


def test_files_put_there_by_hand_are_plans_but_cases_are_not(store, workspace):
    for file in ("a.yaml", "a.json", "b.yml", "a.cases.yaml", ".hidden.yaml", "notes.txt"):
        (workspace.plans / file).write_text(f"# {file}")
    assert {name: store.read(name).text for name in store.names()} == {
        "a": "# a.yaml",
        "a.json": "# a.json",
        "b": "# b.yml",
    }


def test_a_stale_save_is_refused_with_the_newer_text(store):
    first = store.create("p", "one")
    store.path("p").write_text("two")
    with pytest.raises(Conflict) as refused:
        store.save("p", "three", first.revision)
    assert refused.value.theirs.text == store.read("p").text == "two"


APPEND = """
import sys
from planboard.store.plans import Conflict, PlanStore
from planboard.store.workspace import Workspace
store, saved = PlanStore(Workspace.open(sys.argv[1])), 0
while saved < 15:
    found = store.read("p")
    try:
        store.save("p", found.text + f"{sys.argv[2]}{saved}\\n", found.revision)
        saved += 1
    except Conflict:
        pass
"""


def test_processes_that_save_at_once_lose_nothing(store, workspace):
    store.create("p", "\n")
    processes = [subprocess.Popen([sys.executable, "-c", APPEND, workspace.root, name]) for name in "abc"]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert sorted(store.read("p").text.split()) == sorted(f"{name}{n}" for name in "abc" for n in range(15))


def test_a_full_disk_leaves_the_old_file_whole(store, workspace, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    store.create("p", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageError, match="No space left"):
        save(store, "p", "new")
    assert store.read("p").text == "old" and os.listdir(workspace.plans) == ["p.yaml"]


def test_a_save_keeps_a_link_and_the_files_permissions(store, workspace, tmp_path):
    (real := tmp_path / "real.yaml").write_text("old")
    real.chmod(0o640)
    (workspace.plans / "p.yaml").symlink_to(real)
    save(store, "p", "new")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_burst_of_edits_is_one_version(store, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "time", lambda: now[0])
    store.create("p", "text 00")
    for number, (pause, author) in enumerate([(1, None), (1, None), (PAUSE_SECONDS, None), (1, None), (1, "mei")], 1):
        now[0] += pause
        store.author = author
        save(store, "p", f"text {number:02}")
    assert [(each.text, each.reason, each.author) for each in store.versions("p")] == [
        *(("text 05", "edited", "mei"), ("text 04", "edited", None)),
        *(("text 02", "edited", None), ("text 00", "created", None)),
    ]
    for number in range(BURST_SECONDS // 30):
        now[0] += 30
        save(store, "p", f"more {number:02}")
    assert len(store.versions("p")) == 5
    assert [each.number for each in store.versions("p", most=2)] == [5, 4]


def test_what_a_burst_would_wipe_out_is_kept(store):
    store.create("p", "new")
    save(store, "p", "ten steps, built in a hurry")
    save(store, "p", "none")
    store.path("p").write_text("from git")
    save(store, "p", "from git, edited")
    assert [each.text for each in store.versions("p")] == [
        *("from git, edited", "from git", "none", "ten steps, built in a hurry", "new")
    ]


def test_a_damaged_version_stops_nothing(store, workspace):
    store.create("p", "one")
    next(workspace.state.glob("versions/p/*.json")).write_text("{")
    save(store, "p", "two")
    assert [each.text for each in store.versions("p")] == ["two", "one"]


def test_cases_and_versions_follow_a_plan(store):
    store.create("a", "one")
    store.cases_path("a").write_text("cases")
    save(store, "a", "two")
    assert store.rename("a", "乙") == "乙"
    assert store.duplicate("乙").name == "乙 copy"
    gone = store.delete("乙")
    assert store.names() == ["乙 copy"] and not store.cases_path("乙").exists() and store.deleted() == [gone]
    store.create("乙", "another")
    assert store.bring_back(gone.id) == "乙-2" and store.deleted() == []
    assert [store.cases_path(name).read_text() for name in ("乙 copy", "乙-2")] == ["cases", "cases"]
    assert [[each.text for each in store.versions(name)] for name in ("乙", "乙-2")] == [["another"], ["two", "one"]]
    with pytest.raises(InputError, match="no longer"):
        store.bring_back(gone.id)


def test_a_new_plan_inherits_nothing_from_one_that_another_program_removed(store):
    store.create("p", "one")
    store.swap_draft("p", None, Draft("{unfinished", store.read("p").revision))
    store.debug_path("p").write_text("pins")
    store.path("p").unlink()
    store.create("p", "two")
    assert (store.drafts("p"), store.debug_path("p").exists(), len(store.versions("p"))) == ([], False, 1)


def test_a_rename_never_replaces_another_file(store):
    store.create("a", "a")
    store.create("b", "b")
    store.cases_path("c").write_text("cases of a plan that git removed")
    for taken in ("b", "B", "c", "/"):
        with pytest.raises(InputError):
            store.rename("a", taken)
    assert store.rename("a", "A") == "A"
    assert {name: store.read(name).text for name in store.names()} == {"A": "a", "b": "b"}
