import pytest

from planboard.formats.opening import open_text
from planboard.run.host.runner import Runner


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        *[(each, 308) for each in (r"14 \* 22", "**14 * 22**", "**14** * **22**", "`14` * `22`", "*14* * __22__")],
        *[(each, 308) for each in (r"\(14 \times 22\)", r"$14 \* 22$", "(**14**) * 22", "14 * ***22***")],
        ("14 * **22**", 308),
        ("Calculate **14 * 22**", 308),
        ("Solve **2x** + 3 = **11**", 4),
        (r"2 \*\* 3", 8),
        ("**2**3**", 8),
        ("2**3**2", 512),
        ("2 **3** 2", 512),
        ("2 *3* 4", 24),
        ("(1+1)**3 + (1+1)**2", 12),
        ("2*3 + 4*5", 26),
    ],
)
def test_markdown_is_no_part_of_the_sum_and_signs_stay_signs(call, expression, result):
    assert call("calculator", expression=expression) == result


@pytest.mark.parametrize("reference", ["**#E3**", "*#E3*", "`#E3`", "**(#E3)**"])
def test_a_marked_reference(workspace, reference):
    runner = Runner.of(workspace)
    opened = open_text(f"#E3 = Calculator[0 - 50]\n#E4 = Calculator[{reference} * 0.9]", runner.toolbox.catalog())
    assert runner.wait(runner.start(opened.document, {})).result == -45
