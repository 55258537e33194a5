"""What a plan's Python gives, and its clock."""

import time

import pytest

from tests.values.support import either, given, held, mended, problems


def plan_of(code, **variables):
    return {"steps": [{"id": "a", "tool": "python", "args": {"code": code, **variables}}]}


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("def main(m, n):\n    return n - m", 1),
        ("def main(n, k=10):\n    return twice(n) + k\ndef twice(x):\n    return x * 2", 16),
        ("async def main(**all):\n    return len(all)", 2),
        ("def main():\n    return n\nif __name__ == '__main__':\n    print(main())", 3),
        ("def main(x):\n    return x\nmain(7)", 7),
        ("if n > 2:\n    return 'big'\nreturn 'small'", "big"),
        ("if n < 0:\n    raise ValueError(n)\nNone", None),
        ("{}.get('x')", None),
    ],
)
def test_code_gives_its_last_expression_or_calls_its_main(bench, code, result):
    run = bench.run(plan_of(code, n=3, m=2))
    assert (run.error, run.result) == (None, result)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("if n:\n    1\nelse:\n    2", 'ends in an "if"'),
        ("for x in range(n):\n    x", "ends in a loop"),
        ("rows = [n]\nrows.sort()", "ends in .sort()"),
        ("def handler(n):\n    return n", "a function that nothing calls"),
        ("def main(n):\n    print(n)", "main() that returns nothing"),
        ("def main(n, rate):\n    return n", 'needs "rate"'),
        ("def f():\n    n\nf()", "f(), which returns nothing"),
        ("lambda n: print(n)", "ends in print()"),
        ("# to do", "is empty"),
    ],
)
def test_code_that_can_give_no_value_is_an_error(bench, code, reason):
    [problem] = problems(bench, plan_of(code, n=3))
    assert (problem.code, problem.severity) == ("python-value", "error") and reason in problem.message


@pytest.mark.parametrize("code", ["x = n + 1\nprint(x)  # 结果", "result = n + 1", "n += 1", "print(n +\n 1)"])
def test_the_fix_gives_the_value(bench, code):
    assert bench.run(mended(bench, plan_of(code, n=3), "python-value")).result == 4


def test_conditions_follow_the_same_rules(bench):
    assert held(bench.run({"steps": [given(3, route=either({"python": "def main(x):\n    return x > 2"}))]}))
    plan = {"steps": [given(3, route=either({"python": "ok = value > 2"}))]}
    assert held(bench.run(mended(bench, plan, "python-value")))


def test_code_that_a_person_typed_at_a_pause_fails_when_it_runs(bench):
    run = bench.answer(
        bench.run({"steps": [plan_of("1")["steps"][0] | {"approve": True}]}),
        "a",
        approve=True,
        args={"code": "print(1)"},
    )
    assert "ends in print()" in run.error


def test_the_clock_is_local(bench, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "NPT-5:45")
        time.tzset()
        run = bench.run(plan_of("datetime.datetime.now().astimezone().isoformat()"))
    time.tzset()
    assert run.result.endswith("+05:45")
