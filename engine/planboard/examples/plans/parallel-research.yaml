name: Parallel research
description: >-
  Three look-ups run at once and meet in one briefing, which is still written if Wikipedia fails. Needs a model and a
  Tavily key.
inputs:
  topic: heat pumps
steps:
  - id: E1
    name: Background
    description: What the topic is.
    tool: wikipedia
    args: "#topic"
    on_error: END
  - id: E2
    name: Benefits
    description: What speaks for it.
    tool: search
    args: "benefits of #topic"
  - id: E3
    name: Drawbacks
    description: What speaks against it.
    tool: search
    args: "drawbacks of #topic"
  - id: E4
    name: Write the briefing
    tool: solve
    args: "Write a briefing of five sentences on #topic, with both sides, and name your sources."
