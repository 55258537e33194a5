name: Writer and critic
description: A critic sends each draft back with advice, until it is good or four have been written. Needs a model.
inputs:
  brief: Tell our customers in two sentences that the shop is closed on Monday for stocktaking.
steps:
  - id: draft
    name: Write
    description: From the second lap on, it sees its last draft and the critic's advice.
    tool: llm
    args: |-
      Write the text that this brief asks for, and nothing else: #brief

      Your last draft, if there is one: #draft
      The critic's advice on it: #critic.advice
  - id: critic
    name: Criticise
    description: It remembers its earlier verdicts, so that it does not go back on them.
    tool: llm
    args:
      prompt: |-
        Does the draft meet the brief? If not, give one piece of advice.

        Brief: #brief
        Draft: #draft
        Your earlier verdicts: #{critic@all}
      schema:
        type: object
        properties: {good: {type: boolean}, advice: {type: string}}
        required: [good, advice]
    route:
      - {when: {of: "#critic.good", equals: false}, to: draft, repeat: 3}
      - {to: END}
result: "#draft"
