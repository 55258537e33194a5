# The pins are sample data, written for this example. No model gave them.
- name: A report with two tasks
  sample: true
  pins:
    each.0/point: The new kettles passed their safety tests early.
    each.0/kind: news
    each.1/point: Loose lids have pushed returns up to 4%.
    each.1/kind: task
    each.1/task: Mara asks the supplier for a stiffer hinge by Friday.
    each.2/point: The Leeds shop opens in June.
    each.2/kind: task
    each.2/task: Tom signs the lease by the end of May.
    summary: |-
      The new kettles passed their safety tests early, but loose lids have pushed returns up to 4%. The Leeds shop opens in June.

      - Mara asks the supplier for a stiffer hinge by Friday.
      - Tom signs the lease by the end of May.
  expect: {ran: [each.1/task, each.2/task, summary], skipped: [each.0/task]}
- name: Only news
  sample: true
  inputs: {text: Sales were flat in April.}
  pins: {each/point: April's sales were flat., each/kind: news, summary: Sales were flat in April. There are no tasks.}
  expect: {ran: [each/note], skipped: [each/task]}
