"""What lives outside Planboard: a plan as a diagram or as LangGraph code, and a run as a report."""
