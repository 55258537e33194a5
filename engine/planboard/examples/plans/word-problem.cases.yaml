- name: The third shelf
  expect: {result: 56}
- name: The first shelf
  notes: A condition can test any step's evidence.
  expect:
    result: {of: "#E1", equals: 37}
