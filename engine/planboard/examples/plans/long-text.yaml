name: A long text, part by part
description: >-
  A group of steps runs for each paragraph. It finds the point, and works out a task only where there is one. Needs a
  model.
inputs:
  text: |-
    The new kettle line passed its safety tests in March, a month ahead of plan.

    Returns rose to four in a hundred, mostly for loose lids. Mara will ask the supplier for a stiffer hinge by Friday.

    The shop in Leeds opens in June. Tom has to sign the lease before the end of May.
steps:
  - id: parts
    name: Split into paragraphs
    tool: python
    args: {code: '[part for part in text.split("\n\n") if part.strip()]', text: "#text"}
  - id: each
    name: Read each part
    for_each: "#parts"
    steps:
      - {id: point, name: Find the point, tool: llm, args: "Give the point of this in one sentence: #item"}
      - id: kind
        name: Is there a task?
        tool: classify
        args: {text: "#item", labels: [task, news]}
        route: {task: task, news: END}
      - {id: task, name: Word the task, tool: llm, args: "Say who must do what, and by when: #item"}
      - {id: note, name: Note it down, tool: text, join: any, args: "#point #task"}
  - id: summary
    name: Write the summary
    tool: llm
    args: "Write a short summary from these notes, and list the tasks at its end: #each"
