- name: Outage
  inputs: {ticket: "Urgent: nobody can sign in."}
  expect: {result: {contains: on-call engineer}, ran: [E2]}
- name: An emergency wins over a refund
  inputs: {ticket: "I need a refund before the bank closes, so this is urgent."}
  expect: {ran: [E2], skipped: [E3]}
- name: Double charge
  inputs: {ticket: I was charged twice. Please refund one payment.}
  expect: {result: {contains: billing team}, ran: [E3]}
- name: Export fails
  inputs: {ticket: The export stops with error 502.}
  expect: {result: {contains: support engineer}, ran: [E4]}
- name: Anything else
  inputs: {ticket: "Do you ship to Norway?"}
  expect: {result: {contains: two days}, ran: [E5]}
