"""Files that tools take and give."""

import json
import sys
from base64 import b64encode
from email import message_from_bytes
from email.policy import HTTP
from pathlib import Path

import pytest

from planboard.plan.values import as_text
from planboard.store.settings import Tables
from planboard.tools.custom.files import DirectFiles
from planboard.tools.toolbox import Toolbox
from planboard.tools.toolkit import Toolkit
from tests.servers import Raw, Server, mcp_server
from tests.support.pictures import picture

TOOLS = """
from io import BytesIO
from pathlib import Path


def by_bytes(data: bytes):
    return len(data)


def by_paths(sources: list[Path]):
    return [[each.name, each.stat().st_size, str(each)] for each in sources]


def by_name(file_path: str):
    return open(file_path, "rb").read(4).hex()


def by_text(words: str):
    return words


def untyped(value):
    return value


def shouted(source: Path):
    (copy := source.with_name("LOUD.txt")).write_bytes(source.read_bytes().upper())
    (buffer := BytesIO()).write(b"%PDF-1.7")
    return {"copy": copy, "more": [("a.csv", b"a,b"), buffer], "folder": Path(".")}


def dump(name: str):
    return Path(__file__).parents[1] / name
"""


@pytest.fixture
def png(context):
    return context.files.add("photo.png", picture())


@pytest.fixture
def note(context):
    return context.files.add("便条.txt", "\ufeffrefund 退款".encode())


@pytest.mark.parametrize("direct", [False, True], ids=["in a process", "as in an export"])
class TestWorkspaceTools:
    @pytest.fixture
    def toolbox(self, workspace, direct):
        (workspace.tools / "mine.py").write_text(TOOLS)
        workspace.env_file.write_text("SHOP_API_KEY=sk-0123456789abcdefghij")
        toolbox = Toolkit(workspace, Tables, files=DirectFiles) if direct else Toolbox(workspace)
        yield toolbox
        toolbox.close()

    def test_a_parameter_gets_a_file_in_the_form_that_it_asks_for(self, call, failure, png, note):
        assert call("by_bytes", data=png) == call("by_bytes", data=as_text([png])) == png["size"]
        listed = call("by_paths", sources=[png, note | {"name": "../../便条.txt"}])
        assert [each[:2] for each in listed] == [["photo.png", png["size"]], ["便条.txt", note["size"]]]
        assert not any(Path(each[2]).exists() for each in listed)
        assert call("by_paths", sources=png)[0][0] == "photo.png"
        assert call("by_name", file_path=png) == "89504e47"
        assert call("by_text", words=note) == "refund 退款"
        assert call("untyped", value=png) == png
        assert "output of a read step" in failure("by_text", words=png)
        assert "inside a text" in failure("by_text", words=f"See {as_text(note)}")
        assert "Use for_each" in failure("by_bytes", data=[png, note])
        assert "not given the file" in failure("by_bytes", data=png | {"$file": "0" * 64})

    def test_paths_and_bytes_are_given_as_files(self, call, failure, context, note):
        output = call("shouted", source=note)
        assert context.files.read(output["copy"]).decode("utf-8-sig") == "REFUND 退款"
        named = [(each["name"], each["type"], each["size"]) for each in output["more"]]
        assert named == [("a.csv", "text/csv", 3), ("shouted.pdf", "application/pdf", 8)]
        assert output["folder"] == "."
        assert "SHOP_API_KEY" in failure("dump", name=".env")


def test_an_mcp_server_takes_a_path_or_base64(add_settings, call, context, png):
    add_settings(f"[mcp.sample]\ncommand = {json.dumps([sys.executable, '-P', mcp_server.__file__])}")
    assert call("sample.compare", path=png, image_base64=png)["$file"] == png["$file"]


@pytest.fixture
def site(add_settings):
    with Server() as server:
        add_settings(f'[http]\nallow = ["127.0.0.1:{server.port}"]')
        yield server


def test_http_gives_what_is_not_text_as_a_file(site, call, context):
    named = {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": "attachment; filename*=UTF-8''%E6%8A%A5.pdf",
    }
    large = b"%PDF-1.7" + bytes(6_000_000)
    site.script(Raw(picture("JPEG"), headers={"Content-Type": "image/png"}), Raw(large, headers=named))
    photo, report = (call("http", url=f"{site.url}/a/my%20photo.jpg?size=2") for _ in range(2))
    assert (photo["name"], photo["type"], context.files.read(photo)) == ("my photo.jpg", "image/jpeg", picture("JPEG"))
    assert (report["name"], report["type"], report["size"]) == ("报.pdf", "application/pdf", len(large))


def test_http_sends_a_file_whole_in_a_form_or_in_base64(site, call, failure, png, note):
    call("http", url=site.url, method="PUT", body=png)
    call("http", url=site.url, method="POST", body={"title": "Two", "file": [png, note]})
    call("http", url=site.url, method="POST", body={"image": png}, headers={"Content-Type": "application/json"})
    whole, form, spelled = site.requests
    assert (whole.headers["Content-Type"], whole.body) == ("image/png", picture())
    parts = message_from_bytes(
        f"Content-Type: {form.headers['Content-Type']}\r\n\r\n".encode() + form.body, policy=HTTP
    )
    sent = [(each.get_filename(), each.get_payload(decode=True)) for each in parts.iter_parts()]
    assert sent == [(None, b"Two"), ("photo.png", picture()), ("便条.txt", "\ufeffrefund 退款".encode())]
    assert spelled.json == {"image": b64encode(picture()).decode()}
    assert "not given the file" in failure("http", url=site.url, method="PUT", body=png | {"$file": "0" * 64})
    assert len(site.requests) == 3
