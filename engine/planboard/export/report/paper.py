"""A report as a plain page: for a printer, and for a preview that runs no script, as a phone's mail app has."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from markupsafe import Markup

from ...plan.chat import HISTORY
from ...plan.files import files_in_text, with_file_names
from ...plan.model import GROUP
from ...plan.values import Json, as_text, structured
from ...plan.view import Card, PlanView
from ...run.model.events import Mark
from ...run.model.paths import general_name
from ...run.model.records import Frame, Run, StepRecord
from ...runtime.turns import turns_in
from ..diagram.svg import write_svg
from .flow import Origin

_EVIDENCE_CHARACTERS = 2_000
_ANSWER_CHARACTERS = 20_000
"""Where a script runs, it puts the whole answer in its place."""


def write_paper(title: str, view: PlanView, plans: Mapping[str, PlanView], run: Run, sources: list[Origin]) -> Markup:
    walked = [(general_name(frame.key(record)[0]), record) for frame, record in run.walk()]
    calls = ((name, call) for name, record in walked if record["tool"] == GROUP for call in record["calls"].values())
    groups = {name: plans[plan_id] for name, call in calls if (plan_id := call.get("plan"))}
    views = {"": view} | {f"{name}/": each for name, each in groups.items()}
    unused = {prefix + card["id"] for prefix, each in views.items() for card in each["cards"]}
    unused -= {name for name, record in walked if record["started"]}
    started = run.state["started"]
    facts = [
        f"Run {run.id}",
        run.status,
        f"{datetime.fromtimestamp(started, UTC):%d %B %Y, %H:%M} UTC" if started else "",
    ]
    parts = [
        Markup("<h1>{}</h1><p class=facts>{}</p>").format(title, " · ".join(each for each in facts if each)),
        *_inputs(view),
        *_outcome(run, sources),
        Markup("<figure>{}</figure><h2>Steps</h2>").format(
            Markup(write_svg({**view, "name": ""}, groups, faded=unused))
        ),
        *_steps(view, plans, run, run.root),
    ]
    return Markup('<article class="pb-paper">{}</article>').format(Markup("\n").join(parts))


def _inputs(view: PlanView) -> Iterator[Markup]:
    """A conversation's earlier turns come first, as they were said."""
    texts = {each["name"]: each["text"] for each in view["inputs"]}
    if "chat" in view and isinstance(history := structured(texts[HISTORY] or ""), list):
        del texts[HISTORY]
        for said in turns_in(history):
            yield Markup("<h2>Earlier: {}</h2><pre>{}</pre>").format(_cut(said.message), _cut(said.reply))
    yield from (Markup("<h2>{}</h2><pre>{}</pre>").format(name, _cut(text)) for name, text in texts.items())


def _outcome(run: Run, sources: list[Origin]) -> Iterator[Markup]:
    marks = _marks(run.marks)
    if run.status == "done":
        answer = _shortened(with_file_names(run.result), _ANSWER_CHARACTERS)
        yield Markup("<h2>Answer {}</h2><pre class=answer>{}</pre>").format(marks, answer)
    else:
        error = _shortened(run.error or f"The run is {run.status}.", _ANSWER_CHARACTERS)
        yield Markup("<h2>No answer {}</h2><pre>{}</pre>").format(marks, error)
    found = (each for source in sources for each in source["cited"])
    cited = {(each["address"], each.get("page")): each["title"] for each in found}
    if cited:
        lines = (
            f"{title}: " * (title != address) + address + f", page {page}" * bool(page)
            for (address, page), title in cited.items()
        )
        yield Markup("<h2>Sources</h2><ol>{}</ol>").format(Markup().join(map(Markup("<li>{}</li>").format, lines)))


def _steps(view: PlanView, plans: Mapping[str, PlanView], run: Run, frame: Frame) -> Iterator[Markup]:
    added = [each["card"] for record in frame.records.values() if (each := record["added"])]
    cards = {card["id"]: card for card in [*added, *view["cards"]]}
    for record in frame.steps:
        yield _step(frame.key(record)[0], cards[record["id"]], record)
        for child in run.children(frame, record):
            inner = _steps(plans[record["calls"][child.item]["plan"] or ""], plans, run, child)
            yield Markup("<div class=children>{}</div>").format(Markup("\n").join(inner))


def _step(path: str, card: Card, record: StepRecord) -> Markup:
    title = f"#{path} {card['name']}".strip() + f", lap {record['lap']}" * (record["lap"] > 1)
    lines = [Markup("<p>{}</p>").format(f"{card['description']} {record['why']}".strip())]
    if record["error"] or record["produced"]:
        lines.append(Markup("<pre>{}</pre>").format(_cut(record["error"] or record["output"])))
    taken = (each for each in card["ports"] if each["id"] == ("error" if record["error"] else record["rule"]))
    if record["to"] and (port := next(taken, None)):
        reason = " (no other rule held)" * (port["id"] != 0) if port["is_fallback"] else f" ({port['label']})"
        chosen = " (chosen by a person)" if "forced" in record["marks"] else reason
        lines.append(Markup("<p>Went on to {}{}.</p>").format(", ".join(record["to"]), chosen))
    return Markup('<section class="{0}"><h3>{1} <small>{2} · {0}</small> {3}</h3>{4}</section>').format(
        record["status"], title, card["tool"], _marks(record["marks"]), Markup().join(lines)
    )


def _marks(marks: list[Mark]) -> Markup:
    return Markup(" ").join(Markup("<mark>{}</mark>").format(mark.replace("-", " ")) for mark in marks)


def _cut(value: Json) -> str:
    text = with_file_names(structured(value) if any(files_in_text(as_text(value))) else value)
    return _shortened(text, _EVIDENCE_CHARACTERS)


def _shortened(text: str, length: int) -> str:
    rest = len(text) - length
    return text if rest <= 0 else f"{text[:length]}… ({rest:,} more characters in the replay)"
