"""Removing known secrets, by value, from what is kept or shown."""

import json
import logging
import os
import re
import string
import traceback
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote
from weakref import WeakSet

from ...plan.values import Json
from ...store.settings import Settings

REMOVED = "[secret]"
_WORD_CHARACTERS = string.ascii_letters + string.digits + string.punctuation
SHORTEST = 8
"""Shorter values, such as the placeholder keys of local servers, are too likely to be ordinary words."""
_STOCK_PASSWORDS = ("password", "postgres", "changeme")
"""They guard nothing, and removing them would garble plans, prompts and evidence."""

_SECRET_NAME = re.compile(
    r"(?:PASSWORD|(?:^|_)(?:(?:API|ACCESS|SECRET|PRIVATE)_?KEY|TOKEN|SECRET|PASSWD|PASS|PAT|CREDENTIALS?))(?:_?\d+)?$",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")


def looks_secret(name: str, value: str) -> bool:
    # STRIPE_KEY=sk_51Hx is one, and SORT_KEY=created_at is not.
    return bool(_SECRET_NAME.search(name) or (name.upper().endswith("_KEY") and re.search(r"\d|[a-z][A-Z]", value)))


def url_passwords(text: str) -> list[str]:
    return [each for password in _URL_PASSWORD.findall(text) for each in (password, unquote(password))]


def spellings(text: str) -> set[str]:
    """The text as it is, on one line, and as URLs and JSON write it."""
    in_urls = [encode(text, safe=safe, errors="replace") for encode in (quote, quote_plus) for safe in ("", "/")]
    in_json = [json.dumps(text, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)]
    return {text, " ".join(text.split()), *in_urls, *in_json, *(each.replace("/", "\\/") for each in in_json)}


class Secrets:
    def __init__(self, values: Iterable[str]) -> None:
        kept = (each for each in map(str.strip, values) if len(each) >= SHORTEST and each not in _STOCK_PASSWORDS)
        self._spellings = sorted(set[str]().union(*map(spellings, kept)), key=len, reverse=True)

    def remove(self, value: Json) -> Json:
        if isinstance(value, str):
            for spelling in self._spellings:
                value = value.replace(spelling, REMOVED)
            return value
        if isinstance(value, list):
            return [self.remove(each) for each in value]
        if isinstance(value, dict):
            return {self.remove(key): self.remove(each) for key, each in value.items()}
        return value

    def remove_from_partial(self, text: str) -> str:
        """For text that is not whole, whose end may be the start of a secret.

        Any unfinished word is held back. Holding back only one that matches would confirm a guess, letter by letter.
        """
        text = str(self.remove(text))
        safe = max(0, len(text) - max(map(len, self._spellings), default=0))
        words = text[safe:].rstrip(_WORD_CHARACTERS)
        begun = (at for at in range(len(words)) if any(each.startswith(words[at:]) for each in self._spellings))
        return text[:safe] + words[: next(begun, None)]


_in_use: WeakSet[Secrets] = WeakSet()


def workspace_secrets(settings: Settings) -> Secrets:
    """For as long as they are kept, `remove_known` removes them too."""
    named, variables = settings.key_names, [*os.environ.items(), *settings.saved.items()]
    values = [value for name, value in variables if name in named or looks_secret(name, value)]
    secrets = Secrets([*values, *(password for _, value in variables for password in url_passwords(value))])
    _in_use.add(secrets)
    return secrets


def remove_known(text: str) -> str:
    """The text without the secrets of any workspace that is open in this process."""
    for secrets in list(_in_use):
        text = secrets.remove(text)
    return text


def _guard_logs() -> None:
    """Records are cleaned as they are made, because a filter covers only one logger or handler."""
    make = logging.getLogRecordFactory()

    def cleaned(*args: Json, **kwargs: Json) -> logging.LogRecord:
        record = make(*args, **kwargs)
        try:
            message = record.getMessage()
        except Exception:
            return record  # the handler reports a bad format
        if (clean := remove_known(message)) != message:
            record.msg, record.args = clean, ()
        if record.exc_info and record.exc_info[1]:
            trace = "".join(traceback.format_exception(record.exc_info[1])).rstrip()
            if (clean := remove_known(trace)) != trace:
                record.exc_info, record.exc_text = None, clean
        return record

    logging.setLogRecordFactory(cleaned)


_guard_logs()
