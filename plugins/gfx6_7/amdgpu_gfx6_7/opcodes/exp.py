"""The export instruction."""

EXP = ((0x00, "exp", None),)
