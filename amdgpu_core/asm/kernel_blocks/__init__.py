"""Kernel blocks and named registers. Only a source that uses one of their directives imports this package.

A block expands to plain assembly, which the parser reads as it reads a macro. The prologue and the allocation depend on
statements that follow them, so each pass collects `BlockFacts` for the next, until two passes agree.
"""
