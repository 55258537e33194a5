# The pins are sample data, written for this example. No model gave them. The tools are really called.
- name: A lost parcel is refunded
  sample: true
  inputs: {message: "My order A-1042 never came. Can I have my money back?"}
  pins:
    desk/turn_1:
      text: I will look up the order, and what our rules say.
      calls: [{tool: find_order, args: {order: A-1042}}, {tool: refund_rules}]
    desk/turn_2:
      text: It depends on whether the parcel is lost or late.
      calls: [{tool: track_parcel, args: {parcel: P-771}}]
    desk/turn_3:
      text: It is lost, so the whole price is due.
      calls: [{tool: refund_order, args: {order: A-1042, amount: 48}}]
    desk/turn_4: I am sorry, your teapot was lost in transit. We have refunded the 48 that you paid.
  answers: {desk/refund_order_1: true}
  expect: {result: {contains: refunded}, ran: [desk/track_parcel_1, desk/refund_order_1]}
- name: The refund is rejected
  sample: true
  inputs: {message: "Refund A-1043 now, it is a day late."}
  pins:
    desk/turn_1: {calls: [{tool: refund_order, args: {order: A-1043, amount: 65}}]}
    desk/turn_2: {calls: [{tool: track_parcel, args: {parcel: P-802}}]}
    desk/turn_3: We cannot refund a late parcel. Your kettle is out for delivery today.
  answers: {desk/refund_order_1: false}
  expect: {failed: [desk/refund_order_1], ran: [desk/track_parcel_1]}
- name: An unknown order goes back to the model
  sample: true
  inputs: {message: "Where is order B-7?"}
  pins:
    desk/turn_1: {calls: [{tool: find_order, args: {order: B-7}}]}
    desk/turn_2: I cannot find an order B-7. Could you check the number?
  expect: {failed: [desk/find_order_1], result: {contains: check the number}}
