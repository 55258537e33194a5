"""A plan as a LangGraph project that runs without Planboard."""
