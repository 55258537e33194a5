"""A user's own LangGraph graphs, each in a process of its own.

`hosted` and `link` work in Planboard's process, and talk to the graph's in the terms of `messages`. `places` and
`brief` serve both. The other modules work in the graph's process, and they alone import LangGraph.
"""
