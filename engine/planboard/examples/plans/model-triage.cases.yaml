# The pins are sample data, written for this example. No model gave them. Remove them to test your own model.
- name: A crash
  sample: true
  inputs: {ticket: The app closes whenever I open an invoice.}
  pins:
    E1: technical
    E3: Please update the app and open the invoice again. If it still closes, send us the invoice's number.
  expect: {ran: [E3], skipped: [E2, E4]}
- name: A double charge
  sample: true
  inputs: {ticket: I was charged twice this month.}
  pins:
    E1: billing
    E2: We are checking both payments. You will hear from us by tomorrow.
  expect: {ran: [E2], skipped: [E3, E4]}
- name: Neither
  sample: true
  inputs: {ticket: "Are you hiring?"}
  pins: {E1: other}
  expect: {result: {contains: within two days}, ran: [E4]}
