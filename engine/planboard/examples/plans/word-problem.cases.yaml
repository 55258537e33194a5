- name: 157 books
  inputs: {books: 157}
  expect: {result: 56}
- name: 72 books
  inputs: {books: 72}
  expect: {result: 22}
- name: The top shelf
  notes: A condition can test any step's evidence.
  inputs: {books: 157}
  expect:
    result: {of: "#E1", equals: 37}
