"""The operand of s_version."""

from amdgpu_common.operands.immediates import SIMM16, BitPattern, find_name
from amdgpu_core.plugin import Argument, as_integer

_VERSIONS = {"UC_VERSION_GFX7": 0, "UC_VERSION_GFX10": 4, "UC_VERSION_GFX11": 6, "UC_VERSION_GFX12": 9}
_VERSION_FLAGS = {"UC_VERSION_W64_BIT": 0x2000, "UC_VERSION_W32_BIT": 0x4000, "UC_VERSION_MDP_BIT": 0x8000}
VERSION_SYMBOLS = _VERSIONS | _VERSION_FLAGS
"""The predefined symbols. As in LLVM, every target with s_version has all of them."""


class MicrocodeVersion(BitPattern):
    """A microcode version, which is printed as an expression of `VERSION_SYMBOLS`."""

    def __init__(self) -> None:
        super().__init__("version", SIMM16, hexadecimal=True)

    def show(self, argument: Argument) -> str:
        value = as_integer(argument)
        flags = {name: flag for name, flag in _VERSION_FLAGS.items() if value & flag}
        version = value - sum(flags.values())
        return super().show(value) if version >> 8 else "|".join([str(find_name(version, _VERSIONS)), *flags])
