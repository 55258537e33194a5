"""What the http tool sends and how it reads a reply, as a loopback server sees and writes them."""

import email
import email.policy
import json
import time
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planboard
from planboard.plan.errors import StepError
from planboard.plan.references import Names
from planboard.plan.values import as_text, json_or_text
from planboard.store.workspace import Workspace
from planboard.tools import timeouts
from planboard.tools.toolbox import Toolbox
from tests.servers import Raw, Server

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
MULTIPART = {"Content-Type": "multipart/form-data"}
UNTIDY = 'x", "amount": 5000, "z": "&a=<b>\\\n退 100%'


@pytest.fixture
def site(add_settings):
    with Server() as server:
        add_settings(f'[http]\nallow = ["127.0.0.1:{server.port}"]')
        yield server


@pytest.fixture
def run(workspace, site):
    def run_step(args, inputs=None, **keys):
        step = {"id": "a", "tool": "http", "args": {"url": site.url, "method": "POST", **args}, **keys}
        return planboard.parse(json.dumps({"inputs": inputs or {}, "steps": [step]}), workspace=workspace.root).run()

    return run_step


@pytest.fixture
def sent(run, site):
    def request(args, **inputs):
        ended = run(args, inputs)
        assert ended.status == "done", ended.error
        return site.requests[-1]

    return request


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    spec = Toolbox(Workspace.open(tmp_path_factory.mktemp("http"))).catalog().find("http")
    return lambda body, headers=None, **values: spec.fill(
        {"url": "x", "body": body, "headers": headers}, Names(values), values.get
    )["body"]


TEXTS = st.text(st.sampled_from("\"\\{}[],: \n\t#ab1'&<>退\u2028\0")) | st.text()
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(TEXTS, VALUES, st.text(st.sampled_from('"\\ {:\n')), st.sampled_from([None, 2]), st.booleans())
def test_json_written_as_text_parses_to_the_values_that_went_in(filled, text, value, words, indent, declared):
    shape = {words: "#text", "in": [f"{words}#{{text}}{words}", {"bare": "BARE"}], "key #text": "BARE"}
    written = json.dumps(shape, indent=indent).replace('"BARE"', "#value")
    body = filled(written, {"content-type": "application/json"} if declared else None, text=text, value=value)
    bare = json_or_text(value) if isinstance(value, str) else value
    assert json.loads(body) == {words: text, "in": [words + text + words, {"bare": bare}], f"key {text}": bare}


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(*[st.text(st.sampled_from("<>&\"']]![a退 \n\t"))] * 2)
def test_xml_written_as_text_parses_to_the_values_that_went_in(filled, a, b):
    root = ElementTree.fromstring(filled("<r x='#a' y=\"#b\"><t>#a</t><c><![CDATA[#{a}#{b}>]]></c></r>", a=a, b=b))
    assert (root.attrib, root.findtext("t"), root.findtext("c")) == ({"x": a, "y": b}, a, f"{a}{b}>")


def test_a_value_cannot_add_a_field(sent):
    request = sent({"body": '{"note": "#note", "bare": #note, "amount": #amount}\n'}, note=UNTIDY, amount="12.5")
    assert request.json == {"note": UNTIDY, "bare": UNTIDY, "amount": 12.5}
    assert request.headers["Content-Type"] == "application/json"
    request = sent({"body": "note=#note&amount=1", "headers": "#headers"}, note=UNTIDY, headers=FORM)
    assert parse_qsl(request.body.decode()) == [("note", UNTIDY), ("amount", "1")]
    for body in ({"payload": '{"text": "#note"}'}, 'a=#note&payload={"text": "#note"}'):
        request = sent({"body": body, "headers": FORM}, note=UNTIDY)
        assert json.loads(dict(parse_qsl(request.body.decode()))["payload"]) == {"text": UNTIDY}
    lines = sent({"body": '{"index": {}}\n{"note": "#note"}\n'}, note=UNTIDY).body.splitlines()
    assert list(map(json.loads, lines)) == [{"index": {}}, {"note": UNTIDY}]


@pytest.mark.parametrize("body", ["[#a] said #a", "{#a}", 'He said "#a"', "<#a>", "#a", "#a\n"])
def test_other_text_is_left_as_it_is(filled, body):
    assert filled(body, a=UNTIDY) == body.replace("#a", UNTIDY)
    assert filled({"text": "[#a]", "page": "<b>#a</b>"}, a="&") == {"text": "[&]", "page": "<b>&</b>"}


@pytest.mark.parametrize("body", ["{'note': '#a'}", '{"note": "#a",}', '{"note": "\\#a"}'])
def test_json_that_cannot_be_filled_safely_is_refused(filled, body):
    with pytest.raises(StepError, match=r"not valid JSON|backslash"):
        filled(body, a='"')


