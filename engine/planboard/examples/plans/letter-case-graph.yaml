name: Letter case as a StateGraph
description: A LangGraph graph in Python, watched node by node. Open your own with "planboard open graph.py".
inputs:
  original: LANGgRAPH
steps:
  - id: letters
    name: Letter case
    tool: letter_case_graph
    args: {original: "#original"}
result: "#letters.result"
