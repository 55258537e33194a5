# The pins are sample data, written for this example. No model gave them. Remove them to test your own model.
- name: Better the second time
  sample: true
  inputs: {brief: Tell our customers in two sentences that the shop is closed on Monday for stocktaking.}
  pins:
    draft@1: We are closed on Monday.
    critic@1: {good: false, advice: "Say why, and when you open again."}
    draft@2: We are closed on Monday for stocktaking. See you on Tuesday!
    critic@2: {good: true, advice: ""}
  expect: {result: {contains: stocktaking}}
- name: Good at once
  sample: true
  inputs: {brief: Thank a customer for her order in one sentence.}
  pins:
    draft: Thank you for your order, which is already being packed.
    critic: {good: true, advice: ""}
  expect: {result: {contains: thank you}}
- name: Never good enough
  sample: true
  inputs: {brief: Describe our whole catalogue in three words.}
  pins:
    draft: Kettles, cups, tea.
    critic: {good: false, advice: It leaves out the spoons.}
  expect: {result: "Kettles, cups, tea."}
