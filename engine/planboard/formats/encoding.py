"""A file's bytes as text."""

import json

from ..plan.errors import InputError


class WrongEncoding(InputError):
    def __init__(self, line: int, encoding: str) -> None:
        self.cause = f"Line {line} is not {encoding} text."
        super().__init__(f"{self.cause} Save the file as UTF-8.")


def as_unicode(data: bytes, encoding: str | None = None) -> str:
    """By default the bytes are UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Raises InputError."""
    try:
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise WrongEncoding(data.count(b"\n", 0, error.start) + 1, encoding or "UTF-8") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f'"{encoding}" is no known encoding. Try windows-1252, gbk or shift_jis.') from error
