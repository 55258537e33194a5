"""What can be wrong with a conversation."""

from collections.abc import Iterator

from ..chat import HISTORY, Chat
from ..problems import Fix, Problem, did_you_mean
from ..values import quote
from .subject import Subject, warning

_PATH = ("chat",)


def chat_problems(subject: Subject) -> Iterator[Problem]:
    structure = subject.structure
    if (chat := structure.plan.chat) is None:
        return
    yield from _message_problems(subject, chat)
    yield from _unread_problems(subject, chat)
    for step in structure.plan.steps:
        if HISTORY in (step.id, step.save_as):
            message = f'In a conversation, #history is the earlier turns. Give {step.id} another name than "history".'
            yield Problem("chat-history", message, step.id, ("steps", step.position))
    for name in chat.keep:
        if name in (HISTORY, chat.input):
            yield Problem("chat-keep", f'#{name} is set anew for each turn. Remove it from "keep".', path=_PATH)
        elif name in structure.steps:
            message = f'"keep" names the step {name}. Give that step a "save_as" name, and keep that name.'
            yield Problem("chat-keep", message, path=_PATH)
        elif name not in structure.plan.inputs:
            advice = did_you_mean(name, structure.writers) or ' Add "save_as" to the step that gives it.'
            yield Problem("chat-keep", f'"keep" names {quote(name)}, which no step saves.{advice}', path=_PATH)


def _message_problems(subject: Subject, chat: Chat) -> Iterator[Problem]:
    plan = subject.structure.plan
    own = [name for name in plan.inputs if name not in (*chat.supplied, HISTORY)]
    if chat.input and chat.input not in own:
        advice = did_you_mean(chat.input, own)
        add = Fix(f'Add the input "{chat.input}"', {"op": "set_input", "name": chat.input})
        can_add = not advice and chat.input.isidentifier() and chat.input not in subject.structure.names.all
        message = f'"chat" names {quote(chat.input)}, which is no input that could take a message.{advice}'
        yield Problem("chat-input", message, path=_PATH, fix=add if can_add else None)
    elif chat.input in plan.form and plan.form[chat.input].takes_files:
        message = f"#{chat.input} takes files, so it cannot take the message. Name an input that takes text."
        yield Problem("chat-input", message, path=_PATH)


def _unread_problems(subject: Subject, chat: Chat) -> Iterator[Problem]:
    """A model replies all the same, so nothing else shows that it never saw what the person sent."""
    structure, plan = subject.structure, subject.structure.plan
    models = [step for step in plan.steps if (spec := structure.catalog.find(step.tool)) and spec.takes_history]
    if not models:
        return
    losses = {name: "attached files are ignored" for name, field in plan.form.items() if field.takes_files}
    losses[chat.input] = "the reply ignores the message"
    if not chat.keep:  # kept values may be all the memory that is wanted
        losses[HISTORY] = "each reply forgets the earlier messages"
    last = models[-1]
    for name, loss in losses.items():
        if name in plan.inputs and name not in structure.all_reads:
            fix = Fix(
                f"Give #{name} to {last.id}", {"op": "connect", "source": name, "port": "output", "target": last.id}
            )
            yield warning("chat-unread", f"No step reads #{name}, so {loss}.", last, ("steps", last.position), fix)
