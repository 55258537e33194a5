"""Setting sign-in up, and its lists. No socket is opened."""

import subprocess
import sys
import time

import pytest

from planboard import InputError
from planboard.serve.sign_in import KeptOut, Member, SignIn
from planboard.tools.toolbox import Toolbox
from tests.support.app import ROOT

TABLE = """
[sign_in]
url = "https://Plans.example.com:443/"
issuer = "https://id.example.com/realm/"
client_id = "planboard"
allow = ["@team.example", "other.example", " Kim@Example.com"]
admins = ["ana@example.com"]
"""
SECRET = "PLANBOARD_OIDC_SECRET=the-client-secret\n"


def set_up(workspace, table=TABLE, variables=SECRET):
    workspace.settings_file.write_text(table, encoding="utf-8")
    workspace.env_file.write_text(variables)
    return SignIn.of(workspace)


def claims(email, **others):
    return {"email": email, "email_verified": True, "iat": time.time(), **others}


def test_the_workspace_gives_streamlit_its_login(workspace):
    login = set_up(workspace).login
    assert login["redirect_uri"] == "https://plans.example.com/oauth2callback"
    assert login["server_metadata_url"] == "https://id.example.com/realm/.well-known/openid-configuration"
    assert SignIn.of(workspace).login == login
    assert Toolbox(workspace).redact([login["cookie_secret"], login["client_secret"]]) == ["[secret]"] * 2


def test_listed_addresses_and_domains_enter(workspace):
    member = set_up(workspace).member
    assert member(claims("ANA@example.com")) == Member("ana@example.com", is_admin=True)
    for email in ("kim@example.com", "bo@team.example", "cy@other.example"):
        assert member(claims(email, email_verified="true")) == Member(email, is_admin=False)


@pytest.mark.parametrize(
    "given",
    [
        claims("bo@example.com"),
        claims("bo@sub.team.example"),
        claims("bo@myteam.example"),
        claims("bo@team.example@else.example"),
        claims("\N{KELVIN SIGN}im@example.com"),
        claims("team.example"),
        claims(None),
        claims("ana@example.com", email_verified="false"),
        claims("ana@example.com", email_verified=None),
        claims("ana@example.com", email_verified=False, xms_edov=True),
        {"email": "ana@example.com", "tid": "a", "xms_edov": "0"},
    ],
)
def test_nobody_else_does(workspace, given):
    with pytest.raises(KeptOut):
        set_up(workspace).member(given | {"iat": time.time()})


@pytest.mark.parametrize("name", ["email", "preferred_username"])
def test_an_entra_token_without_the_optional_claims_says_which_to_add(workspace, name):
    with pytest.raises(KeptOut, match="optional claims email and xms_edov"):
        set_up(workspace).member({name: "ana@example.com", "tid": "a", "iat": time.time()})


def test_a_session_ends(workspace):
    earlier = claims("ana@example.com", iat=time.time() - 25 * 3600)
    assert set_up(workspace).member(earlier) is None
    assert set_up(workspace, TABLE + "session_hours = 48").member(earlier)


def test_taking_the_table_away_lets_nobody_in(workspace):
    sign_in = set_up(workspace)
    workspace.settings_file.write_text("")
    with pytest.raises(InputError, match="no longer has sign_in"):
        sign_in.member(claims("ana@example.com"))


@pytest.mark.parametrize(
    ("table", "variables", "words"),
    [
        (TABLE, "", "as PLANBOARD_OIDC_SECRET"),
        (TABLE + 'client_secret = "a"', SECRET, "put it in .env"),
        (TABLE, SECRET + "PLANBOARD_COOKIE_SECRET=short", "at least 32"),
        (TABLE.partition("allow")[0], SECRET, "lets nobody in"),
        (TABLE.replace("sign_in", "sign-in"), SECRET, 'Did you mean "sign_in"'),
        (TABLE + "[oops", SECRET, "not valid TOML"),
        (TABLE.replace("https://Plans", "http://plans"), SECRET, "must start with https://"),
        (TABLE.replace(":443/", "/plans"), SECRET, "no path"),
        (TABLE.replace('"@team.example"', '"*"'), SECRET, "or a domain"),
        (TABLE.replace('["ana@', '["@'), SECRET, "one address"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_set_up_that_is_not_whole_stops_the_app_from_starting(workspace, table, variables, words):
    with pytest.raises(InputError, match=words):
        set_up(workspace, table, variables)


@pytest.mark.parametrize("table", ["", "# [sign_in]\n[oops"])
def test_without_the_table_there_is_no_sign_in(workspace, table):
    assert set_up(workspace, table) is None


FROM_AFAR = """
from starlette.testclient import TestClient
from streamlit import config
config.set_option("server.address", "0.0.0.0")
from app import app
with TestClient(app, base_url="https://plans.example.com", client=("192.0.2.7", 1), follow_redirects=False) as client:
    print(client.get("/runs").status_code, client.get("/auth/start").headers["set-cookie"].endswith("; Secure"))
"""


def test_with_sign_in_the_app_accepts_any_address_and_asks_who_is_there(workspace, monkeypatch):
    set_up(workspace)
    monkeypatch.setenv("PLANBOARD_WORKSPACE", str(workspace.root))
    ended = subprocess.run([sys.executable, "-c", FROM_AFAR], cwd=ROOT, capture_output=True, text=True)
    assert ended.stdout.splitlines()[-1:] == ["401 True"], ended.stderr
