"""Models that call tools. Each reply follows from the request alone, so a repeated request gets the same one."""

import json
import random

from .openai import calling


def wandering(request):
    """For a few turns it makes good calls, failing ones and malformed ones, and then says all that it was told."""
    messages = request.json["messages"]
    rng, turn = random.Random(request.prompt), sum(each["role"] == "assistant" for each in messages)
    if turn >= rng.randint(2, 4):
        return json.dumps([each["content"] for each in messages if each["role"] == "tool"])
    kinds = [
        *(("note", {"value": f"#a {turn}.{at}"}) for at in range(3)),
        ("is_even", {"value": turn}),
        ("needs_file", {"name": f"absent {turn}"}),
        ("note", '{"value'),
        ("count", {"name": "unlisted"}),
    ]
    reply = calling(*rng.sample(kinds, rng.randint(1, 3)), text=rng.choice(["", "Let me see."]))
    for piece in reply.text:
        if isinstance(piece, dict):
            piece["tool_calls"][0].pop("id", None)
    return reply
