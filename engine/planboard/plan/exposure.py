"""What a plan reads of the workspace and where it sends, worked out without running it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from typing_extensions import TypedDict

from .conditions import tests_of
from .documents import file_references, is_address, is_path, written_sources
from .groups import every_step
from .model import Plan, Step
from .offered import listed, offers_tools, plan_named
from .signature import Catalog
from .values import Json, as_text, quote

# A "#" before the host's end may be a reference, which can make it any host.
_AUTHORITY = re.compile(r"\s*https?://(?:[^/?#]*@)?([^/?#@\s]+)(?:[/?]|\s*\Z)", re.IGNORECASE)


@dataclass(frozen=True)
class Contact:
    """Its `words` also identify it, so they hold nothing that a harmless edit changes, such as a step's id.

    What a person has allowed is stored by these words, so those records must be migrated if one is reworded.
    """

    way: Literal["reads", "sends"]
    words: str
    is_open: bool = False
    """Whether the plan chooses who receives. A model or the search is a service that the workspace has chosen."""


_DOCS = Contact("reads", "the documents in docs/")
_EMBEDDING = Contact("sends", "your embedding model, which gets each query and the documents that are searched")


class ContactView(TypedDict):
    what: str
    steps: list[str]


class ExposureView(TypedDict):
    reads: list[ContactView]
    sends: list[ContactView]


@dataclass
class Exposure:
    contacts: dict[Contact, list[str]] = field(default_factory=dict)
    """With the steps behind each. A step of an inner plan is `outer/inner`."""
    inner: dict[str, Plan | None] = field(default_factory=dict)
    """The plans that it runs, by the name that it gives. None for one that is missing."""

    @property
    def is_open(self) -> bool:
        return any(contact.is_open for contact in self.contacts)

    @property
    def words(self) -> set[str]:
        return {contact.words for contact in self.contacts}

    def listed(self) -> ExposureView:
        """As JSON, with the receivers that the plan chooses first."""
        ordered = sorted(self.contacts.items(), key=lambda each: not each[0].is_open)
        reads, sends = (
            [ContactView(what=contact.words, steps=steps) for contact, steps in ordered if contact.way == way]
            for way in ("reads", "sends")
        )
        return ExposureView(reads=reads, sends=sends)


def exposure_of(plan: Plan, catalog: Catalog, open_plan: Callable[[str], Plan | None]) -> Exposure:
    """Every step counts, whichever way a run would go."""
    found, unread = Exposure(), [("", plan)]
    for prefix, each in unread:  # it grows by each inner plan, once
        for name in (name for name, asked in each.form.items() if asked.takes_files and each.inputs.get(name)):
            found.contacts.setdefault(_DOCS, []).append(prefix + name)  # its default is a path there
        files_at = file_references(each)
        for name, step in every_step(each, prefix):
            for contact in _of_step(step, catalog, files_at(step)):
                if isinstance(contact, Contact):
                    if name not in (steps := found.contacts.setdefault(contact, [])):
                        steps.append(name)
                elif contact not in found.inner:
                    inner = found.inner[contact] = open_plan(contact)
                    unread += [(f"{name}/", inner)] if inner else []
    return found


def _of_step(step: Step, catalog: Catalog, files: frozenset[str]) -> Iterator[Contact | str]:
    """A text is the name of an inner plan. `files` are the names that hold nothing but files."""
    yield from _of_call(step.tool, step.args, catalog, files)
    for _, key, operand in tests_of(step, catalog.__contains__):
        if key == "judge":
            yield _model(None)
        elif key == "tool" and "#" in as_text(operand):
            yield from _anything("tool")
        elif key == "tool":  # its argument is the tested value
            yield from _of_call(as_text(operand), f"#{step.id}", catalog)


def _of_call(tool: str, args: Json, catalog: Catalog, files: frozenset[str] = frozenset()) -> Iterator[Contact | str]:
    if (spec := catalog.find(tool)) is None:
        return
    named = spec.name_arguments(args)
    for name in listed(named.get("tools")) if offers_tools(spec) else ():
        yield from _of_offered(name, catalog)
    if spec.origin == "workspace":
        yield Contact("reads", f"the output of your tool {spec.name}")
    elif spec.origin == "mcp":
        yield Contact("reads", f"the output of the MCP tool {spec.name}")
        yield Contact("sends", f"the MCP tool {spec.name}", is_open=True)
    elif spec.name == "retrieve":
        yield from [_DOCS] * (named.get("files") is None or any(written_sources(named["files"], files)))
        yield from [_EMBEDDING] * catalog.embeds
    elif spec.name == "read":
        for source in written_sources(named.get("source"), files):
            yield from [] if is_address(source) else [_DOCS]
            yield from [] if is_path(source) else [Contact("sends", _host(source), is_open=True)]
    elif spec.name == "wikipedia":
        yield Contact("sends", "Wikipedia")
    elif spec.reaches == "search":
        yield Contact("sends", "your search service")
    elif spec.reaches == "model":
        yield _model(named.get("model"))
        yield from [_DOCS] * any(written_sources(named.get("images"), files))
    elif spec.reaches == "network" and named.get("url"):
        yield Contact("sends", _host(as_text(named["url"])), is_open=True)
    elif spec.reaches == "plan" and (file := as_text(named.get("file") or "")):
        yield from _anything("plan") if "#" in file else [file]


def _of_offered(name: str, catalog: Catalog) -> Iterator[Contact | str]:
    """A model chooses the arguments, so each counts as a reference that could be anything."""
    if file := plan_named(name):
        yield file
    elif spec := catalog.find(name):
        yield from _of_call(name, {each.name: "#chosen" for each in spec.parameters}, catalog)


def _anything(kind: str) -> list[Contact]:
    chosen = f"a {kind} that is chosen as the plan runs"
    return [Contact("reads", f"whatever is read by {chosen}"), Contact("sends", f"any host, by {chosen}", is_open=True)]


def _model(name: Json) -> Contact:
    if not name:
        return Contact("sends", "your default model")
    return Contact("sends", "one of your models" if "#" in as_text(name) else f"your model {quote(name)}")


def _host(url: str) -> str:
    """A name in another script is shown as it is looked up, so that it cannot pass for one that it resembles."""
    if match := _AUTHORITY.match(url):
        with suppress(UnicodeError):
            return match[1].lower().encode("idna").decode()
    return "any host, as the address is known only when the plan runs"
