name: Plan and execute
description: >-
  A model plans how to answer a customer, and plans on from what its steps find. Needs a model.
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
