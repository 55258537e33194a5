"""Tool files are edited through the Studio's mail, as the browser does it."""

import codecs

import pytest

from planboard.studio.exchange import Mailbox
from planboard.studio.state import Studio
from planboard.studio.tools.intentions import INTENTIONS

SHOUT = "def shout(text: str, times: int = 1):\n    return text.upper() * times\n"
PLAN = """\
steps:
  - {id: call, tool: Shout, args: {text: hi, times: 2}}
  - {id: checked, tool: text, args: hi, accept: shout}
  - {id: routed, tool: text, args: hi, route: [{when: {not: {tool: shout}}, to: END}]}
  - {id: box, steps: [{id: inner, tool: shout, args: hi}]}
  - {id: helper, tool: agent, args: {task: Be loud, tools: [calculator, shout]}}
  - {id: mention, tool: text, args: shout}
"""
KEY = "crm-9f8e7d6c5b4a39281706"


class Refused(Exception):
    pass


class Tab:
    def __init__(self, workspace, *person):
        self.studio = Studio(workspace, *person)
        self.mailbox, self.seq = Mailbox(self.studio), 0

    def do(self, intention, /, **fields):
        self.seq += 1
        fixed = {"client": "tab", "tick": 1, "selected": [], "is_poll": False, "have": {}, "run": None}
        asked = [{"seq": self.seq, "do": intention, "with": fields}]
        update = self.mailbox.answer({"studio": self.studio.token, "intentions": asked, **fixed})
        self.parts, [reply] = update["parts"], update["replies"]
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["value"]

    def open(self, name="loud.py"):
        self.name = name
        opened = self.do("open_tool", name=name)
        self.base = opened["base"]
        return opened["text"]

    def type(self, text):
        return self.do("type_tool", name=self.name, text=text, base=self.base)

    def save(self, text, **fields):
        objections = self.do("save_tool", name=self.name, text=text, base=self.base, **fields)
        self.base = self.type(text)["revision"]
        return objections

    def attempt(self, text, tool, **typed):
        self.do("try_tool", name=self.name, text=text, tool=tool, typed=typed)
        while (trial := self.do("tool_trial")) is None:
            pass
        return trial

    def versions(self):
        listed = self.do("tool_versions", name=self.name, most=50)
        return [self.do("tool_version", name=self.name, number=each["number"]) for each in listed]


@pytest.fixture
def file(workspace):
    (path := workspace.tools / "loud.py").write_text(SHOUT)
    return path


@pytest.fixture
def tab(workspace, file):
    (tab := Tab(workspace)).open()
    return tab


def test_a_tool_made_for_an_unknown_name_fits_its_step_and_is_taken_up_at_once(workspace, tab):
    (workspace.plans / "p.yaml").write_text("steps:\n  - {id: a, tool: email, args: {to: bo, body: hi}}\n")
    tab.studio.open_plan("p")
    assert tab.do("tool_file", tool="email") is None
    assert [each["code"] for each in tab.parts["problems"]] == ["unknown-tool"]

    assert tab.do("new_tool", name="email", step="a") == "email_tool.py"
    assert tab.parts["problems"] == []
    text = tab.open("email_tool.py")
    assert "not written yet" in tab.attempt(text, "email", to="bo", body="hi")["error"]["message"]

    assert tab.save("def email(to, body):\n    'Mail it.'\n    return to + body\n")["revision"] == tab.base
    assert [each["description"] for each in tab.parts["tools"] if each["name"] == "email"] == ["Mail it."]
    tab.do("run", inputs={}, pace=0)
    assert tab.studio.runner.wait(tab.studio.run.id).result == "bohi"


def test_typing_is_checked_at_its_line_and_never_run(workspace, tab):
    mark = workspace.root / "ran"
    view = tab.type(f"open({str(mark)!r}, 'w')\nimport no_such_module\nimport loud\ndef f(n: int, on=True): ...\n")
    assert [(each["line"], "no_such_module" in each["message"]) for each in view["problems"]] == [(2, True)]
    assert [(each["name"], each["required"]) for each in view["tools"][0]["parameters"]] == [("n", True), ("on", False)]
    assert [each["line"] for each in tab.type(SHOUT + "\nreturn 1\n")["problems"]] == [4]
    assert "null" in tab.type("x = 1\0")["problems"][0]["message"]
    assert not mark.exists()


