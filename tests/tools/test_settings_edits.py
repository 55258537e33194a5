"""An edit of one model or server leaves the others' keys alone, and a server's state is its present one."""

import shlex
import shutil
import sys

from planboard.store import settings_edits as edits
from planboard.store.settings import load_settings
from planboard.tools.probe import try_servers
from tests.servers import mcp_server
from tests.tools.test_settings import HERE, THERE, key_of


def test_a_key_for_one_model_leaves_that_of_another_on_its_server(workspace):
    edits.save_model(workspace, "a", HERE, "first-account")
    edits.save_model(workspace, "b", HERE)
    edits.save_model(workspace, "c", HERE)
    edits.save_model(workspace, "b", HERE, "second-account")
    edits.save_model(workspace, "a", HERE, "third-account")
    edits.save_model(workspace, "b", HERE, "second-renewed")
    assert [key_of(workspace, name) for name in "abc"] == ["third-account", "second-renewed", "first-account"]
    assert len(load_settings(workspace.root).saved) == 3


def test_a_key_goes_to_a_corrected_port_on_request(workspace):
    edits.save_model(workspace, "a", HERE, "key-for-here")
    edits.save_model(workspace, "a", THERE, move_key=True)
    assert key_of(workspace, "a") == "key-for-here"


def test_an_edited_server_keeps_its_other_settings_and_its_token_stays_with_its_address(workspace):
    workspace.settings_file.write_text('[mcp.crm]\ncommand = ["old"]\nenv = ["A"]  # ours\ntimeout = 5\n')

    def token_after(*typed, **options):
        edits.save_mcp_server(workspace, "crm", *typed, **options)
        settings = load_settings(workspace.root)
        return settings.variable(settings.tables.mcp["crm"].api_key_env)

    assert token_after("http://127.0.0.1:1/mcp", "the-token") == "the-token"
    assert token_after("http://127.0.0.1:1/v2") == token_after("http://127.0.0.1:2", move_key=True) == "the-token"
    assert token_after("http://127.0.0.1:3") is None
    assert 'env = ["A"]  # ours\ntimeout = 5' in workspace.settings_file.read_text()


def test_a_server_whose_script_is_gone_is_not_shown_as_working(workspace, toolbox, call):
    script = workspace.root / "server.py"
    shutil.copy(mcp_server.__file__, script)
    edits.add_mcp_server(workspace, "sample", shlex.join([sys.executable, str(script)]))
    assert try_servers(toolbox)["sample"].output == 4
    script.unlink()
    assert "server.py" in try_servers(toolbox)["sample"].error
    assert call("sample.add", a=1) == 2  # the test has left the kept connection alone
