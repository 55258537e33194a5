"""Running a user's graph as child steps. LangGraph decides which node comes next, and each node is then a step."""
