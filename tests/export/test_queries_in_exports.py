from tests.export.support import exported
from tests.servers import TavilyServer, configure
from tests.servers.tavily import full_results

PLAN = """
steps:
  - {id: E1, tool: search, args: who won}
  - {id: E2, tool: search, args: "exact hometown of #E1"}
"""


def test_an_export_shortens_a_query_too(workspace):
    with TavilyServer() as search:
        configure(workspace.root, search)
        search.script(("Sinner won.", full_results("A report.")))
        folder, module = exported(PLAN, workspace)
        (folder / ".env").write_text(search.variables)
        module.graph.invoke({})
    assert search.requests[1].json["query"] == "exact hometown of Sinner won."
    assert "socksio" in (folder / "requirements.txt").read_text()
