"""Documents in whole plans: what a plan exposes, its sources, its export, and the example."""

import pytest

import planboard
from planboard import examples
from planboard.cases.capture import case_from_run
from planboard.export.langgraph.project import project_files
from planboard.plan.exposure import exposure_of
from planboard.plan.read import read_plan
from planboard.run.host.runner import Runner
from planboard.run.inspect.citations import citations_of
from planboard.store import settings_edits as edits
from planboard.store.settings import load_settings
from planboard.tools.documents.opening import open_source
from planboard.tools.loop import submit
from tests.documents.support import sample
from tests.export.support import exported
from tests.run.support import document
from tests.servers import OpenAIServer, Raw, Server, configure
from tests.servers.embeddings import EmbeddingServer

DOCS, ANY_HOST = "the documents in docs/", "any host, as the address is known only when the plan runs"
INPUTS = "inputs: {name: a, one: null, many: []}\nform: {one: {type: file}, many: {type: files}}\n"


@pytest.mark.parametrize(
    ("steps", "contacts"),
    [
        ("{id: a, tool: read, args: guide.pdf}", {DOCS}),
        ("{id: a, tool: read, args: 'guides/#name'}", {DOCS}),
        ("{id: a, tool: read, args: 'https://example.com/?q=#name'}", {"example.com"}),
        ("{id: a, tool: read, args: 'https://#name/a'}", {ANY_HOST}),
        ("{id: a, tool: read, args: '#name'}", {DOCS, ANY_HOST}),
        ("{id: a, tool: read, args: '[\"https://example.com/a\"]'}", {DOCS, ANY_HOST}),
        ("{id: a, tool: read, args: {source: ['#one', '#many']}}", set()),
        ("{id: a, tool: read, for_each: '#many', args: '#item'}", set()),
        ("{id: a, tool: text, args: x, save_as: one}, {id: b, tool: read, args: '#one'}", {DOCS, ANY_HOST}),
        ("{id: a, tool: retrieve, args: {query: x, files: '#many'}}", set()),
        ("{id: a, tool: retrieve, args: {query: x, files: '#name'}}", {DOCS}),
    ],
)
def test_a_plan_shows_what_it_may_open(toolbox, steps, contacts):
    plan, _ = read_plan(document(f"{INPUTS}steps: [{steps}]"))
    assert exposure_of(plan, toolbox.catalog(), lambda name: None).words == contacts


@pytest.mark.parametrize("as_list", [False, True])
def test_sources_are_read_back_from_a_run(workspace, tmp_path, as_list):
    (upload := tmp_path / "report (1).pdf").write_bytes(sample("en-chromium.pdf"))
    (workspace.docs / "my notes (old).md").write_text("# Calls (2024)\nThe hotline\n\n[7] is busy.\nOften.")
    (workspace.docs / "bad.pdf").write_text("damaged")
    plan = f"""{INPUTS}steps:
- {{id: a, tool: retrieve, args: {{query: hotline, files: '#one', as_list: {str(as_list).lower()}}}}}
- {{id: b, tool: retrieve, args: {{query: hotline, as_list: {str(as_list).lower()}}}}}"""
    run = planboard.parse(plan, workspace=workspace.root).run({"one": upload})
    (uploaded,), (kept,) = (citations_of(run.latest[step]) for step in "ab")
    assert (uploaded["address"], uploaded["page"], uploaded["file"]["name"]) == (upload.name, 2, upload.name)
    assert uploaded.get("number") == (None if as_list else 1)
    assert uploaded["text"].endswith("Call 555 0100.")
    assert kept["address"] == "docs/my notes (old).md" and kept["text"].endswith("[7] is busy.\nOften.")


def test_a_source_opens_at_its_passage(toolbox):
    def opened(name, data, page, passage):
        return submit(open_source(name, data, page, passage, toolbox.secrets)).result()

    word = opened("a.docx", sample("en.docx"), None, "Kettle handbook › Warranty › Hotline\nCall 555 0100.")
    assert word["is_found"] and word["before"].endswith("### Hotline\n\n") and not word["after"]
    marked, plain = (opened("a.pdf", sample("zh-chromium.pdf"), 2, text) for text in ("保修期为两年。", "已改"))
    assert (marked["is_found"], plain["is_found"], marked["after"]) == (True, False, "所有价格均已含税，运费另计。")
    assert marked["picture"].startswith("data:image/jpeg;base64,") and marked["picture"] != plain["picture"]


