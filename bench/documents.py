"""The index of docs/. Run `python -m bench.documents` for its speed, or give a question set for its recall.

python -m bench.documents --questions xquad.en.json --url http://localhost:11434/v1 --model all-minilm
"""

import argparse
import json
import random
import string
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from planboard.store.workspace import Workspace
from planboard.tools.context import CallContext
from planboard.tools.loop import submit
from planboard.tools.toolbox import Toolbox
from tests.servers import configure
from tests.servers.embeddings import EmbeddingServer

from .figures import print_table, verdict

FILES, FILE_BYTES = 400, 50_000


def search(toolbox: Toolbox, query: str) -> list[dict[str, str]]:
    return submit(toolbox.call("retrieve", {"query": query, "limit": 5, "as_list": True}, CallContext())).result()


def write_documents(docs: Path) -> None:
    """Made-up words, as unevenly frequent as real ones. Each fifth file is in Chinese characters."""
    chance = random.Random(1)
    english = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 10))) + " " for _ in range(30_000)]
    chinese = [chr(0x4E00 + chance.randrange(3_000)) + chr(0x4E00 + chance.randrange(3_000)) for _ in english]
    weights = list(accumulate(1 / rank for rank in range(1, len(english) + 1)))
    for number in range(FILES):
        words, stop, text = (*((chinese, "。") if number % 5 == 0 else (english, ". ")), b"")
        while len(text) < FILE_BYTES:
            title, *sentences = ("".join(chance.choices(words, cum_weights=weights, k=12)) for _ in range(11))
            text += f"## {title}\n\n{stop.join(sentences)}\n\n".encode()
        (docs / f"{number}.md").write_bytes(text)
    (docs / "note.md").write_text("The warranty lasts two years.")


def first_searches(root: str) -> None:
    """In a new process: the seconds of its first search, and of one after a small file changed."""
    toolbox, seconds = Toolbox(Workspace.open(root)), []
    toolbox.catalog()
    for _ in range(2):
        began = time.perf_counter()
        assert search(toolbox, "How long is the warranty?")[0]["source"] == "docs/note.md"
        seconds.append(time.perf_counter() - began)
        (toolbox.workspace.docs / "note.md").write_text(f"The warranty lasts {time.time()} years.")
    print(json.dumps(seconds))


def speed() -> None:
    def in_new_process() -> list[float]:
        line = [sys.executable, "-m", "bench.documents", "--search", folder]
        return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)

    rows = {}
    with tempfile.TemporaryDirectory() as folder, EmbeddingServer() as server:
        workspace = Workspace.open(folder)
        write_documents(workspace.docs)
        for name, servers in {"by keyword": [], "with an instant embedding server": [server]}.items():
            configure(workspace.root, *servers)
            for index in workspace.state.glob("documents-*"):
                index.unlink()
            rows[name] = [in_new_process()[0], *in_new_process()]
    print_table("Seconds for a search of 20 MB", ["full build", "new process", "one change"], rows, "{:.3f}")
    for name, (build, fresh, changed) in rows.items():
        verdict(f"{name}, a new process's share of a full build", fresh / build, 0.1)
        verdict(f"{name}, the share after one change", changed / build, 0.1)


def recall(questions: Path, url: str | None, model: str) -> None:
    """`questions` is in SQuAD's form. A passage counts if it is of the question's paragraph and holds the answer."""
    articles = json.loads(questions.read_text(encoding="utf-8"))["data"]
    paragraphs = [each for article in articles for each in article["paragraphs"]]
    asked = [(qa["question"], qa["answers"][0]["text"], each["context"]) for each in paragraphs for qa in each["qas"]]
    settings = {"keyword": ""} | ({"combined": f'[embedding]\nmodel = "{model}"\nbase_url = "{url}"'} if url else {})
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        toolbox = Toolbox(Workspace.open(folder))
        for number, article in enumerate(articles):  # numbered, as a title would help the search
            text = "\n\n".join(each["context"] for each in article["paragraphs"])
            (toolbox.workspace.docs / f"{number}.txt").write_text(text, encoding="utf-8")
        for name, text in settings.items():
            toolbox.workspace.settings_file.write_text(text)
            hits = [
                [
                    any(answer in block and block in context for block in found["text"].split("\n\n"))
                    for found in search(toolbox, question)
                ]
                for question, answer, context in asked
            ]
            rows[name] = [sum(any(each[:first]) for each in hits) / len(hits) for first in (1, 5)]
    print_table(f"Recall over {len(asked):,} questions", ["at 1", "at 5"], rows, "{:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--url", help="the base URL of an embedding server that needs no key")
    parser.add_argument("--model", default="default")
    parser.add_argument("--search", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.search:
        first_searches(options.search)
    elif options.questions:
        recall(options.questions, options.url, options.model)
    else:
        speed()
