"""Changing a workspace's settings and keys. Comments and layout in both files are kept."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit
from dotenv import set_key, unset_key

from ..plan.errors import InputError
from .files import write_atomically
from .locks import WorkspaceLock
from .presets import PRESETS
from .settings import Settings, checked_tables, load_settings, parse_tables
from .tables.common import AUTOMATIC_VARIABLES, read_text
from .workspace import Workspace


def is_other_server(url: str, other: str) -> bool:
    """A saved key goes to another server only if a person says so."""
    return _origin(url) != _origin(other)


def key_for(settings: Settings, name: str, url: str, typed: str, own: str | None = None) -> str | None:
    """The key that a form's model would use once saved. `own` is its variable, if that may go to this address."""
    return typed.strip() or settings.variable(own or _variable_for(name, url, "", settings))


def save_model(
    workspace: Workspace, name: str, values: dict[str, Any], key: str = "", *, new: bool = False, move_key: bool = False
) -> None:
    """`values` are the model's settings, where None removes one.

    With no `key`, it takes the one saved for its server, or with `move_key` the one that it had.
    """
    name = _name(name)
    with _editing(workspace) as (document, settings, keys):
        if new and name.casefold() in map(str.casefold, settings.models):
            raise InputError(f'There is already a model named "{name}".')
        _write_automatic_model(document, settings)
        table = _table(document, "models", name)
        _update(table, values)
        checked = checked_tables({"models": {name: table.unwrap()}}, in_file=False).models[name]
        if key.strip() or not move_key:
            _update(table, {"api_key_env": _variable_for(name, checked.base_url, key.strip(), settings)})
        if key.strip():
            keys[table["api_key_env"]] = key


def remove_model(workspace: Workspace, name: str) -> None:
    with _editing(workspace) as (document, _, _):
        document.get("models", {}).pop(name, None)
        if document.get("default_model") == name:
            del document["default_model"]


def set_default_model(workspace: Workspace, name: str) -> None:
    with _editing(workspace) as (document, _, _):
        document["default_model"] = name


def save_embedding(
    workspace: Workspace,
    model: str,
    base_url: str,
    key: str = "",
    *,
    move_key: bool = False,
    price: float | None = None,
) -> None:
    """With no `key`, it keeps its own on the same server or with `move_key`, and else takes that of the server."""
    with _editing(workspace) as (document, settings, keys):
        old, table = settings.tables.embedding, _table(document, "embedding")
        _update(table, {"model": model, "base_url": base_url, "input_price": price})
        if old and is_other_server(old.base_url, base_url) and (key.strip() or not move_key):
            table.pop("api_key_env", None)
        if key.strip():
            table["api_key_env"] = _own_variable(table, "embedding", settings)
            keys[table["api_key_env"]] = key
        elif "api_key_env" not in table:
            _update(table, {"api_key_env": _variable_for("embedding", base_url, "", settings)})


def remove_embedding(workspace: Workspace) -> None:
    with _editing(workspace) as (document, _, _):
        document.pop("embedding", None)


def save_search(workspace: Workspace, base_url: str, key: str = "") -> None:
    with _editing(workspace) as (document, settings, keys):
        search = settings.tables.search
        if _origin(base_url) != _origin(search.base_url) and settings.variable(search.api_key_env) and not key.strip():
            raise InputError("Enter the key for the new address: a saved key goes only to its own endpoint.")
        if base_url.strip() != search.base_url:
            _update(_table(document, "search"), {"base_url": base_url})
        if key.strip():
            keys[search.api_key_env] = key


def save_wikipedia_contact(workspace: Workspace, contact: str) -> None:
    with _editing(workspace) as (document, _, _):
        _update(_table(document, "wikipedia"), {"contact": contact.strip() or None})


def save_budget(workspace: Workspace, tokens: int | None, cost: float | None) -> None:
    with _editing(workspace) as (document, _, _):
        _update(_table(document, "budget"), {"tokens": tokens, "cost": cost})


