"""search and wikipedia, with the real clients against loopback servers, and retrieve."""

import threading

import pytest

from tests.servers import MediaWikiServer, Raw, TavilyServer, configure


@pytest.fixture
def tavily(workspace):
    with TavilyServer() as server:
        configure(workspace.root, server)
        yield server


@pytest.fixture
def wiki(workspace):
    with MediaWikiServer() as server:
        configure(workspace.root, server)
        yield server


def test_search_gives_short_text_with_sources(tavily, call):
    tavily.script(["Sinner won.", "x" * 5000], [])
    found = call("Google", query="who\nwon", max_results="2", include_domains="a.example, b.example")
    assert found.startswith("[1] Result 1 (https://example.com/1)\nSinner won.\n\n[2]")
    assert len(found) < 1000
    assert tavily.requests[0].json == {
        "query": "who won",
        "include_answer": True,
        "max_results": 2,
        "include_domains": ["a.example", "b.example"],
    }
    assert call("search", query="nothing") == "Nothing was found."


def test_search_checks_what_its_client_does_not(tavily, workspace, failure):
    assert "limit is 400" in failure("search", query="x" * 401)
    assert "20" in failure("search", query="x", max_results=21)
    workspace.env_file.unlink()
    assert "needs the key TAVILY_API_KEY" in failure("search", query="x")
    assert not tavily.requests


@pytest.mark.parametrize(
    ("status", "message", "requests"),
    [
        *[(status, "refused the search: Because", 1) for status in (400, 403, 432, 433)],
        *[(401, "refused the key", 1), (422, "answered 422", 1), (429, "limiting", 4), (500, "answered 500", 4)],
    ],
)
def test_each_search_fault_is_one_sentence(tavily, failure, status, message, requests):
    tavily.respond = lambda _: tavily.error(status, "Because")
    assert message in failure("search", query="x")
    assert len(tavily.requests) == requests


def test_a_slow_or_dead_search_service_is_one_sentence(tavily, workspace, add_settings, failure, dead_port):
    tavily.script(Raw("<html>Sign in</html>"))
    assert "did not answer as Tavily does" in failure("search", query="x")
    add_settings("timeout = 0.2\nretries = 0")
    gate = threading.Event()
    tavily.respond = lambda _: gate.wait(60) and "late"
    assert "did not answer within 0.2 s" in failure("search", query="x")
    gate.set()
    workspace.settings_file.write_text(f'[search]\nbase_url = "http://127.0.0.1:{dead_port}"')
    assert "cannot be reached" in failure("search", query="x")


def test_wikipedia_gives_the_best_page_first(wiki, call):
    wiki.script(Raw("", 503), {"Jannik Sinner": "A player.", "Sinner": "A word."}, {})
    assert call("wikipedia", query="sinner").startswith(
        "[1] Jannik Sinner (https://wiki.example/wiki/Jannik_Sinner)\nA"
    )
    assert wiki.requests[0].headers["User-Agent"].startswith("Planboard/")
    assert call("wikipedia", query="辛纳") == "Nothing was found."
    assert [request.path for request in wiki.requests[1:]] == ["/en/w/api.php", "/zh/w/api.php"]


def test_wikipedia_faults(wiki, failure):
    wiki.script(Raw({"error": {"code": "badvalue", "info": "No such thing."}}), Raw("<html>"))
    assert "refused the search: No such thing." in failure("wikipedia", query="x")
    assert "did not answer as MediaWiki" in failure("wikipedia", query="x")
    assert "limit is 300" in failure("wikipedia", query="x" * 301)
    assert "language code" in failure("wikipedia", query="x", language="other.example/")


def test_retrieve_finds_passages_in_english_and_chinese(workspace, call):
    policy = "# Policy\r\n\r\n## Refunds\r\nWe pay back within 14 days.\r\n\r\n## Shipping\r\nParcels leave daily."
    (workspace.docs / "policy.md").write_bytes(policy.encode("utf-8-sig"))
    (workspace.docs / "zh").mkdir()
    (workspace.docs / "zh" / "说明.TXT").write_text("退款会在十四天内到账。猫不能退。", encoding="utf-8")
    assert call("retrieve", query='How do I get a "refund" (NEAR*)?') == (
        "[1] Policy › Refunds (docs/policy.md)\nWe pay back within 14 days."
    )
    assert call("retrieve", query="怎么申请退款？").startswith("[1] docs/zh/说明.TXT\n退款")
    assert "猫" in call("retrieve", query="猫")
    assert call("retrieve", query="What is the weather?") == "Nothing was found."
    (workspace.docs / "new.txt").write_text("Filler here. " * 500 + "The weather is fine.")
    found = call("retrieve", query="What is the weather?")
    assert found.endswith("The weather is fine.")
    assert len(found) < 1100


def test_retrieve_names_what_is_wrong_with_the_folder(workspace, failure):
    assert "add files on the Documents page" in failure("retrieve", query="x")
    (workspace.docs / "old.txt").write_bytes("退款".encode("gbk"))
    assert "docs/old.txt: Line 1 is not UTF-8" in failure("retrieve", query="x")
