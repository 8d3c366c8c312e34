"""Operand profiles of buffer and flat instructions."""

from typing import Literal

from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_core.plugin import Access, Record


class VmemProfile(Record):
    operation: MemoryOperation
    data_width: int = 1
    """In dwords. If `lds` is "always", the data operand holds the LDS address, and without one that is in M0."""
    result_width: int = 0
    """The number of dwords that an atomic can return."""
    is_partial_write: bool = False
    """Whether a load preserves half of its destination."""
    lds: Literal["never", "optional", "always"] = "never"
    """When the data is transferred to or from LDS instead of registers."""
    has_vaddr: bool = True
    reads: tuple[str, ...] = ("exec",)
    """The implicit reads in every form."""
    is_aligned: bool = True
    """False if the data may start at an odd register on every target."""
    missing_flag: str = ""
    """A cache policy flag that the format has and the instruction does not."""

    @property
    def data_access(self) -> Access:
        if self.operation is not MemoryOperation.LOAD or self.lds == "always":
            return Access.READ
        return Access.UPDATE if self.is_partial_write else Access.WRITE


READS_M0 = ("exec", "m0")
_READS_MODE = ("exec", "mode")
"""MODE selects whether a floating-point atomic flushes denormals."""

LOAD_B32 = VmemProfile(MemoryOperation.LOAD, 1)
LOAD_B64 = VmemProfile(MemoryOperation.LOAD, 2)
LOAD_B96 = VmemProfile(MemoryOperation.LOAD, 3)
LOAD_B128 = VmemProfile(MemoryOperation.LOAD, 4)
LOAD_B32_OR_LDS = VmemProfile(MemoryOperation.LOAD, 1, lds="optional")
LOAD_B96_OR_LDS = VmemProfile(MemoryOperation.LOAD, 3, lds="optional")
LOAD_B128_OR_LDS = VmemProfile(MemoryOperation.LOAD, 4, lds="optional")
LOAD_D16 = VmemProfile(MemoryOperation.LOAD, is_partial_write=True)
LOAD_TO_LDS = VmemProfile(MemoryOperation.LOAD, 0, lds="always", reads=READS_M0)
LOAD_ADDTID = VmemProfile(MemoryOperation.LOAD, has_vaddr=False)

STORE_B32 = VmemProfile(MemoryOperation.STORE, 1)
STORE_B64 = VmemProfile(MemoryOperation.STORE, 2)
STORE_B96 = VmemProfile(MemoryOperation.STORE, 3)
STORE_B128 = VmemProfile(MemoryOperation.STORE, 4)
STORE_ADDTID = VmemProfile(MemoryOperation.STORE, has_vaddr=False)

ATOMIC_B32 = VmemProfile(MemoryOperation.ATOMIC, 1, result_width=1)
ATOMIC_B64 = VmemProfile(MemoryOperation.ATOMIC, 2, result_width=2)
ATOMIC_F32 = VmemProfile(MemoryOperation.ATOMIC, 1, result_width=1, reads=_READS_MODE)
ATOMIC_F64 = VmemProfile(MemoryOperation.ATOMIC, 2, result_width=2, reads=_READS_MODE)
CMPSWAP_B32 = VmemProfile(MemoryOperation.ATOMIC, 2, result_width=1)
CMPSWAP_B64 = VmemProfile(MemoryOperation.ATOMIC, 4, result_width=2)
CMPSWAP_F32 = VmemProfile(MemoryOperation.ATOMIC, 2, result_width=1, reads=_READS_MODE)
CMPSWAP_F64 = VmemProfile(MemoryOperation.ATOMIC, 4, result_width=2, reads=_READS_MODE)
LOAD_BLOCK = VmemProfile(MemoryOperation.LOAD, 32, reads=READS_M0)  # M0 masks the registers
STORE_BLOCK = VmemProfile(MemoryOperation.STORE, 32, reads=READS_M0)
ASYNC_LOAD_TO_LDS = LOAD_B32._replace(lds="always")
CACHE_CONTROL = VmemProfile(MemoryOperation.LOAD, 0)
