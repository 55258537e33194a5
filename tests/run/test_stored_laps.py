"""What a loop stores grows as its result does, and reads back as it was."""

import random

import pytest

from planboard.store.deltas import pieces_of, text_of

LINE = "é\\n" + "0123456789" * 20


def stored(bench, run):
    query = bench.runner.journal.database.query
    rows = (query(f"SELECT body FROM {table} WHERE run = ?", [run.id]) for table in ("run_events", "run_values"))
    return sum(len(row["body"]) for each in rows for row in each)


def growing(laps, **more):
    return {
        "steps": [
            {"id": "a", "tool": "text", "args": f"#a{LINE}"},
            {"id": "b", "tool": "python", "args": {"code": "f'{len(a)} ' * 30", "a": "#a"}, **more},
            {
                "id": "c",
                "tool": "text",
                "args": "Now #b. So far: #{b@all}. Again #b, and #a. End #b",
                "route": [{"to": "a", "repeat": laps - 1}, {"to": "END"}],
            },
        ],
        "result": "#a",
    }


def test_ten_times_the_laps_store_at_most_twelve_times_the_bytes(bench):
    few, many = (bench.run(growing(laps)) for laps in (10, 100))
    assert stored(bench, many) <= 12 * stored(bench, few)
    assert [many.records["a", lap]["output"] for lap in range(1, 101)] == [LINE * lap for lap in range(1, 101)]
    events = bench.runner.events(many.id)
    for after in (len(events) // 2, len(events) - 9):
        assert bench.runner.events(many.id, after) == events[after:]


def test_a_new_owner_in_each_lap_stores_no_whole_value_again(bench):
    run = bench.run(growing(12, approve=True))
    while run.status == "waiting":
        run = bench.answer(run, bench.runner.waiting(run.id)[0].label, approve=True)
    assert run.result == LINE * 12
    sql = "SELECT since FROM run_values WHERE run = ? AND name = 'a - output'"
    assert len({row["since"] for row in bench.runner.journal.database.query(sql, [run.id])}) == 1


@pytest.mark.parametrize("letters", ["ab", 'abcdefgh "\\\\北😀'])
def test_any_series_of_texts_reads_back(letters):
    rng, earlier = random.Random(1), ""
    for _ in range(300):
        parts = [earlier[rng.randrange(200) :][: rng.randrange(4000)] for _ in range(rng.randint(0, 3))]
        parts += ["".join(rng.choices(letters, k=rng.randrange(600))) for _ in range(rng.randint(0, 3))]
        text = "".join(rng.sample(parts, len(parts)))
        assert text_of(pieces_of(text, earlier), earlier) == text
        earlier = text
