"""Which runs hold a file, and when it goes."""

import pytest

from planboard.plan.errors import InputError, StepError
from planboard.store import file_store

PLAN = """
inputs: {report: null, extra: ""}
form: {report: {type: file}}
steps: [{id: say, tool: text, args: "#report.name has #report.size bytes"}]
"""


def stored(bench):
    return len(bench.runner.journal.database.query("SELECT file FROM file_bodies"))


def test_a_file_is_stored_once_and_goes_with_its_last_run(bench):
    files = bench.runner.files
    first = bench.run(PLAN, {"report": files.add("C:\\mine\\a.txt", b"\0\xffone")})
    second = bench.run(PLAN, {"report": (same := files.add("b.txt", b"\0\xffone"))})
    fork = bench.fork(first)
    assert (first.result, second.result, stored(bench)) == ("a.txt has 5 bytes", "b.txt has 5 bytes", 1)
    for run in (first, second):
        bench.runner.delete(run.id)
    assert files.of_run(fork.id).read(same) == b"\0\xffone"
    bench.runner.delete(fork.id)
    assert stored(bench) == 0
    with pytest.raises(InputError, match=r'"b.txt" is no longer stored'):
        bench.start(PLAN, {"report": same})
    assert bench.runner.journal.rows() == []


def test_the_shape_of_a_file_gives_a_run_nothing(bench):
    files = bench.runner.files
    mine, other = files.add("mine.txt", b"mine"), files.add("other.txt", b"other")
    run = bench.run(PLAN, {"report": mine, "extra": other}, pins={"say": other})
    with pytest.raises(StepError, match=r'not given the file "other.txt"'):
        files.of_run(run.id).read(other)


def test_an_upload_that_never_ran_goes_after_its_time(bench, monkeypatch):
    files = bench.runner.files
    kept = files.add("kept.txt", b"kept")
    monkeypatch.setattr(file_store, "UPLOAD_SECONDS", -1.0)
    gone = files.add("gone.txt", b"gone")
    assert (files.content(kept["$file"]), files.content(gone["$file"])) == (b"kept", None)
