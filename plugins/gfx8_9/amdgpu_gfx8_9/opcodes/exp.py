"""The export instruction."""

from ..processors import GRAPHICS

EXP = ((0x00, "exp", None, GRAPHICS),)
