"""The arguments `rounds` and `review` of a planner step, which the check and the run read alike."""

from .errors import StepError
from .spelling import as_number
from .values import Json, as_text, quote

TURN, REVIEW = "planner_turn", "planner_review"
"""The tools of the steps that write a round and that hold it for a person."""
USUAL_ROUNDS = 3
MOST_ROUNDS = 100


def read_rounds(value: Json) -> int:
    number = as_number(USUAL_ROUNDS if value is None else value)
    if number is None or number not in range(1, MOST_ROUNDS + 1):
        raise StepError(f'"rounds" is {quote(value)}. Write a whole number from 1 to {MOST_ROUNDS}.')
    return int(number)


def read_review(value: Json) -> bool:
    if (word := as_text(value or False).strip().casefold()) not in ("true", "false", "yes", "no"):
        raise StepError(f'"review" is {quote(value)}. Write true or false.')
    return word in ("true", "yes")
