"""A query that evidence has made too long is shortened in its evidence."""

import random

import pytest

from planboard.plan.errors import StepError
from planboard.plan.references import Names
from tests.servers import MediaWikiServer, TavilyServer, configure
from tests.servers.tavily import full_results

WON = "Jannik Sinner won the 2024 Australian Open."


@pytest.fixture
def servers(workspace):
    with TavilyServer() as tavily, MediaWikiServer() as wiki:
        configure(workspace.root, tavily, wiki)
        yield tavily, wiki


@pytest.fixture
def fill(toolbox):
    catalog = toolbox.catalog()
    return lambda tool, query, **values: catalog.require(tool).fill(query, Names(values), values.get)["query"]


def test_a_search_leads_with_the_short_answer_and_the_next_query_takes_it(servers, call, fill):
    servers[0].script((WON, full_results("A report.")), ("A guess.", []))
    found = call("search", query="who won")
    assert found.startswith(f"Short answer: {WON}\n\n[1] ")
    assert fill("search", "exact hometown of #E1 in Italy", E1=found) == f"exact hometown of {WON} in Italy"
    with pytest.raises(StepError, match="found nothing"):
        fill("search", "hometown of #E1", E1=call("search", query="who lost"))


@pytest.mark.parametrize(("tool", "limit"), [("search", 400), ("wikipedia", 300)])
@pytest.mark.parametrize(("opening", "query"), [(WON, "hometown of #E1"), ("辛纳赢得了2024年澳网冠军。", "#E1的家乡")])
def test_with_no_short_answer_it_takes_the_best_passage(servers, call, fill, tool, limit, opening, query):
    servers[0].script(full_results(opening))
    servers[1].script(dict(zip("ABCDE", full_results(opening), strict=True)))
    filled = fill(tool, query, E1=call(tool, query="who won"))
    before, after = query.split("#E1")
    assert filled.startswith(before + opening) and filled.endswith(after)
    assert limit / 2 < len(filled) <= limit
    assert not any(each in filled for each in ("[", "http", "example.com", "Elsewhere", "#", "*"))
    assert call(tool, query=filled)


def test_several_references_and_items_share_the_room(servers, call, fill):
    servers[0].script(full_results("Ana won."), full_results("Bo lost."))
    first, second = call("search", query="a"), call("search", query="b")
    for filled in (
        fill("search", "#year: #a versus #b", year=2024, a=first, b=second),
        fill("search", "#year: #both", year=2024, both=[first, second]),
    ):
        assert filled.startswith("2024: Ana won.") and "Bo lost." in filled and len(filled) <= 400


def test_the_plans_own_words_are_never_cut(servers, fill, failure):
    chance = random.Random(1)
    for _ in range(200):
        own = [" ".join(f"own{chance.randrange(99)}" for _ in range(chance.randrange(1, 15))) for _ in range(3)]
        values = {name: chance.choice(["x", "word ", "家乡。", "A. "]) * chance.randrange(300) for name in "ab"}
        filled = fill("search", f"{own[0]} #a {own[1]} #b {own[2]}", **values)
        assert len(filled) <= 400 and filled.startswith(own[0]) and own[1] in filled and filled.endswith(own[2])
    assert "limit is 400" in failure("search", query=fill("search", "own " * 99 + "#a", a="evidence " * 99))
    assert not servers[0].requests


def test_a_chinese_name_in_english_evidence_does_not_change_the_wikipedia(servers, call):
    call("wikipedia", query="hometown of Li Na (李娜), a former tennis player who won two major titles")
    call("wikipedia", query="Jannik Sinner 的家乡")
    assert [each.path for each in servers[1].requests] == ["/en/w/api.php", "/zh/w/api.php"]
