"""Secrets leave outputs, and nothing else changes."""

import base64
import json
import random
import string
import subprocess
import sys

import pytest

from planboard.cases.capture import case_from_run
from planboard.export.report.document import Report
from planboard.tools.toolbox import Toolbox
from tests.servers import Raw, Server

KEY = "crm_9fQ2xLw7Zk41Tb8e"
ORDINARY = [
    *("warehouse", "postgres", "password", "Alexander", "Summer2024", "20240115", "2024-01-15", "15-Jan-2024"),
    *("createdAt", "customer_id", "eu-west-1", "Anna Maria", "O'Connor", "Übergröße", "仓库管理系统的密码", "4417"),
]


def redactor(workspace, variables):
    workspace.env_file.write_text(variables, encoding="utf-8")
    return Toolbox(workspace).redact


def test_a_password_that_is_a_word_changes_no_input_route_request_or_field(bench, workspace):
    plan = """
    inputs: {alarm: null}
    steps:
      - {id: sort, tool: text, args: "#alarm", route: [{when: {contains: warehouse}, to: stock}, {to: END}]}
      - {id: stock, tool: http, args: "URL/warehouse/stock?sort=createdAt"}
    """
    row = {"createdAt": "2024-01-15", "customerId": "warehouse", "sort_key": "createdAt"}
    with Server(lambda request: Raw(row)) as site:
        workspace.settings_file.write_text('[http]\nallow = ["127.0.0.1"]\n')
        workspace.env_file.write_text(
            "DATABASE_URL=postgresql://app:warehouse@db/app\nSORT_KEY=createdAt\nPARTITION_KEY=customerId\n"
        )
        run = bench.run(plan.replace("URL", site.url), {"alarm": "Warehouse 4 is on fire, the warehouse!"})
    assert (run.result, site.requests[0].target) == (row, "/warehouse/stock?sort=createdAt")
    assert run.setup["inputs"] == {"alarm": "Warehouse 4 is on fire, the warehouse!"}
    assert [record["marks"] for record in run.steps] == [[], []]


@pytest.mark.parametrize("value", ORDINARY)
def test_an_ordinary_value_is_removed_only_where_it_is_a_credential(workspace, value):
    redact = redactor(workspace, f'SHOP_PAT="{value}"\n')
    for data in (
        *("@", "the @ is near", "https://shop.example/@/stock?key=@", "Forgot your password: @ staff must call"),
        *("mail me:@ now", "password=@s", "bypass=@", "user=@", '{"token": "@"}'),
    ):
        assert redact(text := data.replace("@", value)) == text
    assert redact(row := {value: [value], "name": value}) == row
    for credential in (
        *("host=db password=$ port=1", "Pwd=$;", "export SHOP_PAT='$'", "?a=1&api_key=$&b=2", "Password: $\nUser: a"),
        *("Authorization: Bearer $", '{"dbPassword": "$"}', "{'password': '$'}", '{\\"password\\":\\"$\\"}'),
        *("curl -u ana:$ shop", "--password $", "<password>$</password>", "the password is $.", "redis://:$@db"),
    ):
        assert redact(credential.replace("$", value)) == credential.replace("$", "[secret]")
    fields = {"password": value, "headers": {"Authorization": f"Bearer {value}"}}
    assert redact(fields) == {"password": "[secret]", "headers": {"Authorization": "Bearer [secret]"}}


@pytest.mark.parametrize(
    "value", ["customerAccountId", "reports/2024/q1.csv", "/home/ana/.ssh/id_rsa", "tenant_20240115", "USER#profile"]
)
def test_a_variable_that_only_ends_in_key_and_holds_a_name_is_no_secret(workspace, value):
    text = f"PARTITION_KEY={value} {value}"
    assert redactor(workspace, f'PARTITION_KEY="{value}"\n')(text) == text


def test_keys_as_services_issue_them_are_removed_anywhere(workspace):
    chance, mixed = random.Random(1), string.ascii_letters + string.digits
    shapes = [("sk-", mixed, 20), ("", "0123456789abcdef", 32), ("ghp_", mixed, 36), ("", mixed + "+/", 40)]
    keys = [start + "".join(chance.choices(signs, k=size)) for start, signs, size in shapes for _ in range(50)]
    redact = redactor(workspace, "".join(f"S{at}_KEY={key}\n" for at, key in enumerate(keys)))
    assert redact([f"x{key}y" for key in keys]) == ["x[secret]y"] * len(keys)


def test_base64_hides_no_key(workspace):
    redact = redactor(workspace, f"CRM_TOKEN={KEY}\nSHOP_URL=https://app:warehouse@shop.example\n")
    for plain in (KEY, f"a:{KEY}", f"ab:{KEY}!", f"abc:{KEY}", "app:warehouse"):
        shown = redact(base64.b64encode(plain.encode()).decode())
        assert "[secret]" in shown
        assert len(shown) < len("[secret]") + 11


def test_fields_that_are_named_by_keys_all_stay(workspace):
    redact = redactor(workspace, f"A_TOKEN={KEY}\nB_TOKEN={KEY[::-1]}\n")
    assert list(redact({KEY: 1, KEY[::-1]: 2}).values()) == [1, 2]


def test_a_step_says_that_a_key_was_removed_and_is_no_given_value(bench, workspace, cli):
    workspace.env_file.write_text(f"CRM_TOKEN={KEY}\n")
    (workspace.tools / "crm.py").write_text("import os\ndef me():\n    return 'I am ' + os.environ['CRM_TOKEN']\n")
    (plan := workspace.plans / "me.yaml").write_text("steps: [{id: a, tool: me}, {id: b, tool: text, args: '#a'}]")
    ran = cli("run", plan)
    assert (ran.stdout, "a [redacted]" in ran.stderr) == ("I am [secret]\n", True)

    run = bench.run(plan.read_text())
    assert [record["marks"] for record in run.steps] == [["redacted"], []]
    assert "<mark>redacted</mark>" in Report(bench.runner, run.id).html()
    assert "pins" not in case_from_run(bench.runner, run.id)
    (workspace.plans / "me.cases.yaml").write_text("- name: one\n")
    assert json.loads(cli("test", plan, "--json").stdout)["cases"][0].get("pinned", []) == []
    assert bench.run("steps: [{id: a, tool: me, accept: {contains: you}}]").status == "failed"


def test_importing_patches_no_logging_and_the_command_guards_it(workspace):
    workspace.env_file.write_text(f"CRM_TOKEN={KEY}\n")
    program = f"""
import logging, os, sys
before = logging.getLogRecordFactory(), dict(os.environ)
import planboard, planboard.cli
planboard.parse("steps: [{{id: a, tool: text, args: hi}}]", workspace=sys.argv[1]).run()
assert before == (logging.getLogRecordFactory(), dict(os.environ))
try:
    planboard.cli.main(["runs", "-w", sys.argv[1]])
except SystemExit:
    logging.getLogger("a.library").error("sent %s", "{KEY}", exc_info=KeyError("{KEY}"))
"""
    done = subprocess.run([sys.executable, "-c", program, workspace.root], capture_output=True, text=True, check=False)
    assert "sent [secret]\nKeyError: '[secret]'" in done.stderr, done.stderr
    assert KEY not in done.stderr
