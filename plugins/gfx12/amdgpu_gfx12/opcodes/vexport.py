"""The export instruction."""

from ..processors import RDNA4

VEXPORT = ((0x00, "export", None, RDNA4),)

ALIASES = {
    "exp": "export",  # 0x00
}