def save_graphs(workspace: Workspace, entries: dict[str, str | None]) -> None:
    """None takes a graph off the list."""
    with _editing(workspace) as (document, _, _):
        _update(_table(document, "graphs"), entries)
        if not document["graphs"]:
            del document["graphs"]


def allow_hosts(workspace: Workspace, hosts: str) -> None:
    """`hosts` are parted by lines, spaces or commas."""
    with _editing(workspace) as (document, _, _):
        _update(_table(document, "http"), {"allow": re.findall(r"[^\s,，]+", hosts)})


def save_host_key(workspace: Workspace, host: str, header: str, key: str) -> None:
    with _editing(workspace) as (document, settings, keys):
        (host,) = checked_tables({"http": {"allow": [host]}}, in_file=False).http.allow
        table = _table(document, "http", "keys", host)
        _update(table, {"api_key_env": _own_variable(table, host, settings), "header": header})
        keys[table["api_key_env"]] = key


def remove_host_key(workspace: Workspace, host: str) -> None:
    with _editing(workspace) as (document, _, _):
        tied = document.get("http", {}).get("keys", {})
        for entry in [entry for entry in tied if entry.strip().rstrip("/").lower() == host]:
            del tied[entry]


def add_mcp_server(workspace: Workspace, name: str, command_or_url: str, key: str = "") -> None:
    save_mcp_server(workspace, _name(name), command_or_url, key, new=True)


def save_mcp_server(
    workspace: Workspace, name: str, command_or_url: str, key: str = "", *, new: bool = False, move_key: bool = False
) -> None:
    """Its other settings stay. So does its token, on the same server or with `move_key`."""
    given = command_or_url.strip()
    with _editing(workspace) as (document, settings, keys):
        old = settings.tables.mcp.get(name)
        if new and old:
            raise InputError(f'There is already a server named "{name}".')
        table = _table(document, "mcp", name)
        values: dict[str, Any] = {"url": None, "command": None, "api_key_env": None}
        if re.match("https?://", given):
            values["url"] = given
            if key.strip():
                values["api_key_env"] = _own_variable(table, name, settings)
                keys[values["api_key_env"]] = key
            elif old and old.url and (move_key or not is_other_server(old.url, given)):
                values["api_key_env"] = old.api_key_env
        elif key.strip():
            raise InputError("A token goes with a URL. For a command, list its variables under env in planboard.toml.")
        else:
            values["command"] = old.command if old and given == shlex.join(old.command) else _command(given)
        _update(table, values)


def _command(typed: str) -> list[str]:
    try:
        return shlex.split(typed, posix=os.name != "nt")
    except ValueError as error:
        raise InputError("The command has a quotation mark that is not closed.") from error


def remove_mcp_server(workspace: Workspace, name: str) -> None:
    with _editing(workspace) as (document, _, _):
        document.get("mcp", {}).pop(name, None)


def save_key(workspace: Workspace, variable: str, key: str) -> None:
    with _editing(workspace) as (_, _, keys):
        keys[variable] = key


def remove_key(workspace: Workspace, variable: str) -> None:
    with _editing(workspace) as (_, _, keys):
        keys[variable] = None


@contextmanager
def _editing(workspace: Workspace) -> Iterator[tuple[Any, Settings, dict[str, str | None]]]:
    """The file's document, the settings as they were, and keys to set. Nothing is written unless all is valid."""
    with WorkspaceLock(workspace, "settings").held("The settings cannot be saved"):
        settings, before = load_settings(workspace.root), read_text(workspace.settings_file)
        document = tomlkit.parse(before)
        keys: dict[str, str | None] = {}
        yield document, settings, keys
        checked_tables(document.unwrap(), in_file=False)
        parse_tables(after := document.as_string())
        for variable, key in keys.items():
            _write_key(workspace, variable, key)
        if after != before:
            _replace(workspace.settings_file, after)


