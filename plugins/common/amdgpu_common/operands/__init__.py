"""Operand classes. A generation passes in its own field positions and value tables."""
