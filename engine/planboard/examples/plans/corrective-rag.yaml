name: Corrective RAG
description: >-
  Grades what it finds in a manual, tries a better query, then turns to the web. Needs a model and a Tavily key.
inputs:
  question: How do I get rid of the white crust inside my kettle?
steps:
  - id: E1
    name: First query
    tool: text
    args: "#question"
    save_as: query
  - id: E2
    name: Retrieve
    tool: retrieve
    args: {query: "#query", limit: 3}
    depends_on: [E1]
    save_as: sources
  - id: E3
    name: Grade
    description: Do the passages answer the question?
    tool: classify
    args:
      text: "Are the passages relevant to the question?\n\nQuestion: #question\n\nPassages:\n#E2"
      labels: [relevant, unrelated]
    route: {relevant: E6, "*": E4}
  - id: E4
    name: Rewrite the query
    description: Try the manual once more with other words, and after that the web.
    tool: llm
    args: "A search for \"#query\" did not answer \"#question\". Reply with one better query, and nothing else."
    save_as: query
    route:
      - {to: E2, repeat: 1}
      - {to: E5}
  - id: E5
    name: Search the web
    tool: search
    args: "#query"
    save_as: sources
    route: E6
  - id: E6
    name: Answer
    tool: llm
    args: "Answer from the sources alone, and name the one that you used.\n\nQuestion: #question\n\nSources:\n#sources"
result: "#E6"
