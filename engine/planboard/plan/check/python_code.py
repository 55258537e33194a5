"""What is wrong with the Python code of a step or a condition."""

import io
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from ..code import accident_in, texts_in
from ..model import Step
from ..problems import KeyPath, Problem
from ..references import Names
from ..syntax import syntax_tree
from .subject import error, set_at, warning


def code_problems(
    step: Step, whose: str, code: str, variables: Sequence[str], names: Names, path: KeyPath, advice: str
) -> Iterator[Problem]:
    """`advice` says how a value gets into this code."""
    code = code.strip()
    refusal, accident = _refusal(code), accident_in(code, variables)
    for comment, is_in_brackets in _comments(code) if "#" in code else ():
        if (reference := next(names.references(comment), None)) and reference.known and reference.start == 0:
            message = f"The Python {whose} has #{reference.name}, which there starts a comment and is not filled in."
            is_broken = refusal or accident or is_in_brackets
            yield (error if is_broken else warning)("reference-in-code", f"{message} {advice}", step, path)
            return
    if refusal:
        # The sandbox has the last word: it knows newer syntax than this interpreter may.
        yield warning("python-syntax", f"The Python {whose} cannot be read: {refusal}. Correct it.", step, path)
    if accident:
        fix = set_at("End with the value", path, accident.mended) if accident.mended else None
        yield error("python-value", f"The Python {whose} {accident.reason}", step, path, fix)
    # A string that is nothing but a reference was meant as one. Among other words it may be meant as text.
    for text in texts_in(code):
        if reference := next((each for each in names.references(text) if each.known), None):
            message = f"The Python {whose} has #{reference.name}, but references are not filled in inside code."
            yield (error if names.sole(text) else warning)("reference-in-code", f"{message} {advice}", step, path)
            return


def _comments(code: str) -> Iterator[tuple[str, bool]]:
    """As far as the code can be read. Each comes with whether it stands in brackets, after other code."""
    depth = 0
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
            elif token.type == tokenize.COMMENT:
                yield token.string, depth > 0 and bool(token.line[: token.start[1]].strip())


@lru_cache(maxsize=4096)
def _refusal(code: str) -> str | None:
    try:
        syntax_tree(code)
    except SyntaxError as failure:
        return failure.msg
    except (ValueError, RecursionError, MemoryError):
        return "it is nested too deeply"
    return None
