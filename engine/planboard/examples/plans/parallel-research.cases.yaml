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
  sample: true
  inputs: {topic: heat pumps}
  pins:
    E2: A heat pump can also cool a house.
    E3: A heat pump costs more to install than a boiler.
    E4: A heat pump can also cool a house, but costs more to install than a boiler.
  failures: {E1: Wikipedia did not answer.}
  expect: {ran: [E4], failed: [E1]}
