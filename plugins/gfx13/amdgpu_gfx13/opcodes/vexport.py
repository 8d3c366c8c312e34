"""The export instruction."""

VEXPORT = ((0x00, "export", None),)

# The mnemonics of earlier generations.
ALIASES = {
    "exp": "export",  # 0x00
}
