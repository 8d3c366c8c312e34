"""Operand profiles: the signatures that the rows of an opcode table refer to."""
