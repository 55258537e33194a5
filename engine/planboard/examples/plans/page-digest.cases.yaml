# The pins are sample data, written for this example. No web page or model gave them.
- name: Two pages
  sample: true
  inputs: {pages: ["https://example.com/kettles", "https://example.com/limescale"]}
  pins:
    notes.0/page: "# Kettles\n\nA kettle boils water sooner than a pan, as its element sits in the water."
    notes.0/summary: A kettle is quicker than a pan.
    notes.1/page: "# Limescale\n\nHard water leaves a chalky crust, which citric acid dissolves."
    notes.1/summary: Citric acid removes the crust that hard water leaves.
    digest: |-
      - A kettle is quicker than a pan (https://example.com/kettles).
      - Citric acid removes limescale (https://example.com/limescale).
  expect: {ran: [notes, digest]}
- name: One page is gone
  sample: true
  inputs: {pages: ["https://example.com/kettles", "https://example.com/gone"]}
  pins:
    notes.0/page: "# Kettles\n\nA kettle boils water sooner than a pan."
    notes.0/summary: A kettle is quicker than a pan.
    digest: A kettle is quicker than a pan (https://example.com/kettles).
  failures: {notes.1/page: example.com answered 404 Not Found.}
  expect: {ran: [notes, digest]}
