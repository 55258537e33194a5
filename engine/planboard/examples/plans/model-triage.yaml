name: Triage by a model
description: A model labels the ticket, and the label picks who drafts the reply. Needs a model.
inputs:
  ticket: The app closes whenever I open an invoice.
steps:
  - id: E1
    name: Classify
    tool: classify
    args: {text: "#ticket", labels: [billing, technical, other]}
    route: {billing: E2, technical: E3, "*": E4}
  - id: E2
    name: Billing draft
    tool: llm
    args:
      system: You work at a billing desk. Reply in two sentences, with no greeting, and promise no money.
      prompt: "#ticket"
    save_as: draft
    route: E5
  - id: E3
    name: Technical draft
    tool: llm
    args:
      system: You are a support engineer. Suggest one thing to try, in two sentences, with no greeting.
      prompt: "#ticket"
    save_as: draft
    route: E5
  - id: E4
    name: Hand over
    tool: text
    args: A colleague will answer within two days.
    save_as: draft
    route: E5
  - id: E5
    name: Reply
    tool: text
    args: "Thank you for writing. #draft"
