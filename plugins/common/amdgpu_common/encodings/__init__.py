"""Encodings: variants that turn an operand profile into shapes, for a format that a generation passes in."""
