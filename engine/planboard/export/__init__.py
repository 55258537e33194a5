"""Writing a plan as something that lives outside Planboard: a picture, a diagram or LangGraph code."""
