name: Word problem
description: >-
  Three shelves hold 157 books. The middle one has 10 fewer than twice the top one, and the bottom one 8 fewer than
  the middle one. How many are on the bottom shelf?
inputs:
  books: 157
steps:
  - id: E1
    name: Top shelf
    description: Call the top shelf x, and solve for the total.
    tool: calculator
    args: "Solve x + (2x - 10) + ((2x - 10) - 8) = #books"
  - id: E2
    name: Middle shelf
    description: Double the top shelf and take away 10.
    tool: calculator
    args: "2 * #E1 - 10"
  - id: E3
    name: Bottom shelf
    description: Take 8 from the middle shelf.
    tool: calculator
    args: "#E2 - 8"
