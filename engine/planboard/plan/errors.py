"""Errors whose message is a sentence for the user, split by when they arise."""


class PlanboardError(RuntimeError):
    """Shown as it is, with no traceback. LangGraph's server would hide the message of a plain Exception."""


class InputError(PlanboardError):
    """A file, argument or request is refused before anything runs."""


class StepError(PlanboardError):
    """A step fails while it runs."""


class StorageError(PlanboardError):
    """The workspace's files or database cannot be read or written."""
