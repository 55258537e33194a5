# The pins are sample data, written for this example. No model gave them. The agents' tools are really called.
- name: Both agents help
  sample: true
  inputs: {question: "How much citric acid do I need to descale the kettle for a year?"}
  pins:
    lead@1: {next: reader, task: "How much citric acid does one descaling take, and how often is it due?"}
    reader/turn_1: {calls: [{tool: retrieve, args: {query: descale citric acid}}]}
    reader/turn_2: Two tablespoons, once a month.
    lead@2: {next: reckoner, task: "What do 2 tablespoons a month come to in 12 months?"}
    reckoner/turn_1: {calls: [{tool: calculator, args: {expression: 2 * 12}}]}
    reckoner/turn_2: 24 tablespoons.
    lead@3: {next: nobody, task: ""}
    answer: You need 24 tablespoons a year, two for each monthly descaling.
  expect: {result: {contains: 24 tablespoons}, ran: [reader/retrieve_1, reckoner/calculator_1]}
- name: The reader is asked three times at most
  sample: true
  inputs: {question: "Who designed the kettle?"}
  pins:
    lead: {next: reader, task: Find the designer.}
    reader/turn_1: The manual does not say.
    answer: The manual does not name a designer.
  expect: {ran: [reader, answer], skipped: [reckoner]}
- name: So is the reckoner
  sample: true
  inputs: {question: "What does a boil cost?"}
  pins:
    lead: {next: reckoner, task: Work out the cost of a boil.}
    reckoner/turn_1: That needs the price of electricity.
    answer: Tell me what you pay for electricity, and I can work it out.
  expect: {ran: [reckoner, answer], skipped: [reader]}
