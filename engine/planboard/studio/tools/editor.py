"""One tab's editing of tool files. Only a save changes what runs use; until then the text is a draft."""

import ast
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from functools import partial
from typing import NamedTuple

from ...plan.errors import InputError
from ...plan.signature import ToolSpec
from ...plan.values import Json, quote
from ...store.plans import NO_FILE
from ...store.tool_files import ToolChanged, ToolStore, revision
from ...store.versions import Draft, Reason, revision_of
from ...tools.function import Loaded
from ...tools.probe import ProbeResult, try_tool
from ...tools.threads import start_thread
from ...tools.toolbox import Toolbox
from . import renaming, secrecy, source, uses
from .rehearsal import rehearsal
from .source import CodeProblem

_NAME_RULE = "Use letters, digits and _, with a letter first and no spaces, as in look_up_order."


class Foreseen(NamedTuple):
    errors: list[CodeProblem]
    effects: list[str]
    """What would happen to other files and to plans."""
    renames: dict[str, str]
    """The new names of the file's tools."""


class ToolEditor:
    def __init__(self, toolbox: Toolbox, person: str | None) -> None:
        self.toolbox = toolbox
        self.store = ToolStore(toolbox.workspace, self.conceal, person)
        self.trial: tuple[str, Future[ProbeResult]] | None = None
        """The last try, with its file."""
        self.renamed: dict[str, str] = {}
        """The new name of each file that was renamed here, until the page has followed it."""
        self._person = person
        self._owner = revision_of(person) if person else ""
        self._drafts: dict[str, tuple[Draft, bool]] = {}
        """By file, with whether it was typed in this tab."""

    def conceal(self, text: str) -> str:
        return secrecy.conceal(text, self.toolbox.secrets)

    def reveal(self, name: str, text: str) -> str:
        return secrecy.reveal(text, self.store.read(name) or "", self.toolbox.secrets)

    def file_of(self, tool: str) -> str | None:
        """The file that gives the tool, or would if it could be loaded."""
        wanted = tool.strip().casefold()
        if file := self.toolbox.own_tools().files.get(wanted):
            return file
        for name in self.store.names():
            with suppress(InputError):
                if wanted in map(str.casefold, self.tool_names(name)):
                    return name
        return None

    def tool_names(self, name: str) -> list[str]:
        """Those of the saved file."""
        written = [] if name.startswith("_") else source.defined_names(self.store.read(name) or "")
        return [spec.name for spec in self._loaded_specs(name)] or written

    def create(self, tool: str, parameters: list[str] | None) -> str:
        """A new file for the tool, and its name."""
        if not source.is_name(tool) or tool.startswith("_"):
            raise InputError(f"{quote(tool)} cannot be a tool's name. {_NAME_RULE}")
        if found := self.toolbox.catalog().find(tool):
            raise InputError(f"There is a tool {quote(found.name)} already. Choose another name.")
        taken = {name.casefold() for name in self.store.names()}
        stems = (tool, f"{tool}_tool", *(f"{tool}_{number}" for number in range(2, len(taken) + 3)))
        name = next(
            f"{each}.py" for each in stems if f"{each}.py".casefold() not in taken and source.is_free_module(each)
        )
        self.store.save(name, source.template(tool, parameters), NO_FILE, "created")
        return name

    def find_draft(self, name: str) -> Draft | None:
        """The newest text that this person left unsaved, here or in another tab."""
        history, saved = self.store.history(name), self.store.read(name)
        with self.store.changing():
            for draft in (each for each in history.drafts() if each.owner == self._owner):
                if saved is not None and draft.text == self.conceal(saved):
                    history.drop(draft)
                    continue
                self._drafts[name] = draft, self._drafts.get(name) == (draft, True)
                return Draft(self.reveal(name, draft.text), draft.base)
        return None

    def keep(self, name: str, text: str | None, base: str = NO_FILE) -> None:
        """Makes this the tab's draft. The one before becomes a version if it was typed elsewhere."""
        history = self.store.history(name)
        last, is_own = self._drafts.get(name, (None, False))
        new = None if text is None else Draft(self.conceal(text.encode(errors="replace").decode()), base, self._owner)
        with self.store.changing():
            if new:
                is_shared = (new == last and not is_own) or (new != last and history.has(new))
                history.keep(new)
                self._drafts[name] = new, not is_shared
            else:
                self._drafts.pop(name, None)
            if last and last != new:
                if not is_own and history.has(last):
                    self.store.record(name, last.text, "set aside")
                history.drop(last)

    def problems(self, name: str, text: str) -> list[CodeProblem]:
        """Those of loading the file count only while the text is the saved one."""
        tree = source.parse(text)
        if isinstance(tree, CodeProblem):
            found = [tree]
        elif "sys.path" in text:  # only loading tells what it can import
            found = []
        else:
            found = source.missing_modules(tree, {each.stem for each in self.toolbox.workspace.tools.glob("*")})
        found += secrecy.key_problems(text, self.toolbox.secrets)
        if text == self.store.read(name):
            lines = {each.line for each in found if each.severity == "error"}
            found += [each for each in self._faults(self.toolbox.own_tools(), name) if each.line not in lines]
        return found

    def specs(self, name: str, text: str) -> list[ToolSpec]:
        """The tools to try. Loading tells more than reading, but only of the saved text."""
        loaded, tree, saved = self._loaded_specs(name), source.parse(text), self.store.read(name)
        if isinstance(tree, CodeProblem) or name.startswith("_") or (loaded and text == saved):
            return loaded
        written = source.signatures(tree)
        functions = {*source.defined_names(saved or ""), *(each.name for each in written)}
        return written + [each for each in loaded if each.name not in functions]

    def save(self, name: str, text: str, base: str, reason: Reason, anyway: bool) -> Foreseen | None:
        """Unless `anyway`, a text that would break something is not saved, and what it would do is given."""
        saved = self.store.read(name)
        if saved is None and name not in self.store.deleted():
            source.file_name(name)
        self.keep(name, text, base)
        if revision(saved) != base:
            raise ToolChanged(name)
        if not anyway and text != saved:
            errors, effects, renames = self._foresee({name: self.store.encode(name, text)}, name)
            left_out = [each for each in secrecy.key_problems(text, self.toolbox.secrets) if each.severity == "error"]
            tree = source.parse(text)  # a file of shared code is loaded only if another imports it
            errors = [tree] if isinstance(tree, CodeProblem) else errors + left_out
            if errors or effects:
                return Foreseen(errors, effects, {} if errors else renames)
        if text != saved:
            self.store.save(name, text, base, reason)
        self.keep(name, None)
        return None

    def save_renamed(self, name: str, text: str, base: str) -> list[str]:
        """Saves, and gives the plans the new names of the file's tools. A sentence for each plan that lacks them."""
        before, renames = self.toolbox.catalog(), self._foresee({name: self.store.encode(name, text)}, name).renames
        self.save(name, text, base, "edited", anyway=True)
        return renaming.follow(self.toolbox.workspace, self._person, renames, before) if renames else []

    def delete(self, name: str, base: str, anyway: bool) -> list[str]:
        """Unless `anyway`, it only gives what would break."""
        if not anyway:
            return self._importers(name) + self._foresee({name: None}, name).effects
        self.store.delete(name, base)
        return []

    def rename(self, name: str, to: str, anyway: bool) -> list[str]:
        """What would break. Then it is renamed only `anyway`."""
        if (text := self.store.read(name)) is None:
            raise ToolChanged(name)
        if not anyway and to not in self.store.names():
            changes = {name: None, to: self.store.encode(name, text)}
            if effects := self._importers(name) + self._foresee(changes, to, {name: to}).effects:
                return effects
        self.store.rename(name, to)
        self.renamed[name] = to
        if name in self._drafts:
            self._drafts[to] = self._drafts.pop(name)
        return []

    def begin_trial(self, name: str, text: str, tool: str, typed: dict[str, Json]) -> None:
        changes = None if text == self.store.read(name) else {name: self.store.encode(name, text)}
        self.trial = name, start_thread(partial(self._try, name, changes, tool, typed))

    def _try(self, name: str, changes: dict[str, bytes] | None, tool: str, typed: dict[str, Json]) -> ProbeResult:
        with rehearsal(self.toolbox.workspace, changes) if changes else nullcontext(self.toolbox) as toolkit:
            loaded = toolkit.own_tools()
            if loaded.files.get(tool.casefold()) == name:
                return try_tool(toolkit, toolkit.catalog().require(tool), typed)
            faults = (fault for fault in loaded.faults if f"tools/{name} " in fault)
            return ProbeResult(0, error=toolkit.redact(next(faults, f"tools/{name} has no tool {quote(tool)}.")))

    def _foresee(
        self, changes: Mapping[str, bytes | None], name: str, renamed: dict[str, str] | None = None
    ) -> Foreseen:
        with rehearsal(self.toolbox.workspace, changes) as toolkit:
            after = toolkit.own_tools()
        known = self.toolbox.own_tools().faults
        others = [each for each in after.faults if each not in known and not _is_about(each, name)]
        effects = [*others, *uses.breaks(self.toolbox, after, renamed or {})]
        renames = renaming.renamed_tools(self.toolbox.own_tools(), after, name)
        return Foreseen(self._faults(after, name), self.toolbox.redact(effects), renames)

    def _faults(self, loaded: Loaded, name: str) -> list[CodeProblem]:
        own = (self.toolbox.redact(each) for each in loaded.faults if _is_about(each, name))
        return list(dict.fromkeys(source.placed(each.split(" cannot be loaded: ", 1)[-1], name) for each in own))

    def _importers(self, name: str) -> list[str]:
        """An import inside a function fails only when that is called, so loading does not show it."""
        found = []
        for other in self.store.names():
            with suppress(InputError):
                if other != name and isinstance(tree := source.parse(self.store.read(other) or ""), ast.Module):
                    lines = (line for module, line in source.imports(tree) if f"{module}.py" == name)
                    found += [f"tools/{other} imports this file, in line {line}." for line in lines]
        return found

    def _loaded_specs(self, name: str) -> list[ToolSpec]:
        loaded = self.toolbox.own_tools()
        return [tool.spec for tool in loaded.tools if loaded.files[tool.spec.name.casefold()] == name]


def _is_about(fault: str, name: str) -> bool:
    """Whether the file is the one that fails, or holds the line at which another does."""
    return (
        fault.startswith(f"tools/{name} ")
        or f" in tools/{name} is not used" in fault
        or source.placed(fault, name).line is not None
    )