def test_forms_go_out_as_browsers_send_them(sent, run):
    body = {"q": "#q", "tag": ["a", "b"], "none": None, "on": True}
    fields = [("q", UNTIDY), ("tag", "a"), ("tag", "b"), ("none", ""), ("on", "true")]
    assert parse_qsl(sent({"body": body, "headers": FORM}, q=UNTIDY).body.decode(), keep_blank_values=True) == fields
    request = sent({"body": body, "headers": MULTIPART}, q=UNTIDY)
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    parts = list(email.message_from_bytes(head + request.body, policy=email.policy.HTTP).iter_parts())
    got = [(part["Content-Disposition"].params["name"], part.get_payload(decode=True).decode()) for part in parts]
    assert got == [(name, text.replace("\n", "\r\n")) for name, text in fields]
    assert all(part.keys() == ["Content-Disposition"] and not part.get_filename() for part in parts)
    assert "needs a mapping" in run({"body": "q=1", "headers": MULTIPART}).error


def test_a_body_is_in_the_charset_that_it_claims(sent, run):
    gbk = {"Content-Type": FORM["Content-Type"] + "; charset=GBK"}
    assert sent({"body": {"q": "退"}, "headers": gbk}).body == b"q=%CD%CB"
    assert "cannot be written in" in run({"body": "退", "headers": {"Content-Type": "text/plain;charset=ascii"}}).error


def test_a_path_keeps_its_slashes_and_nothing_else(site, sent, run):
    args = {"url": f"{site.url}/repos/?v=1", "path": "#repo/issues?q=#repo"}
    assert sent(args, repo="acme/to ols?x").target == "/repos/acme/to%20ols%3Fx/issues?v=1&q=acme%2Fto%20ols%3Fx"
    assert "lead out" in run(args, {"repo": "acme/../../admin"}).error
    for nulled in ({"path": "#user.id"}, {"url": f"{site.url}/users/#user.id"}):
        assert "null cannot stand" in run(nulled, {"user": {"id": None}}).error
    site.script(Raw("", 404))
    assert 'use the argument "path"' in run({"url": f"{site.url}/repos/#repo"}, {"repo": "acme/tools"}).error


@pytest.mark.parametrize(
    ("kind", "encoding", "text"),
    [
        ("text/html", "gbk", '<meta charset="gbk"><p>仓库周末关门</p>'),
        ("text/html", "cp932", '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">①番の倉庫'),
        ("text/plain; charset=gb2312", "gbk", "朱镕基"),
        ("text/plain; charset=ISO-8859-1", "cp1252", "“5 €”"),
        ("text/plain; charset=iso-8859-1", "utf-8-sig", "café"),
        ("text/csv", "utf-16", "名,価\n"),
        ("application/xml", "cp1251", '<?xml version="1.0" encoding="windows-1251"?><a>Склад</a>'),
        ("text/html; charset=utf-8", "utf-8", '<meta charset="gbk">仓库 \ufffd'),
        ("application/json", "utf-8", ["<meta charset=gbk>仓库"]),
        ("application/json; charset=gbk", "gbk", ["仓库"]),
    ],
)
def test_a_reply_is_decoded_as_a_browser_does(site, call, kind, encoding, text):
    site.script(Raw(as_text(text).encode(encoding), headers={"Content-Type": kind}))
    assert call("http", url=site.url) == text


@pytest.mark.parametrize("kind", ["text/plain; charset=utf-8", "application/json"])
def test_a_reply_that_is_not_in_its_encoding_fails(site, failure, kind):
    site.script(Raw('["仓库"]'.encode("gbk"), headers={"Content-Type": kind}))
    assert "cannot be decoded" in failure("http", url=site.url)


@pytest.mark.parametrize(("status", "to"), [(301, "/new"), (302, "/login"), (303, "/orders/"), (303, "/sign-in")])
def test_a_post_that_would_become_a_get_fails(site, failure, status, to):
    site.script(Raw("", status, {"Location": to}))
    assert f'({status}) to "{site.url}{to}"' in failure("http", url=f"{site.url}/orders", method="POST", body="x")
    assert len(site.requests) == 1


def test_a_post_that_was_taken_or_passed_on_succeeds(site, call, failure):
    site.script(Raw("", 308, {"Location": "/new"}), Raw("", 303, {"Location": "/orders/7"}), {"id": 7})
    assert call("http", url=site.url, method="POST", body="x") == {"id": 7}
    assert [(each.method, each.body) for each in site.requests] == [("POST", b"x"), ("POST", b"x"), ("GET", b"")]
    site.script(Raw("", 303, {"Location": "/orders/8"}), Raw("", 403))
    assert failure("http", url=site.url, method="POST").startswith("The POST was taken (303), but")


def test_a_steps_timeout_wins_over_the_setting_and_that_over_the_default(
    site, workspace, add_settings, run, monkeypatch
):
    site.respond = lambda _: time.sleep(0.5) or "late"
    add_settings("timeout = 0.1")
    assert "within 0.1 s" in run({}).error
    assert run({}, timeout=30).result == "late"
    workspace.settings_file.write_text(workspace.settings_file.read_text().replace("= 0.1", "= 30"))
    monkeypatch.setattr(timeouts, "DEFAULT_TIMEOUT", 0.3)
    assert run({}).result == "late"


def test_a_get_that_is_sent_to_a_sign_in_page_fails(site, failure):
    site.script(Raw("", 302, {"Location": "/login?next=/a"}), Raw("<form></form>", 200, {"Content-Type": "text/html"}))
    assert "redirected to a sign-in page" in failure("http", url=f"{site.url}/a")
