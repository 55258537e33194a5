"""The Studio's side of the line to the browser: mail comes in, and an update goes out.

Streamlit may hand over one mail many times, or skip one. So intentions are numbered, a mail holds all that have no
reply yet, and it says which version of each part the browser has.
"""

import json
import logging
from contextlib import nullcontext
from hashlib import blake2b
from typing import NamedTuple

from ..plan.errors import InputError, PlanboardError
from ..plan.messages import fields_of, read_message
from ..plan.values import Json, quote
from ..run.inspect.previews import Previews, preview_events, restored
from ..run.inspect.view import view_setup
from . import (
    budgets,
    cases,
    chatting,
    clipboard,
    code,
    debugging,
    editing,
    forking,
    inspecting,
    people,
    planning,
    prompting,
    proposals,
    rounds,
    running,
    sharing,
    sources,
    texts,
)
from .consent import NeedsConsent
from .messages import CarriedOut, Declined, Intention, Mail, RunFeed, RunSeen, Update
from .state import Handler, Part, Studio
from .tools import intentions as tool_editing

FEATURES = (
    editing,
    clipboard,
    inspecting,
    prompting,
    texts,
    running,
    budgets,
    planning,
    proposals,
    cases,
    code,
    debugging,
    forking,
    people,
    rounds,
    sharing,
    sources,
    chatting,
    tool_editing,
)
INTENTIONS: dict[str, Handler] = {name: each for feature in FEATURES for name, each in feature.INTENTIONS.items()}
PARTS: dict[str, Part] = {name: each for feature in FEATURES for name, each in feature.PARTS.items()}

_EDITS = {"edit", "paste", "rename", "add_input", "set_text", "set_rewoo"}
"""The editor makes these in the plan that was shown, and then merges them or shows a conflict."""
_FOR_ANY_VERSION = {
    *("look", "rewoo", "versions", "compare_version", "copy", "code", "callers", "read_label"),
    *("waits_at", "offerable", "offers", "preview_argument", "omission", "report", "citations", "open_source"),
    *("show_turn", "show_branch", "open_chat", "delete_chat", "earlier_turns", "stop_turn"),
    *("command", "go_on", "set_output", "set_args", "approve", "answer", "allow", "end_trial", "save_case"),
    *("set_breakpoint", "clear_breakpoints", "pause_on_failure", "unpin"),
    *("set_budget", "resume_with_budget", "review_round"),
    *("new_plan", "bring_back_plan", "plan_again", "keep_task", "stop_planning", "refuse_proposal"),
    *tool_editing.INTENTIONS,
}
"""These only read, or act on a run, a tool or another plan. All others are refused while the page is behind."""
_FOR_THE_CANVAS = {"edit", "paste", "run", "run_sample"}
"""These would act on a plan that is not in sight while a proposal is."""
_BEHIND = "The plan has just been changed elsewhere, so nothing was done. Look it over, then try again."

_POLL_AFTER_NEWS = 0.03
"""A run of quick steps is shown in batches, so that showing it does not slow it."""
_POLL_HELD = 1.5
"""Someone else may answer a run that waits."""
_LONGEST_WAIT = 0.12
"""How long a poll may wait here for a run's next event. An intention that follows it waits too."""
_NO_MAIL = Mail(studio="", client="", tick=0, intentions=[], is_poll=False, have={}, run=None, selected=[])

_log = logging.getLogger(__name__)


class _Made(NamedTuple):
    key: object
    value: Json
    version: str
    previews: Previews
    """It is kept so that the browser can open them."""


