"""Tavily's search endpoint."""

from .base import Raw, Server


class TavilyServer(Server):
    """An answer is one result's text, a list of texts or results, a Raw, or a function from the request to one."""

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
        results = [
            {"title": f"Result {number}", "url": f"https://example.com/{number}", "score": 0.9, "raw_content": None}
            | (each if isinstance(each, dict) else {"content": each})
            for number, each in enumerate([answer] if isinstance(answer, str) else answer, 1)
        ]
        return Raw({"query": request.json["query"], "answer": None, "images": [], "results": results})
