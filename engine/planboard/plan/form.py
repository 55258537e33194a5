"""A plan's `form`: what kind of value each input takes, and how a person is asked for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from .values import Json, as_text, quote

InputType: TypeAlias = Literal["text", "number", "boolean", "list", "json", "file", "files"]
INPUT_TYPES: tuple[InputType, ...] = get_args(InputType)
FIELD_KEYS = ("type", "choices", "label", "help")
CHOOSING_TYPES = (None, "text", "number", "list")
"""Those that take `choices`."""

_TYPE_OF: dict[type, InputType] = {bool: "boolean", int: "number", float: "number", list: "list", dict: "json"}


@dataclass(frozen=True)
class InputField:
    type: InputType | None = None
    """None for an input that takes any value, and to which typed text is text."""
    choices: list[Json] | None = None
    label: str = ""
    help: str = ""

    @property
    def is_binding(self) -> bool:
        """Whether it says what the input takes, and not only how to ask for it."""
        return bool(self.type or self.choices)

    @property
    def takes_files(self) -> bool:
        return self.type in ("file", "files")


def type_of(value: Json) -> InputType | None:
    """The type that a default implies. Text implies none."""
    return _TYPE_OF.get(type(value))


def read_form(written: Json) -> dict[str, InputField]:
    """A `form` as far as it can be read."""
    fields = written.items() if isinstance(written, dict) else ()
    return {name: read_field(raw, lambda *_: None) for name, raw in fields if isinstance(raw, dict)}


def read_field(raw: Mapping[str, Json], report: Callable[[str, str], None]) -> InputField:
    """`report` takes a message, and the key that it is about."""
    kind, choices = raw.get("type"), raw.get("choices")
    if kind is not None and kind not in INPUT_TYPES:
        report(f'"type" is {quote(kind)}. Write one of {", ".join(INPUT_TYPES)}.', "type")
        kind = None
    if choices is not None and not (isinstance(choices, list) and choices and all(map(_is_plain, choices))):
        report('"choices" must be a list of texts or numbers, such as [plain, formal].', "choices")
        choices = None
    words = {}
    for key in ("label", "help"):
        if _is_plain(raw.get(key)):
            words[key] = as_text(raw[key])
        elif raw.get(key) is not None:
            report(f'"{key}" must be text. Put it in quotes.', key)
    return InputField(kind, choices, **words)


def _is_plain(value: Json) -> bool:
    return isinstance(value, str | int | float)
