# The pins are sample data, written for this example. No search or model gave them.
- name: The 2024 champion
  sample: true
  inputs: {year: 2024}
  pins:
    E1: |-
      Short answer: Jannik Sinner won the 2024 Australian Open.

      [1] Sample result (https://example.com/australian-open-2024)
      Jannik Sinner beat Daniil Medvedev in five sets to win the 2024 Australian Open.
    E2: |-
      [1] Sample result (https://example.com/jannik-sinner)
      Jannik Sinner was born in Innichen and grew up in Sexten, in South Tyrol, Italy.
    E3: Sexten, in South Tyrol, Italy.
  expect: {result: {contains: Sexten}, ran: [E1, E2, E3]}
