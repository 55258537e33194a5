"""A run stores each large value once, and reads back as it was."""

import json
import random

import pytest

from planboard.plan.errors import StorageError
from planboard.store.copies import Texts
from planboard.store.journal import Progress
from planboard.store.repeats import Repeats

LINE = "é\\n" + "0123456789" * 20


def noise(size, seed=0):
    return random.Random(seed).randbytes(size // 2).hex()


def stored(bench, run):
    query = bench.runner.journal.database.query
    rows = (query(f"SELECT body FROM {table} WHERE run = ?", [run.id]) for table in ("run_events", "run_setups"))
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
    steps = [
        {
            "id": "a",
            "tool": "text",
            "args": "#a#text",
            "approve": True,
            "route": [{"to": "a", "repeat": 7}, {"to": "END"}],
        }
    ]
    run = bench.run({"inputs": {"text": None}, "steps": steps, "result": "#a"}, {"text": noise(50_000)})
    while run.status == "waiting":
        run = bench.answer(run, bench.runner.waiting(run.id)[0].label, approve=True)
    assert run.result == noise(50_000) * 8
    assert stored(bench, run) < 65_000


def test_a_value_is_stored_once_wherever_it_goes_and_outlasts_a_rename_and_its_original(bench):
    steps = [
        {"id": "a", "tool": "note", "args": {"value": {"text": "#text", "count": 1}}},
        {"id": "b", "tool": "text", "args": "Read this: #a.text. Now say more."},
        {"id": "parts", "tool": "python", "args": {"code": "[b[:70000], b[70000:]]", "b": "#b"}},
        {"id": "c", "tool": "note", "for_each": "#parts", "args": {"value": "Part: #item"}},
    ]
    plan, text = {"inputs": {"text": None}, "steps": steps, "result": "#c"}, noise(200_000)
    run = bench.run(plan, {"text": text}, name="old", pins={})
    fork = bench.fork(run)
    assert stored(bench, run) < 210_000 and stored(bench, fork) < 210_000
    bench.runner.delete(run.id)
    bench.runner.journal.rename("old", "a longer name")
    fork = bench.runner.load(fork.id)
    assert fork.setup["name"] == "a longer name"
    assert "".join(each.removeprefix("Part: ") for each in fork.result) == f"Read this: {text}. Now say more."


class Appender:
    """Stores events as an owner does."""

    def __init__(self, bench):
        run = bench.run({"steps": [{"id": "a", "tool": "text", "args": "a"}]})
        self.journal, self.seq, self.run = bench.runner.journal, run.seq, run.id
        self.lease = self.journal.leases.take(run.id)

    def add(self, *results, saves=()):
        events = [
            {"seq": seq, "at": 0, "type": "run", "result": each} for seq, each in enumerate(results, self.seq + 1)
        ]
        encoded = json.dumps(events, separators=(",", ":"))
        self.journal.append(self.lease, encoded, Progress(self.seq + len(events), "done", 0, 0), saves)
        self.seq += len(events)

    def results(self, count):
        return [each["result"] for each in self.journal.events(self.run, self.seq - count)]


def test_nothing_is_copied_from_events_that_were_rolled_back(bench):
    owner = Appender(bench)
    owner.add(noise(5000, 1))
    with pytest.raises(StorageError):
        owner.add(noise(200_000, 2), saves=[("name", None, "a save with no number")])
    owner.add("small")
    owner.add(noise(200_000, 2) + noise(5000, 1))
    assert owner.results(3) == [noise(5000, 1), "small", noise(200_000, 2) + noise(5000, 1)]


def test_the_newest_events_of_a_long_run_are_read_without_the_rest(bench, monkeypatch):
    owner, handed_on = Appender(bench), noise(5000, "first")
    for number in range(200):
        owner.add(handed_on, noise(5000, number))
    query, sizes = owner.journal.database.query, []

    def counted(*args):
        rows = query(*args)
        sizes.extend(len(row["body"]) for row in rows if "body" in row)
        return rows

    monkeypatch.setattr(owner.journal.database, "query", counted)
    assert owner.results(2) == [handed_on, noise(5000, 199)]
    assert len(sizes) <= 4 and sum(sizes) < 320_000
    assert owner.results(400)[1::2] == [noise(5000, number) for number in range(200)]


def packed(texts, learn_every=0):
    bodies = {}
    repeats = Repeats(bodies.__getitem__)
    for number, text in enumerate(texts, 1):
        if learn_every and number % learn_every == 0:
            repeats = Repeats(bodies.__getitem__)
            for each in bodies.items():
                repeats.learn(*each)
        bodies[number] = repeats.pack(number, text, [(0, len(text) // 3), (len(text) // 3, len(text))])
    return bodies


@pytest.mark.parametrize("letters", ["a", "ab", 'abcdefgh "\\\\北😀'])
def test_any_series_of_texts_reads_back(letters):
    rng, texts = random.Random(1), [""]
    for _ in range(200):
        parts = [rng.choice(texts[-4:])[rng.randrange(200) :][: rng.randrange(4000)] for _ in range(rng.randint(0, 3))]
        parts += ["".join(rng.choices(letters, k=rng.randrange(600))) for _ in range(rng.randint(0, 3))]
        texts.append("".join(rng.choices(parts, k=len(parts))))
    bodies = packed(texts, learn_every=40)
    assert [Texts(bodies.__getitem__).whole(number) for number in bodies] == texts


GROWTHS = {
    "appended": lambda value, lap: value + noise(200, lap),
    "prepended": lambda value, lap: noise(200, lap) + value,
    "inserted": lambda value, lap: value[: len(value) // 2] + noise(200, lap) + value[len(value) // 2 :],
    "the same line": lambda value, lap: value + LINE,
    "one letter": lambda value, lap: value + "x" * 200,
    "numbered lines": lambda value, lap: value + f"Lap {lap}: {LINE}",
}


@pytest.mark.parametrize("growth", GROWTHS)
def test_a_value_that_grows_behind_a_new_prompt_costs_what_it_gains(growth):
    value, texts = "", []
    for lap in range(200):
        value = GROWTHS[growth](value, lap)
        texts.append(f"{noise(lap % 7 * 500, f'prompt {lap}')} {value} End.")
    bodies = packed(texts)
    assert sum(map(len, bodies.values())) < 200 * (1500 + 200 + 400)
    assert Texts(bodies.__getitem__).whole(200) == texts[-1]
