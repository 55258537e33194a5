"""Whether a value fits an input, and what typed text means for one."""

import json
import re
import unicodedata

from .errors import InputError
from .files import files_in, is_file
from .form import InputField
from .spelling import as_choices, as_number
from .values import Json, as_text, json_or_text, quote, structured

_WANTED = {
    "text": "text",
    "number": "a number",
    "boolean": "true or false",
    "list": "a list",
    "json": "JSON",
    "object": "a JSON object",
    "file": "a file",
    "files": "a list of files",
}
_KIND_OF = {str: "text", bool: "boolean", int: "number", float: "number", list: "list", dict: "object"}
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "是", "对"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "否", "不"), False),
}
_PLAIN_SIGNS = str.maketrans("０１２３４５６７８９＋－−．，’\u00a0\u202f\u2009", "0123456789+--.,'   ")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
"""Thousands in English, and three decimals in German."""
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([,. '])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+")
_SHOWN_CHOICES = 12


class InputRule:
    """What one input takes: the type in its form, or else that of its default."""

    def __init__(self, name: str, default: Json, field: InputField | None) -> None:
        self.name, self.default, self.field = name, default, field or InputField()
        self.kind: str | None = self.field.type or (None if self.field.choices else _KIND_OF.get(type(default)))

    def check(self, value: Json) -> None:
        """Raises InputError unless the value fits as it is. An input may be left empty if its default is."""
        if not (value == self.default == "" or self._is_of_kind(value)):
            raise self._refusal(value)
        for each in (value if self.kind == "list" else [value]) if self.field.choices and value != "" else ():
            if not any(_same(each, choice) for choice in self.field.choices or ()):
                raise self._no_choice(each)
        if self.field.choices and value == "" != self.default and "" not in self.field.choices:
            raise self._no_choice(value)

    def read(self, value: Json) -> Json:
        """What a person or a model plainly meant by the value. Raises InputError if that does not fit."""
        if isinstance(value, str):
            value = self._from_text(value) if value.strip() or self.default != "" or self.kind == "text" else ""
        elif self.kind == "text" and isinstance(value, int | float):
            value = as_text(value)
        if self.kind == "files" and is_file(value):
            value = [value]
        elif self.kind == "file" and isinstance(value, list) and len(value) == 1 and is_file(value[0]):
            value = value[0]
        if self.field.choices:
            is_several = self.kind == "list" and isinstance(value, list)
            value = list(map(self._chosen, value)) if is_several else self._chosen(value)
        self.check(value)
        return value

    def _is_of_kind(self, value: Json) -> bool:
        match self.kind:
            case None | "json":
                return True
            case "file":
                return is_file(value)
            case "files":
                return (
                    isinstance(value, list) and all(map(is_file, value)) and (bool(value) or self.default is not None)
                )
        return not is_file(value) and _KIND_OF.get(list if isinstance(value, tuple) else type(value)) == self.kind

    def _from_text(self, text: str) -> Json:
        match self.kind:
            case "number":
                return self._number(text)
            case "boolean":
                return _BOOLEANS.get(text.strip().removesuffix(".").casefold(), text)
            case "list":
                return self._list(text)
            case "json" | "object":
                return self._json(text)
            case "file" | "files":
                return structured(text)
        return text

    def _number(self, text: str) -> Json:
        plain = text.translate(_PLAIN_SIGNS).strip()
        if _EITHER.fullmatch(plain):
            thousands, decimals = plain.replace(",", ""), plain.replace(",", ".").rstrip("0").rstrip(".")
            raise self._refusal(text, f" Its comma may mark thousands or decimals: write {thousands} or {decimals}.")
        if as_number(plain) is None and (grouped := _GROUPED.fullmatch(plain)):
            plain = grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
        elif _DECIMAL_COMMA.fullmatch(plain):
            plain = plain.replace(",", ".")
        if (number := as_number(plain)) is None:
            has_digits = any(map(str.isdigit, plain))
            raise self._refusal(text, " Write the number alone, with no unit or other sign." if has_digits else "")
        return json_or_text(str(number))

    def _list(self, text: str) -> Json:
        if isinstance(held := structured(text), list | dict):
            return held
        if text.strip().startswith("[") and text.strip().endswith("]"):
            return self._json(text)
        items = [line.strip() for line in text.splitlines() if line.strip()] if "\n" in text else as_choices(text)
        known = self.default if isinstance(self.default, list) else []
        if known and all(_KIND_OF.get(type(each)) == "number" for each in known):
            return [self._item_number(each) for each in items]
        # "007" and "1.10" are codes, and one code among the items makes codes of all.
        numbers = list(map(json_or_text, items))
        are_plain = all(type(each) in (int, float) for each in numbers) and list(map(as_text, numbers)) == items
        return numbers if are_plain and not known else items

    def _item_number(self, text: str) -> Json:
        return InputRule(self.name, None, InputField("number")).read(text) if any(map(str.isdigit, text)) else text

    def _json(self, text: str) -> Json:
        if (held := structured(text)) is not text or (held := json_or_text(text)) is not text:
            return held
        try:
            json.loads(text)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            advice = "JSON needs straight double quotes" if re.search("['“”‘’]", text) else error.msg
            raise self._refusal(text, f" It stops being JSON at {place}: {advice}.") from None
        except (ValueError, RecursionError):
            pass
        raise self._refusal(text, " It is nested too deeply, or holds a number that JSON cannot.")

    def _chosen(self, value: Json) -> Json:
        choices = self.field.choices or []
        for is_meant in (_same, _alike):
            if len(meant := [each for each in choices if is_meant(value, each)]) == 1:
                return meant[0]
        return value

    def _no_choice(self, value: Json) -> InputError:
        choices = self.field.choices or []
        listed = ", ".join(map(quote, choices[:_SHOWN_CHOICES])) + ", …" * (len(choices) > _SHOWN_CHOICES)
        return InputError(f'The input "{self.name}" must be one of {listed}, but is {_shown(value)}.')

    def _refusal(self, value: Json, advice: str = "") -> InputError:
        like = "" if self.field.type else f", like its default {quote(self.default)}"
        return InputError(
            f'The input "{self.name}" must be {_WANTED[self.kind or "json"]}{like}, but is {_shown(value)}.{advice}'
        )


def _same(value: Json, choice: Json) -> bool:
    return bool(value == choice) and isinstance(value, bool) == isinstance(choice, bool)


def _alike(value: Json, choice: Json) -> bool:
    if type(choice) in (int, float):
        return as_number(value) == as_number(choice)
    return _folded(value) == _folded(choice)


def _folded(value: Json) -> str:
    return unicodedata.normalize("NFKC", as_text(value)).strip().rstrip(".。").casefold()


def _shown(value: Json) -> str:
    if is_file(value):
        return f"the file {quote(value['name'])}"
    if isinstance(value, list) and (files := list(files_in(value))) == value and files:
        return f"a list of {len(files)} file{'s' * (len(files) > 1)}"
    return "empty" if value in ("", []) else quote(value)
