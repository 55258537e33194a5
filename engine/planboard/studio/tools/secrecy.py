"""Keeping the keys in a tool's code out of its versions and drafts."""

import re
from collections.abc import Iterator

from ...tools.services.credentials import is_ordinary, is_secret, userinfos
from ...tools.services.secrets import REMOVED, Secrets
from .source import CodeProblem

_NAMED = re.compile(
    r"""(?<![\w-])([\w-]{1,80})["']?\]?[ \t]*(?::[ \t]*str[ \t]*)?[=:][ \t]*[bru]?(["'])([^\s"'{}]+)\2"""
)
_FALLBACK = re.compile(r"""(?:get|getenv|setdefault)\(["'](\w+)["'],[ \t]*(["'])([^\s"']+)\2""")
_ISSUED = re.compile(
    r"(?:\bBearer +|(?<![\w-])(?=(?:sk|tvly|xox[bp])-|(?:[sr]k_(?:live|test)|gh[pos])_))([\w.~+/=-]{16,})"
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----(.{0,20000}?)-----END", re.DOTALL)
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{16,}")
_LEFT_OUT = re.compile(rf"(?:(?<![\w\])])|(?<=\\n)){re.escape(REMOVED)}")
"""Not the index in `table[secret]`."""
_VARIABLE = re.compile(r"[A-Z]+(?:_[A-Z]+)+")


def conceal(text: str, known: Secrets) -> str:
    """Without the workspace's secrets, and without what the code itself treats as a key."""
    text = known.remove(text)
    return str(Secrets(each for each in _written(text) if REMOVED not in each[1]).remove(text))


def reveal(text: str, present: str, known: Secrets) -> str:
    """Gives a concealed line its key back, where the `present` text has that line with just one key."""
    keys: dict[str, set[str]] = {}
    for shown, line in _concealed_lines(present, known).values():
        keys.setdefault(shown, set()).add(line)
    return "\n".join(min(keys[line]) if len(keys.get(line, ())) == 1 else line for line in text.split("\n"))


def key_problems(text: str, known: Secrets) -> list[CodeProblem]:
    advice = "Put the key in the workspace's .env, and read it from os.environ."
    held = [
        CodeProblem(f"This line seems to hold a key, which versions leave out. {advice}", at, "warning")
        for at in _concealed_lines(text, known)
    ]
    return held + [
        CodeProblem(f"{REMOVED} stands for a key that was left out. {advice}", at)
        for at, line in enumerate(text.split("\n"), 1)
        if _LEFT_OUT.search(line)
    ]


def _concealed_lines(text: str, known: Secrets) -> dict[int, tuple[str, str]]:
    """By number, as concealed and as written. A key of several lines puts the later ones out of step."""
    shown, lines = conceal(text, known).split("\n"), text.split("\n")
    pairs = enumerate(zip(shown, lines, strict=False), 1)
    differing = [(at, pair) for at, pair in pairs if pair[0] != pair[1]]
    return dict(differing if len(shown) == len(lines) else [])


def _written(text: str) -> Iterator[tuple[str, str]]:
    for name, _, value in [*_NAMED.findall(text), *_FALLBACK.findall(text)]:
        variable = name.replace("-", "_")
        is_key = is_secret(variable, value) or (variable.lower() == "key" and is_secret("A_KEY", value))
        if is_key and not _VARIABLE.fullmatch(value):
            yield variable, value
    yield from (("KEY", value) for value in _ISSUED.findall(text) if not is_ordinary(value))
    yield from (("KEY", line) for body in _PRIVATE_KEY.findall(text) for line in _KEY_LINE.findall(body))
    yield from (("PASSWORD", password) for _, password in userinfos(text) if "{" not in password)
