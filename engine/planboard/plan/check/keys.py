"""Fixes for the keys that a plan, a step or a rule does not have."""

from dataclasses import replace

from ..form import FIELD_KEYS
from ..problems import Problem
from ..read import PLAN_KEYS, RULE_KEYS, STEP_KEYS
from .subject import Subject, rename_key

COMMA_ADVICE = " If it belongs to the value before it, put that value in quotes: inside { }, a comma ends a value."
_KEYS_AT_DEPTH = {0: PLAN_KEYS, 2: STEP_KEYS, 4: RULE_KEYS}


def with_key_fix(subject: Subject, problem: Problem) -> Problem:
    if problem.code != "unknown-key":
        return problem
    path, key = problem.path[:-1], str(problem.path[-1])
    mapping = subject.at(path)
    if path and mapping[key] is None:
        return replace(problem, message=problem.message + COMMA_ADVICE)
    meant = subject.meant(key, FIELD_KEYS if path[:1] == ("form",) else _KEYS_AT_DEPTH.get(len(path), ()))
    return replace(problem, fix=rename_key(path, mapping, key, meant)) if meant else problem
