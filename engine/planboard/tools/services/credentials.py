"""Telling a key from an ordinary value, and a credential's place in a text from any other."""

import re
from collections.abc import Iterator

SHORTEST = 8
"""A shorter value turns up by chance, whatever it is made of."""

_SECRET_NAME = re.compile(
    r"(?:PASSWORD|PASSPHRASE|(?:^|_)(?:(?:API|ACCESS|SECRET|PRIVATE)_?KEY|TOKEN|SECRET|PASSWD|PASS|PAT|CREDENTIALS?)"
    r"|_PWD)(?:_?\d+)?$",
    re.IGNORECASE,
)
_USERINFO = re.compile(r"://([^/:@\s]*):([^/\s]+)@")
_NUMBER_OR_DATE = re.compile(r"[-+]?(?:\d[-+/.,: TZ]{0,2}){1,20}")
_PATH = re.compile(r"~?/|\.\.?[/\\]|[A-Za-z]:\\")
_ISSUED = re.compile(r"(?:sk|tvly)-|[spr]k_(?:live|test)_")
_CALLS_ITSELF_SECRET = re.compile(r"(?<=.)secret|secret(?![a-z])|secret(?:key|value|token|pass)", re.IGNORECASE)
_CALLS_ITSELF_A_KEY = re.compile(r"(?<![a-z])(?:key|token)(?![a-z])", re.IGNORECASE)
_DATE = re.compile(r"\d+\W[A-Za-z]+\W\d+|[A-Za-z]+\W\d\d?\W\d{4}")
_PIECE = re.compile(r"([^\W\d_]*)\d{0,4}|\d{1,4}[a-z]{1,2}")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ONE_SOUND = re.compile(r"sch|[cgpst]h|ck|ng")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}")

_CREDENTIAL = (
    r"pass(?:word|wd|phrase)|(?<![a-z])pwd?|[_-]pass|secret|credentials?|(?:api|access|secret|private)[ _-]?key"
    r"|(?:api|access|auth|bearer|refresh|private|session)[ _-]?token|authorization"
)
_QUOTE = r"""(?:\\*["'`]|%22)"""
_SCHEME = r"(?:(?:bearer|basic|token|api-?key)(?: +|%20|\+))"
_LOOK_BACK = 80
_USER = re.compile(r"(?:(?::|%3A)(?:\\?/|%2F){2})[^/:@\s]*(?::|%3A)\Z", re.IGNORECASE)
_HINTS = ("pass", "pw", "secret", "credential", "key", "token", "authorization", "bearer", "identified", "-u")
"""Some part of all that announces a credential."""
_VALUE_ENDS = re.compile(r"(?![\w-]|[.@]\w)")
_FIELD_ENDS = re.compile(r"""[ \t.]*(?:[\r\n,;"'`<)}\]\\]|\Z)""")


def is_secret(name: str, value: str) -> bool:
    """Whether a variable holds a credential. STRIPE_KEY=sk_51HxQ2b does, and SORT_KEY=createdAt does not."""
    return bool(_SECRET_NAME.search(name)) or (name.upper().endswith("_KEY") and not _is_identifier(value))


def userinfos(text: str) -> list[tuple[str, str]]:
    """The user and the password of each URL, as written."""
    return _USERINFO.findall(text)


def is_ordinary(value: str) -> bool:
    """Whether it could be a word, a name, a date, a number or a path, and so may turn up as data."""
    if len(value) < SHORTEST or _NUMBER_OR_DATE.fullmatch(value):
        return True
    if _PATH.match(value):
        return _is_identifier(value)
    pieces = re.split(r"[-_.,/' ]+", value)
    # More pieces than a name or a date has are a passphrase. A code such as "eu" in "eu-west-1" hardly adds to it.
    words = [piece for piece in pieces if len(piece) > 2 or piece.isdecimal()]
    is_short = len(pieces) <= 4 and len(words) <= (3 if " " in value or _DATE.fullmatch(value) else 2)
    is_made_up = _ISSUED.match(value) or _CALLS_ITSELF_SECRET.search(value) or _CALLS_ITSELF_A_KEY.search(value)
    return is_short and not is_made_up and all(map(_is_plain, pieces))


def _is_identifier(value: str) -> bool:
    """Whether it is made of words and numbers, however many, as a field's or a file's name is."""
    if len(value) < SHORTEST or _NUMBER_OR_DATE.fullmatch(value):
        return True
    pieces = re.split(r"[-_.,/\\:#~@{}' ]+|(?<=\d)(?=[A-Z][a-z]{2})", value)
    if _ISSUED.match(value) or (_CALLS_ITSELF_SECRET.search(value) and "/" not in value):
        return False
    return all(_is_plain(piece) or (piece.isdecimal() and len(piece) <= len("20240115")) for piece in pieces)


def _is_plain(piece: str) -> bool:
    if not (match := _PIECE.fullmatch(piece)):
        return False
    humps = _HUMP.findall(match[1] or "")
    if len(humps) > 2 and len(match[1]) < 3 * len(humps):  # letters of random case
        return False
    return all(len(hump) <= 20 and not _UNSPEAKABLE.search(_ONE_SOUND.sub("c", hump.lower())) for hump in humps)


class Places:
    """The places in which a value is a credential. `variables` are further names that announce one."""

    def __init__(self, variables: list[str]) -> None:
        name = "(?:{})".format("|".join([_CREDENTIAL, *map(re.escape, variables)]))
        self._hint = re.compile("|".join(map(re.escape, [*_HINTS, *map(str.lower, variables)])))
        self._name = re.compile(rf"{name}(?:_?\d+)?\Z", re.IGNORECASE)
        self._assigned = (  # compiled only when it is needed, which is seldom
            rf"(?i)(?:{name}(?:_?\d+)?{_QUOTE}?\]?[ \t]*(?:=>?|%3D)[ \t]*{_QUOTE}?{_SCHEME}?"
            rf"|authorization{_QUOTE}?[:,][ \t]*b?{_QUOTE}?{_SCHEME}?|(?-i:Bearer) +|[?&]token="
            rf"|--{name} +{_QUOTE}?|(?:-u|--user) +{_QUOTE}?[^\s:]+:|(?:password|identified by) +{_QUOTE})\Z"
        )
        self._labelled = rf"(?i){name}(?:_?\d+)?(?:{_QUOTE}?\**[ \t]*[:>]\**| is:?)[ \t]*b?{_QUOTE}?{_SCHEME}?\Z"

    def is_field(self, name: str) -> bool:
        """Whether a mapping's field of this name holds a credential."""
        return bool(self._name.search(name[-_LOOK_BACK:]))

    def candidates(self, value: str, text: str) -> Iterator[int]:
        """Each index at which the value might be a credential, in a text or in the JSON of a mapping. It is quick."""
        at = text.find(value)
        while at >= 0:
            end = at + len(value)
            if text.startswith(("@", "%40"), end) or self._hint.search(text[max(0, at - _LOOK_BACK) : at].lower()):
                yield at
            at = text.find(value, end)

    def find(self, value: str, text: str) -> Iterator[int]:
        """Each index at which the value stands in the text as a credential."""
        return (at for at in self.candidates(value, text) if self._holds(text, at, at + len(value)))

    def _holds(self, text: str, start: int, end: int) -> bool:
        before = text[max(0, start - _LOOK_BACK) : start]
        if text.startswith(("@", "%40"), end) and _USER.search(before):
            return True
        if _VALUE_ENDS.match(text, end) and re.search(self._assigned, before):
            return True
        # After "Forgot your password:" a sentence may go on.
        return bool(_FIELD_ENDS.match(text, end) and re.search(self._labelled, before))
