"""Operand profiles of LDS and GDS instructions. ATOMIC2 marks two data operands."""

from typing import Literal

from amdgpu_core.plugin import Access, Record


class DsProfile(Record):
    """Widths are in dwords."""

    result_width: int = 0
    data_widths: tuple[int, ...] = ()
    address_access: Access | None = Access.READ
    """None if the instruction has no address operand."""
    offset_count: int = 1
    """The number of offsets that share the offset field."""
    is_partial_write: bool = False
    """Whether it preserves half of its destination."""
    gds: Literal["never", "optional", "always"] = "optional"
    reads: tuple[str, ...] = ("exec",)
    """The implicit reads on every target."""
    is_swizzle: bool = False
    """Whether the offset is a lane pattern."""
    is_gws: bool = False
    """Whether it is a global wave sync, whose data is in the address field."""
    is_aligned: bool = True
    """False if the result may start at an odd register on every target."""


_READS_M0 = ("exec", "m0")
_READS_MODE = ("exec", "mode")
"""MODE selects whether a floating-point atomic flushes denormals."""

NO_OPERANDS = DsProfile(address_access=None, offset_count=0, gds="never", reads=())
ADDRESS_ONLY = DsProfile()
ADDRESS_ONLY_FLOAT = DsProfile(reads=_READS_MODE)

LOAD_B32 = DsProfile(1)
LOAD_B64 = DsProfile(2)
LOAD_B96 = DsProfile(3)
LOAD_B128 = DsProfile(4)
LOAD_B96_UNALIGNED = DsProfile(3, is_aligned=False)
LOAD_D16 = DsProfile(1, is_partial_write=True)
LOAD_2ADDR_B32 = DsProfile(2, offset_count=2)
LOAD_2ADDR_B64 = DsProfile(4, offset_count=2)
LOAD_AT_M0 = DsProfile(1, address_access=None, reads=_READS_M0)

STORE_B32 = DsProfile(0, (1,))
STORE_B64 = DsProfile(0, (2,))
STORE_B96 = DsProfile(0, (3,))
STORE_B128 = DsProfile(0, (4,))
STORE_2ADDR_B32 = DsProfile(0, (1, 1), offset_count=2)
STORE_2ADDR_B64 = DsProfile(0, (2, 2), offset_count=2)
STORE_AT_M0 = DsProfile(0, (1,), address_access=None, reads=_READS_M0)

ATOMIC_B32 = DsProfile(0, (1,))
ATOMIC_B64 = DsProfile(0, (2,))
ATOMIC_RTN_B32 = DsProfile(1, (1,))
ATOMIC_RTN_B64 = DsProfile(2, (2,))
ATOMIC2_B32 = DsProfile(0, (1, 1))
ATOMIC2_B64 = DsProfile(0, (2, 2))
ATOMIC2_RTN_B32 = DsProfile(1, (1, 1))
ATOMIC2_RTN_B64 = DsProfile(2, (2, 2))

ATOMIC_F32 = DsProfile(0, (1,), reads=_READS_MODE)
ATOMIC_F64 = DsProfile(0, (2,), reads=_READS_MODE)
ATOMIC_RTN_F32 = DsProfile(1, (1,), reads=_READS_MODE)
ATOMIC_RTN_F64 = DsProfile(2, (2,), reads=_READS_MODE)
ATOMIC2_F32 = DsProfile(0, (1, 1), reads=_READS_MODE)
ATOMIC2_F64 = DsProfile(0, (2, 2), reads=_READS_MODE)
ATOMIC2_RTN_F32 = DsProfile(1, (1, 1), reads=_READS_MODE)
ATOMIC2_RTN_F64 = DsProfile(2, (2, 2), reads=_READS_MODE)

EXCHANGE_2ADDR_B32 = DsProfile(2, (1, 1), offset_count=2)
EXCHANGE_2ADDR_B64 = DsProfile(4, (2, 2), offset_count=2)
PERMUTE = DsProfile(1, (1,), gds="never")
SWIZZLE = DsProfile(1, is_swizzle=True)
ORDERED_COUNT = DsProfile(1, gds="always", reads=_READS_M0)
GWS = DsProfile(address_access=None, gds="always", reads=_READS_M0, is_gws=True)
GWS_WITH_DATA = GWS._replace(data_widths=(1,))

# The address of a BVH stack instruction is a stack pointer, which it updates.
BVH_PUSH4_POP1 = DsProfile(1, (1, 4), Access.UPDATE, gds="never")
BVH_PUSH8_POP1 = DsProfile(1, (1, 8), Access.UPDATE, gds="never")
BVH_PUSH8_POP2 = DsProfile(2, (1, 8), Access.UPDATE, gds="never")