class Mailbox:
    def __init__(self, studio: Studio) -> None:
        self.studio = studio
        self._client = ""
        self._carried_out = 0
        self._replies: list[CarriedOut | Declined] = []
        self._made: dict[str, _Made] = {}
        self._is_live = False

    def answer(self, given: Json) -> Update:
        """`given` is the browser's last mail, or None before its first."""
        studio, mail, refusal = self.studio, _NO_MAIL, None
        studio.refresh()
        try:
            mail = _NO_MAIL if given is None else read_message(Mail, given, "The page's message")
        except InputError as error:
            refusal = f"{error} Reload the page."
        if mail["studio"] == studio.token:
            self._take(mail)
        if mail["studio"] != studio.token:  # an intention may have opened another plan
            mail = _NO_MAIL
        if mail["is_poll"] and self._is_live:
            studio.await_news(_LONGEST_WAIT)
        is_answering = chatting.is_answering(studio) or proposals.is_writing(studio)
        self._is_live = studio.follow_run() or forking.is_trying(studio) or planning.is_writing(studio) or is_answering
        made = {name: self._make(name, part) for name, part in PARTS.items()}
        self._is_live = self._is_live or chatting.is_answering(studio)  # the parts took up other tabs' turns
        changed = {name: each for name, each in made.items() if each.version != mail["have"].get(name)}
        feed = self._feed(mail["run"])
        return {
            "studio": studio.token,
            "client": self._client,
            "tick": mail["tick"],
            "replies": self._replies,
            "refusal": refusal,
            "parts": {name: each.value for name, each in changed.items()},
            "versions": {name: each.version for name, each in changed.items()},
            "run": feed,
            "poll": self._poll(has_news=bool(feed and feed["events"])),
        }

    def _take(self, mail: Mail) -> None:
        if mail["client"] != self._client:
            self._client, self._carried_out, self._replies = mail["client"], 0, []
        self.studio.selected = mail["selected"]
        awaited = {intention["seq"] for intention in mail["intentions"]}
        self._replies = [reply for reply in self._replies if reply["seq"] in awaited]
        for intention in mail["intentions"]:
            if intention["seq"] > self._carried_out and mail["studio"] == self.studio.token:
                self._carried_out = intention["seq"]
                self._replies.append(self._carry_out(intention))

    def _carry_out(self, intention: Intention) -> CarriedOut | Declined:
        seq, name, editor = intention["seq"], intention["do"], self.studio.editor
        if (handler := INTENTIONS.get(name)) is None:
            return Declined(seq=seq, error=f"The Studio knows no request {quote(name)}. Reload the page.")
        try:
            given = restored(self.studio.runner, intention["with"])
            fields = read_message(fields_of(handler), given, f'The request "{name}"')
            with (
                editor.as_seen(intention.get("seen")) if editor else nullcontext(),
                cases.following_renames(self.studio),
            ):
                if editor and editor.is_behind and name not in _EDITS | _FOR_ANY_VERSION:
                    return Declined(seq=seq, error=_BEHIND, is_behind=True)
                if name in _FOR_THE_CANVAS and proposals.awaits_decision(self.studio):
                    return Declined(seq=seq, error="The canvas shows a proposal. Accept or refuse it first.")
                return CarriedOut(seq=seq, value=json.loads(_written(handler(self.studio, **fields))))
        except NeedsConsent as error:
            return Declined(seq=seq, error=str(error), question=error.question)
        except PlanboardError as error:
            return Declined(seq=seq, error=str(error))
        except Exception:  # without a reply, the browser would send it for ever
            _log.exception("The Studio could not carry out %r", name)
            return Declined(seq=seq, error="That failed through an internal error. The server's log has the details.")

    def _feed(self, seen: RunSeen | None) -> RunFeed | None:
        if (run := self.studio.run) is None:
            return None
        seen = seen if seen and seen["id"] == run.id else None
        after = seen["seq"] if seen else 0
        events = preview_events(run.id, self.studio.runner.events(run.id, after)) if after < run.seq else []
        return RunFeed(id=run.id, setup=None if seen else view_setup(run), after=after, events=events)

    def _make(self, name: str, part: Part) -> _Made:
        key = part.key and (self.studio.token, part.key(self.studio))
        if key is None or name not in self._made or self._made[name].key != key:
            previews = Previews()
            text = _written(previews.of(part.value(self.studio), part.places))
            self._made[name] = _Made(key, json.loads(text), blake2b(text.encode(), digest_size=8).hexdigest(), previews)
        return self._made[name]

    def _poll(self, *, has_news: bool) -> float | None:
        if self._is_live:
            return _POLL_AFTER_NEWS if has_news else 0.0
        return _POLL_HELD if self.studio.run and self.studio.run.status in ("waiting", "paused") else None


def _written(value: object) -> str:
    """As JSON, with a dataclass as its fields."""
    return json.dumps(value, default=vars)
