"""Formats the result of `analyze` as tables, as a Graphviz graph and as an HTML page."""
