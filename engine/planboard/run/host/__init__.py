"""Starting runs and driving them: leases, threads, jobs and the LangGraph graph."""
