- name: Few capitals
  inputs: {original: LangGraph}
  expect: {result: langgraph, ran: [letters/lower_case], skipped: [letters/pick_larger]}
- name: Mostly capitals
  inputs: {original: LANGgRAPH}
  expect: {result: LANGRAPH, ran: [letters/pick_larger]}
- name: A tie goes to the small letters
  inputs: {original: AAaa}
  expect: {result: aa, ran: [letters/pick_larger]}
