"""`retrieve`: what it finds, what it says of the rest, and its index on disk."""

import os
import subprocess
import sys

import pytest

import planboard
from planboard.run.model.notes import notes_of
from planboard.tools.context import CallContext
from planboard.tools.documents import library, parsers
from planboard.tools.loop import submit
from planboard.tools.toolbox import Toolbox
from tests.documents.support import sample, scanned
from tests.servers import Raw, configure
from tests.servers.embeddings import EmbeddingServer

NOTHING = "Nothing was found."
EDIT_AND_SEARCH = """
import sys
from planboard.store.workspace import Workspace
from planboard.tools.context import CallContext
from planboard.tools.loop import submit
from planboard.tools.toolbox import Toolbox

toolbox, name = Toolbox(Workspace.open(sys.argv[1])), sys.argv[2]
for lap in range(5):
    (toolbox.workspace.docs / f"{name}.md").write_text(word := f"{name}{lap}")
    found = submit(toolbox.call("retrieve", {"query": word}, CallContext())).result()
    assert found.startswith(f"[1] docs/{name}.md\\n{word}"), found
"""


@pytest.fixture
def put(workspace):
    def write(name, content):
        (path := workspace.docs / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, (1e9, 1e9))  # as a copy may keep it

    return write


@pytest.fixture
def sources(call):
    return lambda query, **more: [each["source"] for each in call("retrieve", query=query, as_list=True, **more)]


@pytest.fixture
def embedding(workspace):
    with EmbeddingServer() as server:
        configure(workspace.root, server)
        yield server


@pytest.mark.parametrize(
    ("text", "found_by", "not_by"),
    [
        ("票价不含餐，座位另选。", ["餐", "含", "选", "餐是多少？"], ["饭"]),
        ("可以申请退\n款。", ["退款"], ["今天天气怎么样"]),
        ("零件AB-7731重两克。", ["AB7731", "ab 7731", "ＡＢ－７７３１", "7731"], ["AB7732"]),
        ("Part AB7731 is light.", ["AB-7731", "AB 7731"], ["AB9"]),
        ("Wi-Fi costs 1,200. Ring 555 0199.", ["wifi", "1200", "5550199", "555-0199"], ["200555"]),
        ("Co\xadoperation", ["cooperation"], []),
        ("# Fax 4410\n# Desk\n## Room 12\n## Hours\nNine to five\n\n## Gate B", ["fax", "room", "gate", "desk"], []),
    ],
)
def test_text_is_found_as_people_type_it(put, call, text, found_by, not_by):
    put("a.md", text)
    found = {query: call("retrieve", query=query) != NOTHING for query in [*found_by, *not_by]}
    assert found == dict.fromkeys(found_by, True) | dict.fromkeys(not_by, False)


def test_every_format_is_searched_with_its_pages(put, call, sources):
    for name in ("en-libreoffice.pdf", "zh.docx", "quarter.pptx", "stock.xlsx"):
        put(f"all/{name}", sample(name))
    put("parts.csv", "part,weight\n" + "".join(f"P{n},{n} g\n" for n in range(500)))
    assert call("retrieve", query="How long is the warranty?", limit=1).startswith(
        "[1] Kettle handbook › Warranty (docs/all/en-libreoffice.pdf, page 2)\nThe warranty lasts two years."
    )
    assert call("retrieve", query="华东", as_list=True)[0]["page"] == 2
    assert sources("保修期") + sources("库存") == ["docs/all/zh.docx", "docs/all/stock.xlsx"]
    (rows,) = call("retrieve", query="P433", as_list=True)
    assert rows["text"].startswith("| part | weight |\n| --- | --- |\n| P") and "\n| P433 | 433 g |" in rows["text"]
    assert (rows["source"], rows["page"]) == ("docs/parts.csv", None)


def test_a_step_names_the_files_that_it_could_not_search(put, workspace):
    put("post.md", "Parcels leave on Monday.")
    put("half.pdf", scanned(2))
    put("old.txt", "退货".encode("gbk"))
    put("~$lock.docx", b"\0")
    (workspace.docs / "gone.md").symlink_to("missing.md")
    plan = planboard.parse("{inputs: {q: a}, steps: [{id: a, tool: retrieve, args: '#q'}]}", workspace=workspace.root)
    found, missed = plan.run({"q": "Monday"}), plan.run({"q": "warranty"})
    note = (
        "Not searched: docs/gone.md: It cannot be opened: No such file or directory. "
        "docs/half.pdf: Page 2 is scanned or made of pictures, and could not be read. "
        "docs/old.txt: Line 1 is not UTF-8 text. Save the file as UTF-8."
    )
    assert (found.result, missed.result) == (f"[1] docs/post.md\nParcels leave on Monday.\n\n{note}", NOTHING)
    assert notes_of(found.latest["a"]) == notes_of(missed.latest["a"]) == [note]


def test_only_what_changed_is_read_again(put, workspace, sources, monkeypatch):
    put("a.md", "apples")
    put("b.md", "pears")
    put("bad.pdf", "damaged")
    assert sources("apples") == ["docs/a.md"]
    read, real = [], parsers.Parsers.read
    monkeypatch.setattr(parsers.Parsers, "read", lambda self, name, *more: read.append(name) or real(self, name, *more))
    anew = Toolbox(workspace).call("retrieve", {"query": "pears"}, CallContext())
    assert "docs/b.md" in submit(anew).result() and not read
    put("a.md", "melons")  # of the same size and time
    os.utime(workspace.docs / "b.md")
    assert (sources("apples"), sources("melons"), read) == ([], ["docs/a.md"], ["docs/a.md"])
    (workspace.docs / "a.md").unlink()
    assert sources("melons") == []


