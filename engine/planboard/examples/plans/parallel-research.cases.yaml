# The pins are sample data, written for this example. No search or model gave them.
- name: Heat pumps
  sample: true
  inputs: {topic: heat pumps}
  pins:
    E1: |-
      [1] Sample article (https://example.com/heat-pump)
      A heat pump uses electricity to move heat from a colder place to a warmer one.
    E2: |-
      [1] Sample result (https://example.com/benefits)
      A heat pump delivers more heat than the electricity that it uses, and can also cool a house.
    E3: |-
      [1] Sample result (https://example.com/drawbacks)
      It costs more to install than a boiler, and is less efficient in deep cold.
    E4: >-
      A heat pump moves heat instead of making it (example.com/heat-pump). It delivers more heat than the electricity
      that it uses. It can also cool a house (example.com/benefits). It costs more to install than a boiler. It is less
      efficient in deep cold (example.com/drawbacks).
  expect: {ran: [E1, E2, E3, E4]}
- name: Wikipedia fails
  notes: The Wikipedia step refuses an empty topic, so its error route is taken with no network.
  sample: true
  inputs: {topic: ""}
  pins: {E2: Nothing was found., E3: Nothing was found., E4: There are no sources to write from.}
  expect: {ran: [E4], failed: [E1]}
