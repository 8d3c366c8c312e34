"""The machine code layer: matching, encoding and decoding of single instructions."""