def test_a_file_that_took_too_long_is_tried_again_later(put, sources, monkeypatch):
    put("a.md", "apples")
    put("b.csv", "pears,slowly")
    with monkeypatch.context() as patch:
        patch.setattr(parsers, "SECONDS", 0)
        patch.setattr(library, "_RETRY_SECONDS", 0)
        assert sources("pears") == []
    assert sources("pears") == ["docs/b.csv"]


def test_an_index_that_is_lost_or_damaged_is_built_again(put, workspace, sources):
    put("a.md", "apples")
    assert sources("apples")
    (index,) = workspace.state.glob("documents*")
    for harm in (index.unlink, lambda: index.write_bytes(b"x" * 9_000)):
        harm()
        assert sources("apples") == ["docs/a.md"] and index.read_bytes().startswith(b"SQLite")


def test_processes_share_the_index(put, workspace, sources):
    for number in range(30):
        put(f"{number}.md", f"Note zebra{number}.\n\n" + "# Filler\nWords here.\n" * 50)
    running = [
        subprocess.Popen([sys.executable, "-c", EDIT_AND_SEARCH, workspace.root, name]) for name in ("left", "right")
    ]
    assert [each.wait() for each in running] == [0, 0]
    assert sorted(sources("zebra", limit=50)) == sorted(f"docs/{number}.md" for number in range(30))


def test_files_are_searched_in_place_of_docs(put, workspace, call, sources, failure, context):
    put("a.md", "The warranty is secret.")
    add = context.files.add
    files = [add("h.pdf", sample("en-chromium.pdf")), add("n.txt", b"A warranty"), add("n.txt", b"No warranty here")]
    assert sorted(set(sources("warranty", files=files, limit=9))) == ["h.pdf", "n.txt", "n.txt #2"]
    assert call("retrieve", query="hotline", files=files[0], as_list=True) == [
        {"text": "Kettle handbook › Warranty › Hotline\nCall 555 0100.", "source": "h.pdf", "page": 2}
    ]
    assert not list(workspace.state.glob("documents*"))
    assert sources("warranty", files="a.md") == ["docs/a.md"]
    assert "No file could be searched. s.pdf: The file is scanned" in failure(
        "retrieve", query="a", files=add("s.pdf", scanned(1, 2))
    )
    context.files = CallContext().files
    assert "was not given" in failure("retrieve", query="warranty", files=files)


def test_a_reference_that_gives_no_files_does_not_open_docs(put, workspace):
    put("a.md", "The warranty is secret.")
    plan = "steps: [{id: a, tool: python, args: '[None]'}, {id: b, tool: retrieve, args: [warranty, 4, '#a.0']}]"
    run = planboard.parse(plan, workspace=workspace.root).run()
    assert (run.result, notes_of(run.latest["b"])) == (NOTHING, ["No file was given to search."])


def test_meaning_and_keywords_both_find(put, embedding, sources):
    put("refunds.md", "Purchases are reimbursed in two weeks.")
    put("post.md", "Parcels leave on Monday.")
    put("part.md", "Use QX-77.")
    put("long.md", "".join(f"# Part {n}\nFiller on delivery.\n" for n in range(25)))
    assert sources("my money") == sources("退款") == ["docs/refunds.md"]
    assert sources("QX77 shipping")[0] == "docs/part.md"
    assert embedding.requests[0].headers["Authorization"] == f"Bearer {embedding.key}"


def test_a_passage_is_embedded_once_for_each_model(put, workspace, embedding, sources):
    def embedded():
        embedding.reset()
        assert sources("money")
        return sorted(embedding.texts[1:])

    put("a.md", "# A\nRefunds\n# B\nParcels")
    assert (embedded(), embedded()) == (["A\nRefunds", "B\nParcels"], [])
    put("a.md", f"# A\nRefunds\n# B\nKey {embedding.key}")
    assert embedded() == ["B\nKey [secret]"]
    (workspace.docs / "a.md").rename(workspace.docs / "b.md")
    assert embedded() == []
    workspace.settings_file.write_text(embedding.settings("a-second-model"))
    assert len(embedded()) == 2
    embedding.dimensions = 64
    assert len(embedded()) == 2


def test_a_failing_embedding_model_says_so(put, embedding, sources, failure):
    put("a.md", "Refunds take a week.")
    for answers, reason in [
        ([Raw({"error": {"message": "Bad key"}}, 401)], "refused the key TEST_EMBEDDING_KEY"),
        ([Raw("<html>", headers={"Content-Type": "text/html"})], "did not answer as an OpenAI-compatible server"),
        ([embedding.default, Raw({"data": []})], "did not answer as an OpenAI-compatible server"),
    ]:
        embedding.script(*answers)
        message = failure("retrieve", query="money")
        assert message.startswith("The embedding model failed. ") and reason in message
    embedding.script(Raw({}, 503))
    assert sources("money") == ["docs/a.md"]