def _write_key(workspace: Workspace, variable: str, key: str | None) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w*", variable, re.ASCII):
        raise InputError("A variable's name has only letters, digits and _, such as CRM_TOKEN.")
    if key is not None and not re.fullmatch(r"[ -~]+", key := key.strip()):
        raise InputError("The key is empty, or holds a character that no key has. Copy it again.")
    ignore = workspace.root / ".gitignore"
    if not {".env", "/.env"} & set((ignored := read_text(ignore)).split()):
        _replace(ignore, f"{ignored.rstrip()}\n.env\n".lstrip())
    file = workspace.env_file.resolve()
    file.touch(mode=0o600)
    file.chmod(0o600)
    _replace(file, read_text(file))  # drops a byte order mark, which would hide the first name
    if key is None:
        unset_key(file, variable)
    else:
        set_key(file, variable, key)


def _replace(file: Path, text: str) -> None:
    write_atomically(file, text.replace("\n", os.linesep).encode())


def _variable_for(name: str, url: str, key: str, settings: Settings) -> str | None:
    """The variable for an endpoint's key, which is never one that holds the key of another endpoint."""
    models = sorted(settings.models.items(), key=lambda item: item[0] != name)
    here = [each.api_key_env for _, each in models if _origin(each.base_url) == _origin(url)]
    own = settings.models.get(name)
    for shared in filter(None, here):
        # A new key replaces the model's own, and never one that anything else uses.
        if (
            not key
            or (own and own.api_key_env == shared and _uses(shared, settings) == 1)
            or settings.variable(shared) in (None, key)
        ):
            return shared
    elsewhere = {each.api_key_env for _, each in models}
    if settings.variable("OPENAI_BASE_URL") or settings.variable("OPENAI_API_BASE"):
        elsewhere.add("OPENAI_API_KEY")
    usual = next((each.api_key_env for each in PRESETS if _origin(each.base_url) == _origin(url)), None)
    if usual and usual not in elsewhere:
        return usual
    return _free_variable(f"{name}_MODEL", settings) if key or usual else None


def _own_variable(table: Any, name: str, settings: Settings) -> str:
    """Where a new key for the table can go without replacing that of another."""
    variable = table.get("api_key_env")
    return str(variable) if variable and _uses(variable, settings) == 1 else _free_variable(name, settings)


def _uses(variable: str, settings: Settings) -> int:
    tables = settings.tables
    holders = [*settings.models.values(), *tables.mcp.values(), *tables.http.keys.values(), tables.search]
    named = [each.model_dump()["api_key_env"] for each in [*holders, tables.embedding] if each]
    return [*named, *(name for server in tables.mcp.values() for name in server.env)].count(variable)


def _free_variable(name: str, settings: Settings) -> str:
    stem = re.sub(r"^(?![A-Z])", "K", "_".join(re.findall("[A-Z0-9]+", name.upper())))
    taken = {*settings.key_names, *settings.saved, *os.environ, *AUTOMATIC_VARIABLES}
    taken.update(preset.api_key_env or "" for preset in PRESETS)
    return next(each for n in count(1) if (each := f"{stem}_API_KEY" + f"_{n}" * (n > 1)) not in taken)


def _write_automatic_model(document: Any, settings: Settings) -> None:
    """It applies only while the file names no model, and must not vanish when a second is added."""
    if not settings.tables.models:
        for name, model in settings.models.items():
            _update(_table(document, "models", name), model.model_dump(exclude_unset=True))


def _table(document: Any, *path: str) -> Any:
    for depth, key in enumerate(path, 1):
        if key not in document:
            inline = isinstance(document, tomlkit.items.InlineTable)
            document[key] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(path) or None)
        document = document[key]
    return document


def _update(table: Any, values: dict[str, Any]) -> None:
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = value.strip() if isinstance(value, str) else value


def _name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,59}", name.strip()):
        raise InputError("A name has letters, digits, - and _, and no spaces, such as fast.")
    return name.strip()


def _origin(url: str) -> tuple[str, str]:
    scheme, _, rest = url.strip().lower().partition("://")
    return scheme, rest.partition("/")[0]
