from planboard.plan.edits import apply_edit
from tests.edits.random_edits import CATALOG


def edited(document, *edits):
    return apply_edit(document, {"op": "several", "edits": list(edits)}, CATALOG)


def plan(*steps, **keys):
    return {"steps": list(steps), **keys}


def text(step_id, args="x", **keys):
    return {"id": step_id, "tool": "text", "args": args, **keys}


def step(document, step_id):
    return next(each for each in document["steps"] if each["id"] == step_id)


def edge(source, target, kind, rule=None):
    return {"source": source, "target": target, "kind": kind, "rule": rule}


def connect(source, port, target):
    return {"op": "connect", "source": source, "port": port, "target": target}
