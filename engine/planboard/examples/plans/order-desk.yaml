name: Order desk
description: An agent looks into a complaint with four tools, and a refund waits for a person. Needs a model.
inputs:
  message: My order A-1042 never came. Can I have my money back?
steps:
  - id: desk
    name: Help the customer
    tool: agent
    args:
      system: You work at a shop's order desk. Check the facts and the rules before you refund. Reply in two sentences.
      task: "#message"
      tools: [find_order, track_parcel, refund_rules, refund_order]
      approve: [refund_order]
