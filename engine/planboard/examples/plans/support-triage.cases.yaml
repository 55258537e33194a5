- name: Outage
  inputs: {ticket: We have an outage and nobody can sign in.}
  expect: {result: {contains: on-call engineer}, ran: [E2]}
- name: An emergency wins over a refund
  inputs: {ticket: "Urgent: refund the payment before the bank closes."}
  expect: {ran: [E2], skipped: [E3]}
- name: Double charge
  inputs: {ticket: I was charged twice for my order.}
  expect: {result: {contains: billing team}, ran: [E3]}
- name: Refund, in Chinese
  inputs: {ticket: 我想申请退款}
  expect: {ran: [E3]}
- name: Lost password
  inputs: {ticket: I forgot my password.}
  expect: {result: {contains: support engineer}, ran: [E4]}
- name: Anything else
  inputs: {ticket: "Do you ship to Norway?"}
  expect: {result: {contains: two days}, ran: [E5]}