def test_unsaved_code_is_tried_beside_its_files_and_fails_at_its_line(workspace, tab, file):
    (workspace.tools / "rate.txt").write_text("6")
    text = "def share(n: int):\n    rate = open(__file__.replace('loud.py', 'rate.txt'))\n    return int(*rate) / n\n"
    assert tab.attempt(text, "share", n="4")["output"] == 1.5
    error = tab.attempt(text, "share", n="0")["error"]
    assert (error["line"], "ZeroDivisionError" in error["message"]) == (3, True)
    assert file.read_text() == SHOUT
    assert not list(workspace.root.glob(".tools-*"))


def test_every_kind_of_use_is_listed_and_named_before_a_change_breaks_it(workspace, tab, file):
    (workspace.plans / "p.yaml").write_text(PLAN)
    steps = ["call", "checked", "routed", "box/inner", "helper"]
    assert [each["step"] for each in tab.do("tool_uses", name="loud.py")] == steps
    assert len(tab.do("delete_tool", name="loud.py", base=tab.base)) == len(steps)
    assert len(tab.save(SHOUT.replace("shout", "yell"))["breaks"]) == len(steps)
    [misfit] = tab.save(SHOUT.replace("times", "count"))["breaks"]
    assert misfit.startswith('In p, #call would no longer fit: shout has no parameter "times".')
    [taken] = tab.save(SHOUT + "def calculator(expression): ...\n")["breaks"]
    assert "#helper offers calculator, which would now be the function in tools/loud.py" in taken
    assert file.read_text() == SHOUT


def test_a_text_that_cannot_load_is_saved_only_when_asked_twice(workspace, tab, file):
    (workspace.plans / "p.yaml").write_text(PLAN)
    broken = "import json\nfrom json import nothing\n" + SHOUT
    objections = tab.save(broken)
    assert ([each["line"] for each in objections["errors"]], len(objections["breaks"])) == ([2], 5)
    assert file.read_text() == SHOUT

    tab.save(broken, anyway=True)
    assert [each["line"] for each in tab.type(broken)["problems"]] == [2]
    assert tab.do("tool_file", tool="shout") == "loud.py"
    assert len(tab.do("tool_uses", name="loud.py")) == 5
    tab.save(tab.versions()[1], reason="restored")
    assert file.read_text() == SHOUT


def test_a_rename_warns_of_imports_and_versions_outlast_it_and_a_deletion(workspace, tab, file):
    (workspace.tools / "other.py").write_text(
        "def twice(text):\n    from loud import shout\n    return shout(text, 2)\n"
    )
    tab.type(SHOUT)
    warned = tab.do("rename_tool", name="loud.py", to="noise")
    assert warned == {"name": "loud.py", "breaks": ["tools/other.py imports this file, in line 2."]}
    with pytest.raises(Refused, match="exists already"):
        tab.do("rename_tool", name="loud.py", to="Other.py", anyway=True)
    assert tab.do("rename_tool", name="loud.py", to="noise", anyway=True)["name"] == "noise.py"
    tab.do("delete_tool", name="noise.py", base=tab.base, anyway=True)
    assert "shout" not in [each["name"] for each in tab.parts["tools"]]

    tab.save(tab.open("noise.py"))
    assert (workspace.tools / "noise.py").read_text() == SHOUT
    assert tab.versions() == [SHOUT]


def test_nothing_typed_is_lost_to_a_reload_a_second_tab_or_the_disk(workspace, tab, file):
    mine, theirs, outside = (f"{SHOUT}# {each}\n" for each in ("mine", "theirs", "outside"))
    tab.type(mine)
    assert Tab(workspace, "bo@team.example", lambda: True).open() == SHOUT
    second = Tab(workspace)
    assert second.open() == mine
    second.save(theirs, anyway=True)
    file.write_text(outside)

    with pytest.raises(Refused, match="changed elsewhere"):
        tab.save(mine, anyway=True)
    view = tab.type(mine)
    assert [(row["left"], row["right"]) for row in view["conflict"][0] if row["changed"]] == [
        ([3, "# outside"], [3, "# mine"])
    ]
    tab.base = view["revision"]
    tab.save(mine, anyway=True, reason="chosen")
    assert tab.versions() == [mine, outside, theirs, mine, SHOUT]
    assert Tab(workspace).open() == file.read_text() == mine


