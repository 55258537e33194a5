# The pins are sample data, written for this example. No search or model gave them. The manual is really searched.
- name: Found with other words
  sample: true
  inputs: {question: "How do I get rid of the white crust inside my kettle?"}
  pins:
    E3@1: unrelated
    E4@1: descale limescale
    E3@2: relevant
    E6: Boil half a litre of water with two tablespoons of citric acid, wait 20 minutes and rinse twice (kettle-care.md).
  expect:
    result: {of: "#sources", contains: citric acid}
    ran: [E4, E6]
    skipped: [E5]
- name: Found at once
  sample: true
  inputs: {question: "How long does the warranty last?"}
  pins:
    E3: relevant
    E6: Two years from the day of purchase (kettle-warranty.md).
  expect:
    result: {of: "#sources", contains: two years}
    skipped: [E4, E5]
- name: Only on the web
  sample: true
  inputs: {question: "How hot should water be for green tea?"}
  pins:
    E3: unrelated
    E4@1: green tea water temperature
    E4@2: best temperature to brew green tea
    E5: |-
      [1] Sample result (https://example.com/green-tea)
      Brew green tea at about 80 °C. Boiling water makes it bitter.
    E6: About 80 °C (example.com/green-tea).
  expect:
    result: {of: "#sources", contains: 80 °C}
    ran: [E4, E5]
