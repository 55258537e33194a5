import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planboard.plan.errors import StepError
from planboard.plan.references import Names
from planboard.store.workspace import Workspace
from planboard.tools.builtin.calculator import calculator
from planboard.tools.toolbox import Toolbox

CORPUS = Path(__file__).parents[3] / "shared" / "corpus" / "calculator.jsonl"


@pytest.fixture(scope="module")
def calculate(tmp_path_factory):
    spec = Toolbox(Workspace.open(tmp_path_factory.mktemp("calculator"))).catalog().find("WolframAlpha")
    return lambda text, **evidence: calculator(**spec.fill(text, Names(evidence), evidence.get))


@pytest.mark.skipif(not CORPUS.exists(), reason="../shared/corpus is absent")
def test_each_row_of_the_corpus_gives_its_answer_or_is_refused():
    for row in map(json.loads, CORPUS.read_text(encoding="utf-8").splitlines()):
        if row["answer"] is None:
            with pytest.raises(StepError, match="cannot work out"):
                calculator(row["input"])
        else:
            assert calculator(row["input"]) == pytest.approx(row["answer"], abs=1e-9), row["input"]


ANSWERS = {
    "0.1 + 0.2": 0.3, "2^3^2": 512, "-2^2": -4, "2**-1": 0.5, "6 × 7 ÷ 2 − 1 ∗ 3": 18, "$1,250.50 * 2": 2501,
    "15% of 80": 12, "80 * 15%": 12, "7 % 4": 3, "7%4": 3, "7 mod 4": 3, "7 // 2": 3, "50% - 10%": 0.4,
    "80 * (1 + 5%)": 84, "80 + 5% of 80": 84, "80 + 80 * 5%": 84, "80 + 1 * 0.01": 80.01, "4 * (3 + 125%)": 17,
    "（１＋２）×３": 9, "3 x 4": 12, "2(3 + 1)": 8, "3² + 1½": 10.5, "√16": 4, "1.5 million / 3": 500_000,
    "3万 + 1": 30_001,
    "3万亿": 3 * 10**12,
    "What is 2 + 3?": 5, "2 + 3 =": 5, "16 - 3 = 13": 13, "2004 > 1996": True, "1e3 + 1": 1001, "5!": 120,
    "2^100": 2**100, "Sqrt(3^2 + 4^2)": 5, "sqrt(2)^2": 2, "sin(pi)": 0, "cos(60°)": 0.5, "floor(log(1000, 10))": 3,
    "round(2.5)": 3, "round(2.675, 2)": 2.68, "round(1,234.56, 1)": 1234.6, "math.ceil(7/2)": 4, "abs(-3)": 3,
    "max(100,200)": 200, "max(1,500, 20)": 1500, "min(1,2,3)": 1, "sum([1, 2, 3])": 6, "median(5, 1, 2, 9)": 3.5,
    "gcd(12, 18)": 6, "comb(52, 5)": 2_598_960, "cbrt(-8)": -2, "1^1000000000": 1, "0^0.5": 0, r"3 \times 4": 12,
    "Solve x + (2x − 10) + ((2x − 10) − 8) = 157": 37, "0.1y = 0.3": 3, "x^2 = 4": [-2, 2], "2^n = 1024": 10,
    "x + y = 10, x - y = 2": {"x": 6, "y": 4}, "solve a + b = 10 and a - b = 2 for b": 4, "Solve for x: 3/x = 6": 0.5,
    "sqrt(x) = 3": 9, "解方程：2x＝8": 4, "x^3 - 7x + 6 = 0": [-3, 1, 2], "x(x + 1) = 6": [-3, 2],
}  # fmt: skip


@pytest.mark.parametrize(("expression", "answer"), ANSWERS.items())
def test_answers_are_exact(expression, answer):
    assert repr(calculator(expression)) == repr(answer)


def test_a_power_too_long_for_a_fraction_is_still_worked_out():
    assert calculator("(1 + 0.05/365)^(365*30)") == pytest.approx(4.481228688524, rel=1e-11)


