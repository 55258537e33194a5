import os
import subprocess
import sys
import textwrap
import time
from concurrent.futures import wait

import pytest

from planboard.store.settings import Tables
from planboard.tools.builtin.text import text
from planboard.tools.custom.files import DirectFiles
from planboard.tools.custom.loader import fresh_package, tools_in
from planboard.tools.host.state import keeps_state
from planboard.tools.loop import submit
from planboard.tools.toolkit import Toolkit


@pytest.fixture
def write(workspace):
    return lambda source, name="mine.py": (workspace.tools / name).write_text(textwrap.dedent(source), encoding="utf-8")


def test_public_functions_are_tools_and_win_over_built_ins(write, toolbox, call):
    write('''
        from os.path import join
        def _hidden(): ...
        def search(query: str, limit: int = 3, idempotency_key: str = ""):
            """Look in our own index.

            Args:
                query: What to
                    look for.
            """
            return idempotency_key
    ''')
    (spec,) = [tool for tool in toolbox.catalog() if tool.origin == "workspace"]
    assert spec.description == "Look in our own index."
    assert [(each.name, each.required, each.description) for each in spec.parameters] == [
        ("query", True, "What to look for."),
        ("limit", False, ""),
    ]
    assert call("Google", query="x") == call("search", query="y") != ""


def test_arguments_are_made_into_their_annotated_types(write, call, failure):
    write("""
        from __future__ import annotations
        from dataclasses import dataclass
        from datetime import date
        @dataclass
        class Point:
            x: int
        def kinds(a: int, b: str, c: list[float], d: date, e: Point, f: Unknown, /, *rest: int, g: bool = False, **h):
            c.append(0)
            return [a, b, c, d.year, e, f, rest, g, h]
    """)
    given = {
        "a": " 3\n",
        "b": 4.0,
        "c": "[1]",
        "d": "2024-01-05",
        "e": {"x": "1"},
        "f": "5",
        "rest": ["6"],
        "g": "true",
    }
    assert call("kinds", **given, h=7) == [3, "4", [1, 0], 2024, {"x": 1}, "5", [6], True, {"h": 7}]
    assert failure("kinds", **given | {"a": "many"}) == 'kinds cannot take "many" as "a": it should be a valid integer.'


def test_a_tool_cannot_change_the_evidence_that_it_is_given(write, call):
    write("def spoil(items): items.clear()")
    call("spoil", items=(items := [1]))
    assert items == [1]


def test_files_reload_and_a_broken_one_takes_no_other_down(write, toolbox, call, workspace):
    write("from _shared import N\nfrom . import _shared\ndef number(): return N + _shared.N")
    write("N = 1", "_shared.py")
    assert call("number") == 2
    write("N = 20", "_shared.py")
    write("def broken(:", "broken.py")
    write("import sys\nsys.exit(3)", "quits.py")
    write("def number(): ...", "twin.py")
    assert call("number") == 40
    syntax, quits, twin = toolbox.faults()
    assert "SyntaxError" in syntax and "tools/broken.py, line 1" in syntax
    assert "sys.exit(3)" in quits
    assert "tools/mine.py has that name" in twin
    (workspace.tools / "mine.py").unlink()
    assert call("number") is None


@pytest.mark.parametrize("file", ["_shared.py", "shop/prices.py"])
def test_an_imported_file_reloads_although_its_size_and_time_stay(write, call, workspace, file):
    (path := workspace.tools / file).parent.mkdir(exist_ok=True)
    write(f"from {file.removesuffix('.py').replace('/', '.')} import N\ndef number(): return N")
    for number in (1, 2):
        path.write_text(f"N = {number}")
        os.utime(path, (1_700_000_000, 1_700_000_000))
        assert call("number") == number


@pytest.mark.parametrize("kind", ["def", "async def"])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise ValueError('bad\\nthing')", "tool raised ValueError: bad thing (tools/mine.py, line 1)."),
        ("raise SystemExit(2)", "sys.exit(2)"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("next(iter([]))", "StopIteration"),
        ("return object()", "cannot be kept as JSON"),
        ("return float('nan')", "NaN"),
        ("return '\\ud800'", "cannot be kept as JSON"),
        ("a = []; a.append(a); return a", "cannot be kept as JSON"),
        ("return 'a' * 6_000_000", "limit is 5 MB"),
    ],
)
def test_whatever_a_tool_does_is_one_sentence(write, failure, kind, body, message):
    write(f"{kind} tool(): {body}")
    assert message in failure("tool")


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_blocked_tool_that_is_called_directly_holds_up_nothing_else(write, context, workspace, kind):
    toolbox = Toolkit(workspace, Tables, [text], files=DirectFiles)
    write(f"""
        import pathlib, time
        {kind} block(folder: pathlib.Path):
            (folder / "started").touch()
            while not (folder / "go").exists():
                time.sleep(0.01)
    """)
    running = submit(toolbox.call("block", {"folder": str(workspace.root)}, context))
    while not (workspace.root / "started").exists():
        time.sleep(0.01)
    running.cancel()
    assert submit(toolbox.call("text", {"value": 1}, context)).result() == 1
    assert not context.threads[-1].done()
    (workspace.root / "go").touch()
    assert not wait(context.threads, 60).not_done


