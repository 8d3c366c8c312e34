"""Target-independent utilities: argument validation, limits, records, a hash map and native primitives."""
