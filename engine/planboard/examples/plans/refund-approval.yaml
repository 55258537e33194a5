name: Refund with approval
description: A refund of up to 100 goes straight through. A larger one waits for a person, who can correct or reject it.
inputs:
  order: A-1042
  price: 60
  quantity: 4
steps:
  - id: E1
    name: Work out the refund
    tool: calculator
    args: "#price * #quantity"
    route:
      - when: {le: 100}
        to: E2
      - to: E3
  - id: E2
    name: Refund at once
    tool: text
    args: "We have refunded #E1 for order #order."
    save_as: outcome
    route: E5
  - id: E3
    name: Refund if approved
    description: A real plan would call the payment service here. A rejection takes the error route.
    tool: text
    args: "We have refunded #E1 for order #order."
    approve: true
    save_as: outcome
    route: E5
    on_error: E4
  - id: E4
    name: Decline
    tool: text
    args: "We cannot refund order #order."
    save_as: outcome
    route: E5
  - id: E5
    name: Tell the customer
    tool: text
    args: "Dear customer: #outcome"