REFUSALS = {
    "1/0": "divides by zero", "5 % 0": "divides by zero", "1/sin(0)": "no real value", "": "empty",
    "2 +": "ends too soon",
    "(1": "not closed", "1,5 + 2": "thousands", "1 000": "out of place", "3 apples": '"apples" has no value',
    "max(5,100,20)": "commas", "10% 3": "percentage or a remainder", "2 + 2 = 5": "left side is 4",
    "3 * (5 + 20%)": "share of the amount", "40 + 150%": "share of the amount",
    "sqrt(-1)": "no real", "200 - 15%": "share of the amount", "1 + 79 + 5%": "share of the amount",
    "x + y = 3": "too few equations", "x = x + 1": "no real solution", "x^2 = -1": "no real solution",
    "x = x": "any value",
    "sin(x) = 0": "no end", "__import__(1)": "no function", "2 # 3": "not arithmetic", "0x10": "no value",
    "9^9^9^9": "digits", "1e999999": "digits", "99999999!": "digits", "exp(exp(100))": "digits", "x^99999 = 2": "power",
    "(" * 500 + "1": "nested", "1+" * 9000: "longer", "9^900*" * 900 + "1": "digits", "1" + "//1" * 2000: "nested",
}  # fmt: skip


@pytest.mark.parametrize(("expression", "reason"), REFUSALS.items(), ids=lambda text: text[:20])
def test_what_is_unclear_or_huge_is_refused(expression, reason):
    with pytest.raises(StepError, match=reason):
        calculator(expression)


@pytest.mark.parametrize(
    ("evidence", "number"),
    [
        *[(37, 37), ("37\n", 37), ("She has 37 apples.", 37), ("2x = 74, so x = 37.", 37), ("答案是37。", 37)],
        *[("3 + 4 = 7\nThe answer is **37** dollars.", 37), ("-$1,200.50", -1200.5), ("about 2.5 million", 2_500_000)],
        *[("15%", 0.15), ("3/4", 0.75), ({"total": 37}, 37), ("It covers 37 km².", 37), ("x1 = −4", -4), ("007", 7)],
        *[("2x = 74\nx = 37", 37), ("a = 3\nb = 4\nAnswer: 7", 7), ("Solve it:\n\\[\n\\boxed{37}\n\\]", 37)],
    ],
)
def test_the_number_is_taken_from_evidence(calculate, evidence, number):
    assert calculate("#E1 * 1", E1=evidence) == number


@pytest.mark.parametrize(
    "evidence",
    [
        *[
            "none",
            "3 or 4",
            "x = 2 or x = 3",
            "x = 3 and y = 4",
            "Born 1961 in flat 4",
            "2024-01-05",
            "10:30",
            "1.234,5",
        ],
        *["5k", "two 2 hundred", "1) * (0", "COVID-19", True, None, [1, 2], "width: 3\nheight: 4", "version 1.2.3"],
    ],
)
def test_unclear_evidence_is_never_guessed_at(calculate, evidence):
    with pytest.raises(StepError, match="calculator"):
        calculate("#E1 * 1", E1=evidence)


def test_references_are_bound_not_pasted(calculate):
    assert calculate("#a^2", a=-3) == 9
    assert calculate("2#a", a=5) == 10
    assert calculate("max(#a,#b,7)", a=1, b=234) == 234
    assert calculate("sum(#a) / 2", a=[1, "2", 3]) == 3
    assert calculate("#a% of 50", a=10) == 5
    assert calculate("#a % 2", a=7) == 1
    assert calculate("#a", a="2 + 3") == 5
    assert calculate("#a", a="2x = 74, so x = 37") == 37
    assert calculate("#a", a="37 apples") == 37


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(-9999, 9999), st.integers(1, 9999))
def test_a_fraction_survives_being_passed_on(calculate, top, bottom):
    passed = calculate(f"{top}/{bottom}")
    assert passed == float(Fraction(top, bottom))
    assert calculate(f"#E1 * {bottom}", E1=passed) == top


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"0129.,+-*/^%()[]=x √!°;", "max", "of", "²", "½", "e", "٣"]), max_size=9).map("".join)
)
def test_any_text_gives_json_or_a_sentence(text):
    try:
        answer = calculator(text)
    except StepError as error:
        assert str(error).startswith("The calculator cannot work out")
    else:
        assert json.loads(json.dumps(answer, allow_nan=False)) == answer


def test_not_equal_is_not_read_as_a_factorial(call, failure):
    assert '"!=" is out of place' in failure("calculator", expression="2 != 2")
    assert call("calculator", expression="5! = 120") == 120
