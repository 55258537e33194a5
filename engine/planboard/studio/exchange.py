"""The Studio's side of the line to the browser: mail comes in, and an update goes out.

Streamlit may hand over one mail many times, or skip one. So intentions are numbered, a mail holds all that have no
reply yet, and it says which version of each part the browser has.
"""

import json
import logging
from hashlib import blake2b
from typing import NamedTuple

from ..plan.errors import PlanboardError
from ..plan.values import Json
from . import (
    allowing,
    cases,
    clipboard,
    code,
    debugging,
    editing,
    forking,
    inspecting,
    people,
    planning,
    running,
    sharing,
    texts,
)
from .consent import NeedsConsent
from .state import Handler, Part, Studio

FEATURES = (
    allowing,
    editing,
    clipboard,
    inspecting,
    texts,
    running,
    planning,
    cases,
    code,
    debugging,
    forking,
    people,
    sharing,
)
INTENTIONS: dict[str, Handler] = {name: each for feature in FEATURES for name, each in feature.INTENTIONS.items()}
PARTS: dict[str, Part] = {name: each for feature in FEATURES for name, each in feature.PARTS.items()}

_POLL_AFTER_NEWS = 0.03
"""A run of quick steps is shown in batches, so that showing it does not slow it."""
_POLL_HELD = 1.5
"""Someone else may answer a run that waits."""
_LONGEST_WAIT = 0.12
"""How long a poll may wait here for a run's next event. An intention that follows it waits too."""

_log = logging.getLogger(__name__)


class _Made(NamedTuple):
    key: object
    value: Json
    version: str


class Mailbox:
    def __init__(self, studio: Studio) -> None:
        self.studio = studio
        self._client = ""
        self._carried_out = 0
        self._replies: list[dict[str, Json]] = []
        self._made: dict[str, _Made] = {}
        self._is_live = False

    def answer(self, mail: dict[str, Json] | None) -> dict[str, Json]:
        studio = self.studio
        studio.refresh()
        if mail and mail["studio"] == studio.token:
            self._take(mail)
        if not mail or mail["studio"] != studio.token:
            mail = {"tick": 0, "have": {}, "run": None, "is_poll": False}
        if mail["is_poll"] and self._is_live:
            studio.await_news(_LONGEST_WAIT)
        self._is_live = studio.follow_run() or forking.is_trying(studio) or planning.is_writing(studio)
        made = {name: self._make(name, part) for name, part in PARTS.items()}
        changed = {name: each for name, each in made.items() if each.version != mail["have"].get(name)}
        feed = running.feed(studio, mail["run"])
        return {
            "studio": studio.token,
            "client": self._client,
            "tick": mail["tick"],
            "replies": self._replies,
            "parts": {name: each.value for name, each in changed.items()},
            "versions": {name: each.version for name, each in changed.items()},
            "run": feed,
            "poll": self._poll(has_news=bool(feed and feed["events"])),
        }

    def _take(self, mail: dict[str, Json]) -> None:
        if mail["client"] != self._client:
            self._client, self._carried_out, self._replies = mail["client"], 0, []
        self.studio.selected = mail["selected"]
        awaited = {intention["seq"] for intention in mail["intentions"]}
        self._replies = [reply for reply in self._replies if reply["seq"] in awaited]
        for intention in mail["intentions"]:
            if intention["seq"] > self._carried_out and mail["studio"] == self.studio.token:
                self._carried_out = intention["seq"]
                self._replies.append({"seq": intention["seq"], **self._carry_out(intention)})

    def _carry_out(self, intention: dict[str, Json]) -> dict[str, Json]:
        try:
            with cases.following_renames(self.studio):
                return {"value": INTENTIONS[intention["do"]](self.studio, **intention["with"])}
        except NeedsConsent as error:
            return {"error": str(error), "question": error.question}
        except PlanboardError as error:
            return {"error": str(error)}
        except Exception:  # without a reply, the browser would send it for ever
            _log.exception("The Studio could not carry out %r", intention["do"])
            return {"error": "That failed through an internal error. The server's log has the details."}

    def _make(self, name: str, part: Part) -> _Made:
        key = part.key and (self.studio.token, part.key(self.studio))
        if key is None or name not in self._made or self._made[name].key != key:
            value = part.value(self.studio)
            self._made[name] = _Made(key, value, blake2b(json.dumps(value).encode(), digest_size=8).hexdigest())
        return self._made[name]

    def _poll(self, *, has_news: bool) -> float | None:
        if self._is_live:
            return _POLL_AFTER_NEWS if has_news else 0.0
        return _POLL_HELD if self.studio.run and self.studio.run.status in ("waiting", "paused") else None
