name: Supervisor with two agents
description: A supervisor hands tasks to a reader of the manual and to a reckoner, until there is enough. Needs a model.
inputs: {question: "How much citric acid do I need to descale the kettle for a year?"}
steps:
  - id: lead
    name: Supervisor
    tool: llm
    args:
      system: >-
        You lead a reader, who searches the kettle's manual, and a reckoner, who calculates. Choose who is next, and
        write a task with all the facts that it needs. Once there is enough for an answer, choose "nobody".
      prompt: "Question: #question\nThe reader found: #{reader@all}\nThe reckoner found: #{reckoner@all}"
      schema:
        type: object
        properties: {next: {enum: [reader, reckoner, nobody]}, task: {type: string}}
        required: [next, task]
    route:
      - {when: {of: "#lead.next", equals: reader}, to: reader}
      - {when: {of: "#lead.next", equals: reckoner}, to: reckoner}
      - {to: answer}
  - id: reader
    name: Reader
    tool: agent
    args: {task: "#lead.task", tools: [retrieve]}
    route: [{to: lead, repeat: 2}, {to: answer}]
  - id: reckoner
    name: Reckoner
    tool: agent
    args: {task: "#lead.task", tools: [calculator]}
    route: [{to: lead, repeat: 2}, {to: answer}]
  - id: answer
    name: Answer
    tool: llm
    args: "Answer briefly: #question\nFrom the manual: #{reader@all}\nWorked out: #{reckoner@all}"
result: "#answer"
