# The pins stand for the model's replies. They are sample data, written for this example. The steps in them really run.
- name: A second round after a failed sum
  sample: true
  pins:
    research/turn_1: |-
      Plan: Look up how long the warranty lasts, and what it covers.
      #E1 = retrieve[warranty length and cover for the switch]
      Plan: Take the kettle's age from that.
      #E2 = calculator[#E1 - 19]
    research/turn_2: |-
      Plan: The warranty is given in words, as two years. Turn that into months.
      #E3 = calculator[2 * 12]
      Plan: Take the kettle's age from that.
      #E4 = calculator[#E3 - 19]
    research/turn_3: >-
      Answer: The two-year warranty covers the switch, so you can claim for 5 more months. Send us the receipt and the
      serial number from under the base.
  expect:
    result: {contains: 5 more months}
    ran: [research/E1, research/E3, research/E4]
- name: One round is enough
  sample: true
  inputs: {question: "Can the kettle go in the dishwasher?"}
  pins:
    research/turn_1: |-
      Plan: Look up how to clean it.
      #E1 = retrieve[dishwasher]
    research/turn_2: "Answer: No. Never put the kettle or its base in a dishwasher."
  expect: {result: {contains: Never}, ran: [research/E1]}