def test_an_export_reads_and_searches_as_the_engine_does(workspace, toolbox):
    (workspace.docs / "handbook.docx").write_bytes(sample("en.docx"))
    (workspace.docs / "returns.md").write_text("Purchases are reimbursed.")
    reading = "steps: [{id: a, tool: read, args: handbook.docx}"
    assert [name for name in project_files(document(f"{reading}]"), toolbox) if name.startswith("docs/")] == [
        "docs/handbook.docx"
    ]
    plan = reading + ", {id: b, tool: retrieve, args: [money, 1]}]\nresult: ['#a', '#b']"
    with EmbeddingServer() as server:
        configure(workspace.root, server)
        folder, module = exported(plan, workspace)
        assert "TEST_EMBEDDING_KEY" in (folder / ".env.example").read_text()
        (folder / ".env").write_text(server.variables)
        result = module.graph.invoke({})["result"]
        assert result == planboard.parse(plan, workspace=workspace.root).run().result
    assert result[0].startswith("# Kettle handbook") and result[1].startswith("[1] docs/returns.md")
    assert {"mammoth", "pypdfium2", "python-pptx", "lxml"} <= {
        line.partition(">")[0] for line in (folder / "requirements.txt").read_text().splitlines()
    }


def test_an_embedding_key_goes_to_no_other_server(workspace):
    def key():
        settings = load_settings(workspace.root)
        return settings.variable(settings.tables.embedding.api_key_env)

    edits.save_model(workspace, "default", {"model": "m", "base_url": "https://one.example/v1"}, "key-of-the-first")
    edits.save_embedding(workspace, "e", "https://one.example/v1")
    assert key() == "key-of-the-first"
    edits.save_embedding(workspace, "e", "https://two.example/v1")
    assert key() is None
    edits.save_embedding(workspace, "e", "https://two.example/v1", "key-of-the-second")
    edits.save_embedding(workspace, "other", "https://two.example/v1")
    assert key() == "key-of-the-second" and "key-of-the-first" in workspace.env_file.read_text()


def test_the_page_digest_sends_main_text_and_skips_a_dead_page(workspace, add_settings):
    page = "<nav><a href='/'>Shop</a></nav><main><h1>Kettles</h1><p>They boil water.</p></main>"
    with OpenAIServer() as model, Server() as site:
        configure(workspace.root, model)
        add_settings(f'[http]\nallow = ["127.0.0.1:{site.port}"]')
        site.respond = lambda request: Raw(page, 200 if request.path == "/a" else 404, {"Content-Type": "text/html"})
        model.script("Kettles boil.", "The digest.")
        plan = planboard.load(
            workspace.plans / f"{examples.install(workspace, 'page-digest')}.yaml", workspace=workspace.root
        )
        assert plan.run({"pages": [f"{site.url}/a", f"{site.url}/gone"]}).result == "The digest."
        assert model.requests[0].json["messages"][-1]["content"] == "# Kettles\n\nThey boil water."
        assert f"{site.url}/a" in model.requests[1].prompt and "/gone" not in model.requests[1].prompt


def test_the_embedding_model_is_listed_counted_budgeted_and_pinned(workspace, toolbox):
    plan = document("steps: [{id: a, tool: retrieve, args: money}, {id: b, tool: retrieve, args: '#a'}]")
    for number in range(12):
        (workspace.docs / f"{number}.md").write_text(f"Purchase {number} is reimbursed.")
    with EmbeddingServer() as server:
        edits.save_embedding(workspace, "e", f"{server.url}/v1/embeddings", price=1e6)  # as the address is pasted
        (sent,) = exposure_of(read_plan(plan)[0], toolbox.catalog(), lambda name: None).listed()["sends"]
        assert sent["what"].startswith("your embedding model") and sent["steps"] == ["a", "b"]
        runner = Runner(workspace)
        runner.wait(run := runner.start(plan))
        assert len(server.requests) == 4
        assert runner.load(run).usage == {"input_tokens": 32, "output_tokens": 0, "cost": 32}
        assert case_from_run(runner, run)["pins"].keys() == {"a", "b"}
        runner.wait(run := runner.start(plan, budget={"tokens": 5}))
        assert "has used 8 tokens" in runner.load(run).error and len(server.requests) == 5
