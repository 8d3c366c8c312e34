"""The assembler: parses source text and builds a relocatable object file."""
