"""Tavily's search endpoint."""

from .base import Raw, Server


class TavilyServer(Server):
    """An answer is one result's text, a list of texts or results, a Raw, or a function from the request to one.

    A pair is a short answer and the results.
    """

    key = "tvly-test-0123456789abcdef"
    variables = f"TAVILY_API_KEY={key}\n"

    def settings(self):
        return f'[search]\nbase_url = "{self.url}"\n'

    @staticmethod
    def error(status, message="Something went wrong"):
        return Raw({"detail": {"error": message}}, status)

    def default(self, request):
        return f"A page about {request.json['query']}"

    def encode(self, answer, request):
        if request.headers["Authorization"] != f"Bearer {self.key}":
            return self.error(401, "Unauthorized: missing or invalid API key.")
        if len(request.json["query"]) > 400:
            return self.error(400, "Query is too long. Max query length is 400 characters.")
        short, answer = answer if isinstance(answer, tuple) else (None, answer)
        short = short if request.json.get("include_answer") else None
        results = [
            {"title": f"Result {number}", "url": f"https://example.com/{number}", "score": 0.9, "raw_content": None}
            | (each if isinstance(each, dict) else {"content": each})
            for number, each in enumerate([answer] if isinstance(answer, str) else answer, 1)
        ]
        return Raw({"query": request.json["query"], "answer": short, "images": [], "results": results})


def full_results(opening):
    """Five results of 800 characters, as untidy as real ones. The best starts with `opening`."""
    if opening.isascii():
        filler = (
            " The final lasted almost four hours.[12] See [the report](https://example.com/a_(b)?c=1).\n\n## Draw\n"
        )
    else:
        filler = "决赛持续了近四个小时[12]。详见https://example.com/a?c=1，另有**报道**。\n"
    return [(lead + filler * 30)[:800] for lead in (opening, *["Elsewhere."] * 4)]
