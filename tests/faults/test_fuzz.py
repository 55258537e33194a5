"""References in any text. The readers and the calculator are fuzzed beside their own tests."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from planboard.plan.errors import StepError
from planboard.plan.references import Names

VALUES = {"E1": {"a": [1, {"b": None}], "0": "zero"}, "E10": [[], "#E1"], "名字": "文", "item": 1.5}
NAMES = Names(VALUES)
PIECES = [*VALUES, *"##..[]{}-_ \n\\$＃。0٣²", "a", "b", "-1", "9" * 5_000, "\ud83d", "\0"]
TEXTS = st.lists(st.sampled_from([*PIECES, "#E1", "#E10.", "#E1.a."]) | st.text(max_size=2), max_size=12).map("".join)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(TEXTS)
def test_any_text_is_filled_in_or_refused_and_can_be_escaped(text):
    try:
        json.dumps(NAMES.fill(text, VALUES.__getitem__), allow_nan=False)
    except StepError as refusal:
        assert str(refusal)
    assert NAMES.fill(NAMES.escape(text), VALUES.__getitem__) == text
