import stat

import pytest

from planboard.plan.errors import InputError
from planboard.store import settings_edits as edits
from planboard.store.presets import PRESETS
from planboard.store.settings import load_settings

HERE = {"model": "m", "base_url": "http://127.0.0.1:1/v1"}
THERE = {"model": "m", "base_url": "http://127.0.0.1:2/v1"}


def key_of(workspace, name):
    settings = load_settings(workspace.root)
    return settings.variable(settings.models[name].api_key_env)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[models.default", "not valid TOML"),
        ('[model.default]\nmodel = "m"', 'Did you mean "models"?'),
        ('[models.default]\nbase_url = "http://a.test"', "lacks models.default.model"),
        ('[models.default]\nmodel = "m"\napi_key = "sk-12345678"', "put the key in .env"),
        ('[models.default]\nmodel = "m"\napi_key_env = "sk-12345678"', "name of a variable"),
        ('[search]\nbase_url = "a.test"', "starts with http"),
        ('[search]\nbase_url = "https://me:sk-12345678/"', "starts with http"),
        ('[models]\nmodel = "m"', "should be a table"),
        ('[models.gpt-4.1]\nmodel = "m"', "A name with a dot goes in quotes"),
        ('[http]\nallow = ["*"]', "must be a host"),
        ("[mcp.files]", "either a command or a url"),
        ('default_model = "gone"', "default_model is wrong: it names no model"),
    ],
)
def test_a_wrong_file_is_named_and_stops_only_what_needs_it(workspace, toolbox, call, failure, text, message):
    workspace.settings_file.write_text(text)
    (fault,) = toolbox.faults()
    assert message in fault
    assert "sk-1234" not in fault
    assert failure("llm", prompt="x") == fault
    assert call("text", value=1) == 1


def test_files_saved_on_windows_read_and_edit_alike(workspace):
    workspace.settings_file.write_bytes('[models.a]\r\nmodel = "m"\r\napi_key_env = "A_KEY"\r\n'.encode("utf-8-sig"))
    workspace.env_file.write_bytes('export A_KEY = "a${b}" # mine\r\n'.encode("utf-8-sig"))
    assert key_of(workspace, "a") == "a${b}"
    edits.remove_key(workspace, "A_KEY")
    assert key_of(workspace, "a") is None


def test_saving_keeps_comments_and_puts_the_key_in_a_private_file(workspace):
    workspace.settings_file.write_text('# Ours\n[models.a]\nmodel = "old"  # cheap\nretries = 1\n')
    workspace.env_file.write_text("# Keys\nOTHER=1")
    (workspace.root / ".gitignore").write_text("build")
    edits.save_model(workspace, "a", HERE, " it's-a-$ecret\\# \n")
    edits.save_model(workspace, "b", THERE)
    edits.set_default_model(workspace, "b")
    written = workspace.settings_file.read_text()
    assert all(kept in written for kept in ("# Ours", "# cheap", "retries = 1"))
    assert "ecret" not in written
    assert key_of(workspace, "a") == "it's-a-$ecret\\#"
    assert list(load_settings(workspace.root).models) == ["b", "a"]
    assert workspace.env_file.read_text().startswith("# Keys\nOTHER=1\n")
    assert stat.S_IMODE(workspace.env_file.stat().st_mode) == 0o600
    assert (workspace.root / ".gitignore").read_text() == "build\n.env\n"
    edits.remove_model(workspace, "b")
    assert list(load_settings(workspace.root).models) == ["a"]


def test_a_key_never_follows_its_model_to_another_endpoint(workspace):
    edits.save_model(workspace, "a", HERE, "key-for-here")
    edits.save_model(workspace, "a", HERE | {"model": "n"})
    edits.save_model(workspace, "b", HERE)
    assert key_of(workspace, "a") == key_of(workspace, "b") == "key-for-here"
    edits.save_model(workspace, "a", THERE)
    assert key_of(workspace, "a") is None
    edits.save_model(workspace, "a", THERE, "key-for-there")
    edits.save_model(workspace, "c", HERE, "second-account")
    assert [key_of(workspace, name) for name in "abc"] == ["key-for-there", "key-for-here", "second-account"]
    edits.save_key(workspace, "TAVILY_API_KEY", "tvly-12345678")
    with pytest.raises(InputError, match="own endpoint"):
        edits.save_search(workspace, "http://127.0.0.1:2")


def test_each_preset_has_a_key_of_its_own(workspace):
    for number, preset in enumerate(PRESETS):
        edits.save_model(workspace, f"m{number}", {"model": preset.model, "base_url": preset.base_url})
    assert [each.api_key_env for each in load_settings(workspace.root).models.values()] == [
        preset.api_key_env for preset in PRESETS
    ]


def test_the_model_from_the_environment_stays_when_another_is_added(workspace, monkeypatch):
    monkeypatch.setenv("DASHSCOPE_API_KEY", "sk-12345678")
    edits.save_model(workspace, "local", HERE, new=True)
    assert [each.model for each in load_settings(workspace.root).models.values()] == ["qwen-max", "m"]


def test_a_refused_edit_changes_nothing(workspace):
    edits.save_model(workspace, "a", HERE, "key-for-here")
    before = workspace.settings_file.read_text(), workspace.env_file.read_text()
    for edit in (
        lambda: edits.save_model(workspace, "a", HERE | {"base_url": "nowhere"}, "another-key"),
        lambda: edits.save_model(workspace, "A", HERE, new=True),
        lambda: edits.save_model(workspace, "b", THERE, "two\nlines"),
        lambda: edits.allow_hosts(workspace, "a.test:port"),
        lambda: edits.add_mcp_server(workspace, "x", ""),
        lambda: edits.save_host_key(workspace, "a.test", "Authorization", ""),
    ):
        with pytest.raises(InputError):
            edit()
    assert (workspace.settings_file.read_text(), workspace.env_file.read_text()) == before
