"""Documents as Markdown. Only `tools.documents.worker`, in a process of its own, imports the parsers."""
