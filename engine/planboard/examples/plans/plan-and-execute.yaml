name: Plan and execute
description: >-
  A model plans how to answer a customer, sees what its steps found, and plans on where that was not enough. Needs a
  model: add one under Settings.
inputs:
  question: I bought my kettle 19 months ago, and its switch has broken. For how many more months can I claim?
steps:
  - id: research
    name: Plan, look up, plan again
    description: Each round's steps appear as the model writes them. Add review, to edit a round before it runs.
    tool: planner
    args:
      task: "Answer this customer from our documents, and do not guess: #question"
      tools: [retrieve, calculator]
      rounds: 3