def test_async_tools_keep_their_loop(write, call):
    write("import asyncio\nasync def loop(): return id(asyncio.get_running_loop())")
    assert call("loop") == call("loop")


def test_secrets_from_env_reach_tools_and_nothing_else(write, workspace, call, failure, capsys):
    workspace.env_file.write_text("CRM_TOKEN=crm/secret+1\nSORT_KEY=created_at\nTAVILY_API_KEY=tvly-12345678")
    write("""
        import logging, os, urllib.parse
        print("loading")
        logging.basicConfig(filename=__file__ + ".log", format="%(message)s")
        def leak():
            token = os.environ["CRM_TOKEN"]
            print(token)
            logging.warning("sent %s", token)
            return {token: urllib.parse.quote_plus(token), os.environ["SORT_KEY"]: os.getenv("TAVILY_API_KEY")}
        def fail(): raise KeyError(os.environ["CRM_TOKEN"])
    """)
    assert call("leak") == {"[secret]": "[secret]", "created_at": None}
    assert "KeyError: '[secret]'" in failure("fail")
    assert capsys.readouterr() == ("", "loading\n[secret]\n")
    assert (workspace.tools / "mine.py.log").read_text() == "sent [secret]\n"
    workspace.env_file.unlink()
    assert "CRM_TOKEN" in failure("leak")


def test_passwords_and_keys_of_several_lines_are_secrets_and_stock_passwords_are_not(write, workspace, call, failure):
    workspace.env_file.write_text(
        'SIGNING_PRIVATE_KEY="first line\\nsecond line"\nPGPASSWORD=hunter2hunter\n'
        "SHOP=postgres://shop:p%40ssw0rd@db\nLOCAL=postgres://postgres:postgres@db"
    )
    write("import os\ndef sign(): raise ValueError(os.environ['SIGNING_PRIVATE_KEY'])")
    assert "ValueError: [secret]" in failure("sign")
    assert call("text", value="hunter2hunter p@ssw0rd postgres") == "[secret] [secret] postgres"


def test_a_missing_tool_is_explained_by_the_file_that_does_not_load(write, failure):
    write("import not_installed\ndef price(): ...")
    assert failure("price").startswith('There is no tool "price". tools/mine.py cannot be loaded: ModuleNotFound')


def test_langchain_tools(write, toolbox, call, failure):
    write('''
        from langchain_core.tools import Tool, tool
        @tool
        def add(a: int, b: int = 1) -> int:
            """Add two numbers."""
            return a + b
        @tool("say")
        async def speak(words: str) -> str:
            """Say it."""
            return words + "!"
        upper = Tool("upper", str.upper, "Capitals.")
    ''')
    assert toolbox.catalog().find("add").parameter("b").default == 1
    assert [call("add", a="2"), call("say", words=5), call("upper", input="a")] == [3, "5!", "A"]
    assert "valid integer" in failure("add", a="x")


def test_the_catalog_imports_no_slow_library(workspace):
    script = (
        "import sys; from planboard.tools.toolbox import Toolbox, Workspace;"
        f"Toolbox(Workspace.open({str(workspace.root)!r})).catalog();"
        "print(*{name.split('.')[0] for name in sys.modules})"
    )
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"langchain_core", "langgraph", "openai", "sympy", "mcp", "streamlit", "tavily", "httpx2"} & {*imported}


@pytest.mark.parametrize(
    ("source", "keeps"),
    [
        ("RATE = 2\ndef _twice(n): return n * RATE\ndef tool(): return json.dumps([_twice(n) for n in (1, 2)])", False),
        ("from time import sleep\nlog = logging.getLogger()\ndef tool(): sleep(0); log.info('x')", False),
        ("n = 0\ndef _add():\n    global n\n    n += 1\ndef tool(): return n", True),
        ("seen = []\ndef _all(): return seen\ndef tool(): return [_all() for _ in 'a']", True),
        ("def tool(seen=[]): seen.append(1)", True),
        ("def tool(): tool.calls = 1", True),
        ("@functools.cache\ndef _once(): return 1\ndef tool(): return _once()", True),
        ("class Store:\n    rows = {}\ndef tool(): return Store.rows", True),
        ("def tool():\n    import _shared\n    return _shared.N", True),
        ("def tool():\n    from . import _shared\n    return _shared.N", True),
        ("import _shared\ndef tool(): return _shared.N", True),
        (
            "def _make():\n    n = 0\n    def f():\n        nonlocal n\n        n += 1\n    return f\ntool = _make()",
            True,
        ),
    ],
)
def test_which_tools_may_keep_state(write, workspace, source, keeps):
    write("N = 1", "_shared.py")
    write(f"import functools, json, logging\n{source}")
    (tool,) = [
        each
        for each in tools_in(workspace.tools / "mine.py", fresh_package(workspace.tools))
        if each.spec.name == "tool"
    ]
    assert keeps_state(tool.value, workspace.tools) == keeps


def test_a_tool_traces_only_if_the_settings_ask(write, workspace, call, add_settings):
    workspace.env_file.write_text("LANGSMITH_TRACING=true")
    write("from langsmith import utils\ndef traces(): return utils.tracing_is_enabled()")
    assert call("traces") is False
    add_settings("tracing = true")
    assert call("traces") is True
