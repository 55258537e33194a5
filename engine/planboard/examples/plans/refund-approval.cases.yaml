- name: Exactly 100 needs no approval
  inputs: {order: "007", price: 25, quantity: 4}
  expect: {result: {contains: refunded 100 for order 007}, ran: [E2], skipped: [E3]}
- name: Approved
  inputs: {order: A-1042, price: 60, quantity: 4}
  answers: {E3: true}
  expect: {result: {contains: refunded 240}, ran: [E3], skipped: [E4]}
- name: Rejected
  inputs: {order: A-1043, price: 900, quantity: 1}
  answers: {E3: false}
  expect: {result: {contains: cannot refund}, ran: [E4], failed: [E3]}
