"""Plan files in the styles that people write. Every comment that starts with "keep" must outlive any edit."""

import json

from planboard.formats.planfile import read

HAND_WRITTEN = """\
# keep: the support desk's plan
name: 'Support triage'   # shown on the card
inputs:
  ticket: Refund me please
steps:
  - tool: classify
    id: E1
    args:
      text: "#ticket"
      labels: [billing, tech]
    route:
      billing: E2  # money
      "*": E3

  # keep: the two branches

  - id: E2
    tool: llm
    args: |
      Be brief.
      Answer #ticket
    save_as: reply
    route: E4

  - {id: E3, tool: text, args: "#ticket", save_as: reply, route: E4}  # the rest

  # The last word.
  - id: E4
    tool: text
    args: Dear customer

layout:
  E1: [0, 80]
  E2: [300, 0]
# keep: the end
"""

STYLES = {
    "hand-written": HAND_WRITTEN,
    "windows": HAND_WRITTEN.replace("\n", "\r\n"),
    "json": json.dumps(read(HAND_WRITTEN).document, indent=4),
    "empty": "steps: []  # keep\n",
    "unindented": """\
%YAML 1.2
---
description: >-
    A long text that is folded
    over two lines.
# keep: steps
steps:
-   id: E1
    tool: text
    args:
    - |+
        kept lines

    depends_on:
-
    id: E2
    tool: wait
    args: [
        1,   # seconds
        "#E1",
    ]
    route:
    -   when: done
        to: END
    -   to: E1
        repeat: 2
    # retries: 2
...
# keep: no line break at the end""",
    "flow": """\
# keep
{name: Flow, steps: [
  {id: E1, tool: text, args: one},  # first
  {id: E2, tool: text,
   args: '#E1'}
]}
""",
    "anchors": """\
steps:
  - &first
    id: E1
    tool: llm
    args: &greeting {prompt: Hello}
    retries: 1
  # keep

  - <<: *first
    id: E2
  - id: E3
    tool: !!str llm
    args: *greeting
""",
}
