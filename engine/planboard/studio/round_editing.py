"""A planner's round while a person edits it. It is a plan file in a folder of its own, so an edit outlasts a reload."""

import hashlib
import shutil

from ..formats import planfile
from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.problems import Problem, errors_in
from ..plan.values import Json, as_text
from ..planner.rounds import key_problems, write_round
from ..run.host.reviews import STEPS, Review, reviews_folder
from ..run.model.waits import OpenWait
from ..store.files import storage_errors
from ..store.plans import PlanStore
from ..store.workspace import Workspace

_SHOWN_CHARACTERS = 1_000


class RoundDraft:
    """Its inputs show the task and the evidence so far. `back` is the address of what was open before."""

    def __init__(
        self, workspace: Workspace, waiting: OpenWait, review: Review, back: dict[str, str], person: str | None
    ) -> None:
        self.waiting, self.review, self.back = waiting, review, back
        self.name = "round-" + hashlib.sha256((waiting.run + waiting.wait["id"]).encode()).hexdigest()[:12]
        self._folder = Workspace(reviews_folder(workspace, waiting.run) / self.name)
        written = review.document()
        self._steps = written["steps"]
        self._inputs = {name: as_text(value)[:_SHOWN_CHARACTERS] for name, value in written["inputs"].items()}
        with storage_errors("The round cannot be opened"):
            for each in (self._folder.plans, self._folder.state):
                each.mkdir(parents=True, exist_ok=True)
        self.store = PlanStore(self._folder, person)
        if not self.store.exists(self.name):
            self.store.create(self.name, planfile.write({"steps": self._steps, "inputs": self._inputs}))

    def problems(self, document: Document) -> list[Problem]:
        """What a plan may have, and a round may not."""
        steps = document.get("steps")
        found = list(key_problems(steps)) if isinstance(steps, list) and all(isinstance(s, dict) for s in steps) else []
        if document.get("inputs") != self._inputs or "result" in document:
            message = "Only a round's steps can be changed, and not its inputs or result. Undo that change."
            found.append(Problem("round-key", message, path=("inputs",)))
        return found

    def corrections(self, document: Document, problems: list[Problem]) -> dict[str, Json]:
        """For the approval. There are none if the steps are the model's. Raises InputError."""
        if errors := errors_in(problems):
            raise InputError(f"The round cannot run yet. {errors[0].message}")
        steps = document.get("steps") or []
        return {} if steps == self._steps else {STEPS: write_round(steps, self.review.terms.tools)}

    def discard(self) -> None:
        shutil.rmtree(self._folder.root, ignore_errors=True)
