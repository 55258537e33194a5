"""References to a field that a model's schema does not ask for."""

import re
from collections.abc import Iterator

from ..edits.fields import spelled_key
from ..model import Step
from ..problems import KeyPath, Problem
from ..references import Reference
from ..sentences import listed
from ..shapes import parts_of, path_start
from ..values import map_text, quote
from .subject import Subject, error, set_at, warning

_KEY = re.compile(r"""\.(\w+(?:-\w+)*)|\[ ?["']([^"'\n]*)["'] ?\]""")
_BRACED_KEY = re.compile(r"""\.([^.\[@}]*[^.\[@}\s])|\[ ?["']([^"'\n]*)["'] ?\]""")


def field_problems(
    subject: Subject, step: Step | None, path: KeyPath, text: str, reference: Reference
) -> Iterator[Problem]:
    """A slip is an error. Any other field is a warning, since the prompt may ask for more than the schema does."""
    shape = subject.shapes.named(reference.name, step if step and path[2] == "args" else None)
    at = path_start(text, reference)
    for part in parts_of(text, reference, shape):
        at, shape = part.end, part.shape
    found = (_BRACED_KEY if reference.braced else _KEY).match(text, at, reference.end)
    if not (found and shape.is_closed and shape.fields and shape.origins):
        return
    key, makers = found[1] or found[2], listed(sorted({maker for maker, _ in shape.origins}))
    said = (
        f"{step.id if step else 'The result'} refers to {text[reference.start : reference.end][:80]}, "
        f"and the schema of {makers} has no field {quote(key)}"
    )
    if meant := subject.meant(key, shape.fields):
        written, mended = subject.at(path), text[:at] + spelled_key(meant) + text[found.end() :]
        changed = map_text(written, lambda each: mended if each == text else each)
        fix = set_at(f'Change to "{meant}"', path, changed) if changed != written else None
        yield error("unknown-field", f'{said}. Did you mean "{meant}"? If not, add it to the schema.', step, path, fix)
    else:
        fields = listed(list(map(quote, shape.fields)))
        yield warning("unknown-field", f"{said}, only {fields}. Choose one, or add it to the schema.", step, path)