@pytest.mark.parametrize(
    "name", ["../x.py", "/tmp/x.py", "a/b.py", "..\\x.py", ".env", "json", "pydantic.py", "NUL", ""]
)
def test_a_name_stays_in_the_folder_and_shadows_no_module(workspace, tab, name):
    with pytest.raises(Refused, match=r"name|no Python file"):
        tab.do("rename_tool", name="loud.py", to=name, anyway=True)
    with pytest.raises(Refused, match=r"name|no Python file"):
        tab.do("save_tool", name=name, text=SHOUT, base="none", anyway=True)
    assert [path.name for path in workspace.root.rglob("*.py") if path.is_file()] == ["loud.py"]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + "# 价格\r\nOLD = 1\r\n".encode(),
        "# coding: gbk\n# 价格\nOLD = 1".encode("gbk"),
        b"# one\r\n# two\nOLD = 1\r\n# three\r\n",
    ],
)
def test_line_endings_and_encoding_survive_a_save(workspace, data):
    (path := workspace.tools / "_shared.py").write_bytes(data)
    text = (tab := Tab(workspace)).open("_shared.py")
    tab.save(text.replace("OLD", "NEW"), anyway=True)
    assert path.read_bytes() == data.replace(b"OLD", b"NEW")


def test_a_key_reaches_neither_versions_nor_drafts_and_a_restore_takes_the_present_one(workspace, tab, file):
    workspace.env_file.write_text(f"CRM_API_KEY={KEY}\n")
    keys = [KEY, "hunter2", "sk-Zx81kQp0LmN4vB7tYw2e", "s3cr3t-Pw9", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"]
    lines = ['CRM = "{}"', 'PASSWORD = "{}"', 'HEADERS = dict(Authorization="Bearer {}")', 'DB = "postgres://bo:{}@db"']
    lines += [r'PEM = "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----"']
    text = "".join(f"{line.format(key)}\n" for line, key in zip(lines, keys, strict=True)) + SHOUT
    tab.save(text, anyway=True)
    tab.save(text + "# later\n", anyway=True)
    assert [each["line"] for each in tab.type(text + "# unsaved\n")["problems"]] == [1, 2, 3, 4, 5]
    kept = b"".join(path.read_bytes() for path in workspace.state.rglob("*") if path.is_file())
    assert b"# unsaved" in kept
    assert [key for key in keys if key.encode() in kept] == []
    assert tab.versions()[1] == text

    tab.save(SHOUT, anyway=True)
    assert [each["line"] for each in tab.save(tab.versions()[1], reason="restored")["errors"]] == [1, 2, 3, 4, 5]
    assert file.read_text() == SHOUT


def test_only_an_admin_reaches_the_code_whatever_the_browser_sends(workspace, tab, file):
    (workspace.plans / "p.yaml").write_text("steps:\n  - {id: a, tool: shout, args: hi}\n")
    admins = ["bo"]
    member = Tab(workspace, "bo", lambda: "bo" in admins)
    member.studio.open_plan("p")
    member.open()
    assert member.do("export", form="langgraph")["name"] == "p.zip"
    admins.clear()

    given = {"name": "loud.py", "text": "", "base": tab.base, "tool": "shout", "to": "x", "typed": {}, "anyway": True}
    given |= {"number": 1, "most": 1}
    for intention, handler in INTENTIONS.items():
        with pytest.raises(Refused, match="Only admins"):
            member.do(intention, **{name: given[name] for name in handler.__annotations__ if name in given})
    with pytest.raises(Refused, match="only admins"):
        member.do("export", form="langgraph")
    assert member.parts["tool_files"] is None
    assert file.read_text() == SHOUT


def test_plans_and_cases_can_follow_a_renamed_function(workspace, tab, file):
    more = "  - {id: few, tool: agent, args: {task: shout, tools: 'shout, text', approve: [shout]}}  # kept\n"
    plan, cases = workspace.plans / "uses.yaml", workspace.plans / "uses.cases.yaml"
    plan.write_text(PLAN + more)
    cases.write_text("- {name: shout, expect: {result: {any: [{tool: shout}, shout]}}}\n")
    (workspace.plans / "old.json").write_text(
        '{"plan_id": "p", "steps": [{"id": "T1", "tool": "shout", "args": ["a"]}]}'
    )
    assert tab.save(SHOUT.replace("shout(text: str, ", "yell("))["renames"] == {}
    text = SHOUT.replace("shout", "yell")
    assert tab.save(text)["renames"] == {"shout": "yell"}
    assert file.read_text() == SHOUT
    [missed] = tab.do("save_renamed_tool", name="loud.py", text=text, base=tab.base)["breaks"]
    assert missed.startswith("old may still use the old name.") and file.read_text() == text
    followed = PLAN.replace("Shout", "yell").replace("shout", "yell").replace("args: yell", "args: shout")
    assert plan.read_text() == followed + more.replace(
        "'shout, text', approve: [shout]", "[yell, text], approve: [yell]"
    )
    assert cases.read_text() == "- {name: shout, expect: {result: {any: [{tool: yell}, shout]}}}\n"
