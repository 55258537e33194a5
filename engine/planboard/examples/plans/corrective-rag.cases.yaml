# The pins are sample data, written for this example. No search or model gave them. The manual is really searched.
- name: Found with other words
  sample: true
  inputs: {question: "How do I get rid of the white crust inside my kettle?"}
  pins:
    grade@1: unrelated
    rewrite@1: descale limescale
    grade@2: relevant
    answer: Boil half a litre of water with two tablespoons of citric acid, wait 20 minutes and rinse twice (kettle-care.md).
  expect:
    result: {of: "#sources", contains: citric acid}
    ran: [rewrite, answer]
    skipped: [web]
- name: Found at once
  sample: true
  inputs: {question: "How long does the warranty last?"}
  pins:
    grade: relevant
    answer: Two years from the day of purchase (kettle-warranty.md).
  expect:
    result: {of: "#sources", contains: two years}
    skipped: [rewrite, web]
- name: Only on the web
  sample: true
  inputs: {question: "How hot should water be for green tea?"}
  pins:
    grade: unrelated
    rewrite@1: green tea water temperature
    rewrite@2: best temperature to brew green tea
    web: |-
      [1] Sample result (https://example.com/green-tea)
      Brew green tea at about 80 °C. Boiling water makes it bitter.
    answer: About 80 °C (example.com/green-tea).
  expect:
    result: {of: "#sources", contains: 80 °C}
    ran: [rewrite, web]
