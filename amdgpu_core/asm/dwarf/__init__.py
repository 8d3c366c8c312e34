"""DWARF: line tables from `.file` and `.loc`, call frames from `.cfi_*`, and the compile unit that `-g` adds.

This package is imported only for a source that uses one of these features.
"""
