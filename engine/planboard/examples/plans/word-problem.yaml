name: Word problem
description: >-
  How many of 157 books are on the third shelf? The second has 10 fewer than twice the first, the third 8 fewer still.
steps:
  - id: E1
    name: First shelf
    description: Call the first shelf x, and solve for the total.
    tool: calculator
    args: "Solve x + (2x - 10) + ((2x - 10) - 8) = 157"
  - id: E2
    name: Second shelf
    description: Double the first shelf and take away 10.
    tool: calculator
    args: "2 * #E1 - 10"
  - id: E3
    name: Third shelf
    description: Take 8 from the second shelf.
    tool: calculator
    args: "#E2 - 8"
