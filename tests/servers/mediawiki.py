"""MediaWiki's action API, for a search that generates pages with their extracts."""

from .base import Raw, Server


class MediaWikiServer(Server):
    """An answer is a mapping of titles to openings, best first, a Raw, or a function from the request to one."""

    def settings(self):
        return f'[wikipedia]\napi_url = "{self.url}/{{language}}/w/api.php"\n'

    def default(self, request):
        return {request.query["gsrsearch"]: f"An article about {request.query['gsrsearch']}."}

    def encode(self, answer, request):
        pages = [
            {"pageid": 100 - index, "ns": 0, "title": title, "index": index, "extract": opening}
            | {"fullurl": f"https://wiki.example/wiki/{title.replace(' ', '_')}"}
            for index, (title, opening) in enumerate(answer.items(), 1)
        ]
        # As on Wikipedia, pages come in the order of their ids, and `query` is absent when there are none.
        return Raw({"batchcomplete": True} | ({"query": {"pages": pages[::-1]}} if pages else {}))
