name: Support triage
description: Ordered rules send a ticket to one of four desks, and the branches meet again in one reply.
inputs:
  ticket: I was charged twice for my order. Please refund one payment.
steps:
  - id: E1
    name: Read the ticket
    description: The first rule that holds decides, so an urgent ticket wins over all else.
    tool: text
    args: "#ticket"
    route:
      - when: {contains: urgent}
        to: E2
      - when: {contains: refund}
        to: E3
      - when: {contains: error}
        to: E4
      - to: E5
  - id: E2
    name: On call
    tool: text
    args: Our on-call engineer will contact you within 15 minutes.
    save_as: promise
    route: E6
  - id: E3
    name: Billing
    tool: text
    args: Our billing team will check the payment today.
    save_as: promise
    route: E6
  - id: E4
    name: Tech support
    tool: text
    args: A support engineer will look into it within a day.
    save_as: promise
    route: E6
  - id: E5
    name: Front desk
    tool: text
    args: We will answer within two days.
    save_as: promise
    route: E6
  - id: E6
    name: Reply
    tool: text
    args: "Thank you for writing. #promise"
