"""OpenAI's embeddings. Texts are near if they share words, and the words of one topic count as the same."""

import re
import zlib

from .base import Raw, Server

TOPICS = [("refund", "refunds", "money", "reimbursed", "退款"), ("parcels", "shipping", "delivery", "arrive")]


class EmbeddingServer(Server):
    key = "sk-embed-0123456789abcdef"
    variables = f"TEST_EMBEDDING_KEY={key}\n"
    dimensions = 256

    def settings(self, model="test-embedding"):
        return f'[embedding]\nmodel = "{model}"\nbase_url = "{self.url}/v1"\napi_key_env = "TEST_EMBEDDING_KEY"\n'

    @property
    def texts(self):
        return [text for request in self.requests for text in request.json["input"]]

    def default(self, request):
        if request.path != "/v1/embeddings" or len(request.json["input"]) > 10:  # as DashScope does
            return Raw({"error": {"message": "batch size is invalid, it should not be larger than 10"}}, 400)
        rows = [
            {"object": "embedding", "index": at, "embedding": self._vector(text)}
            for at, text in enumerate(request.json["input"])
        ]
        usage = {"prompt_tokens": 8, "total_tokens": 8}
        return Raw({"object": "list", "data": rows[::-1], "model": request.json["model"], "usage": usage})

    def _vector(self, text):
        vector = [0.0] * self.dimensions
        for word in re.findall(r"退款|[a-z]{4,}", text.lower()):
            topic = next((each[0] for each in TOPICS if word in each), word)
            vector[zlib.crc32(topic.encode()) % self.dimensions] += 3.0
        return vector
