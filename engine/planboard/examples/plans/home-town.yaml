name: Home town research
description: >-
  One search finds a champion, and the next finds where he is from. Needs a model and a Tavily key: add both under
  Settings.
inputs:
  year: 2024
steps:
  - id: E1
    name: Search for the winner
    description: Find who won the men's singles that year.
    tool: search
    args: "#year Australian Open men's singles champion"
  - id: E2
    name: Search for his home town
    description: Find where the winner grew up.
    tool: search
    args: "exact hometown of #E1"
  - id: E3
    name: Answer
    tool: solve
    args: "What is the home town of the winner of the men's singles at the #year Australian Open?"
