"""Texts that several tests use."""

from urllib.parse import urlsplit

LETTER_CASE_RESULTS = {"LangGraph": "langgraph", "LANGgRAPH": "LANGRAPH", "AAaa": "aa", "AA11": "AA"}
LETTER_CASE_AS_ROUTED_JSON = """{
  "plan_id": "letters",
  "context": {"original": "LANGgRAPH"},
  "steps": [
    {"id": "T1", "tool": "detect_upper", "args": ["original"], "save_as": "meta", "route": {"*": "T1D"}},
    {"id": "T1D", "tool": "majority_check", "args": ["meta", "original"], "route": {"进入第二步": "T2", "*": "END"}},
    {"id": "T2", "tool": "compare_and_pick", "args": ["meta"], "route": {"*": "END"}}
  ]
}
"""


def watch_for_fetches(page):
    """The list that will hold each request that `markup_for` causes."""
    fetched = []
    page.context.on("request", lambda sent: urlsplit(sent.url).path == "/fetched.png" and fetched.append(sent.url))
    return fetched


def markup_for(url):
    """Text that would run a script, or fetch from the app at `url`, if a page took it for HTML or Markdown."""
    return f'![x]({url}/fetched.png)</script><img src="{url}/fetched.png" onerror="top.ran=1"> **bold**'


def as_answer(markup):
    """The text of that markup where an answer is shown as Markdown: only its bold is read."""
    return markup.replace("**", "")


def markup_plan(markup):
    """A plan with that text in its names, input, rule, evidence, error and result."""
    about = {"name": markup, "description": markup}
    fails = {"tool": "python", "args": {"code": "raise ValueError(x)", "x": "#E1"}, "on_error": "E3"}
    steps = [
        {"id": "E1", **about, "tool": "text", "args": "#x", "route": {markup: "E2", "*": "END"}},
        {"id": "E2", **about, **fails},
        {"id": "E3", **about, "tool": "text", "args": "#E1"},
    ]
    return {**about, "inputs": {"x": markup}, "steps": steps}
