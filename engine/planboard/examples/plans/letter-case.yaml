name: Letter case
description: Three Python functions and one route. Try LangGraph, LANGgRAPH, AAaa or AA11, and watch the path change.
inputs:
  original: LANGgRAPH
steps:
  - id: T1
    name: Sort the letters
    tool: detect_upper
    args: {original: "#original"}
    save_as: meta
  - id: T1D
    name: Mostly capitals?
    description: With under half in capitals, the answer is the text in lower case. Otherwise go on.
    tool: majority_check
    args: {meta: "#meta", original: "#original"}
    route: {进入第二步: T2, "*": END}
  - id: T2
    name: Pick the larger group
    tool: compare_and_pick
    args: {meta: "#meta"}
