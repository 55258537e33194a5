- name: Few capitals
  inputs: {original: LangGraph}
  expect: {result: langgraph, skipped: [T2]}
- name: Mostly capitals
  inputs: {original: LANGgRAPH}
  expect: {result: LANGRAPH, ran: [T2]}
- name: A tie goes to the small letters
  inputs: {original: AAaa}
  expect: {result: aa, ran: [T2]}
- name: Digits count toward the length
  inputs: {original: AA11}
  expect: {result: AA, ran: [T2]}
