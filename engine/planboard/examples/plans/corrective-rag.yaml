name: Corrective RAG
description: >-
  Grades what it finds in a manual, tries a better query, then turns to the web. Needs a model and a Tavily key.
inputs:
  question: How do I get rid of the white crust inside my kettle?
steps:
  - id: find
    name: Retrieve
    description: The second lap also searches for the rewritten query.
    tool: retrieve
    args: {query: "#question #rewrite", limit: 3}
    save_as: sources
  - id: grade
    name: Grade
    description: Do the passages answer the question?
    tool: classify
    args:
      text: "Are the passages relevant to the question?\n\nQuestion: #question\n\nPassages:\n#find"
      labels: [relevant, unrelated]
    route: {relevant: answer, "*": rewrite}
  - id: rewrite
    name: Rewrite the query
    description: Try the manual once more with other words, and after that the web.
    tool: llm
    args: "Reply with one better search query for \"#question\", and nothing else. Tried in vain: #{rewrite@all}"
    route: [{to: find, repeat: 1}, {to: web}]
  - {id: web, name: Search the web, tool: search, args: "#rewrite", save_as: sources, route: answer}
  - id: answer
    name: Answer
    tool: llm
    args: "Answer from the sources alone, and name the one that you used.\n\nQuestion: #question\n\nSources:\n#sources"
result: "#answer"
