"""Operand profiles of scalar memory instructions. BUFFER_ marks a base that is a buffer descriptor."""

from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_core.plugin import Record

POINTER_WIDTH = 2
DESCRIPTOR_WIDTH = 4


class SmemProfile(Record):
    """Widths are in dwords. With a `base_width` of 0 the instruction has no address."""

    operation: MemoryOperation | None = None
    data_width: int = 0
    base_width: int = 0
    probe_bits: int = 0
    """The width in bits of the immediate that a probe has in its data field."""


NO_OPERANDS = SmemProfile()
ADDRESS_ONLY = SmemProfile(base_width=POINTER_WIDTH)
DESTINATION_B32 = SmemProfile(MemoryOperation.SCALAR_LOAD, 1)
DESTINATION_B64 = SmemProfile(MemoryOperation.SCALAR_LOAD, 2)

LOAD_B32 = SmemProfile(MemoryOperation.SCALAR_LOAD, 1, POINTER_WIDTH)
LOAD_B64 = SmemProfile(MemoryOperation.SCALAR_LOAD, 2, POINTER_WIDTH)
LOAD_B96 = SmemProfile(MemoryOperation.SCALAR_LOAD, 3, POINTER_WIDTH)
LOAD_B128 = SmemProfile(MemoryOperation.SCALAR_LOAD, 4, POINTER_WIDTH)
LOAD_B256 = SmemProfile(MemoryOperation.SCALAR_LOAD, 8, POINTER_WIDTH)
LOAD_B512 = SmemProfile(MemoryOperation.SCALAR_LOAD, 16, POINTER_WIDTH)
STORE_B32 = SmemProfile(MemoryOperation.STORE, 1, POINTER_WIDTH)
STORE_B64 = SmemProfile(MemoryOperation.STORE, 2, POINTER_WIDTH)
STORE_B128 = SmemProfile(MemoryOperation.STORE, 4, POINTER_WIDTH)
ATOMIC_B32 = SmemProfile(MemoryOperation.ATOMIC, 1, POINTER_WIDTH)
ATOMIC_B64 = SmemProfile(MemoryOperation.ATOMIC, 2, POINTER_WIDTH)
ATOMIC_B128 = SmemProfile(MemoryOperation.ATOMIC, 4, POINTER_WIDTH)
PROBE = SmemProfile(base_width=POINTER_WIDTH, probe_bits=7)

BUFFER_LOAD_B32 = SmemProfile(MemoryOperation.SCALAR_LOAD, 1, DESCRIPTOR_WIDTH)
BUFFER_LOAD_B64 = SmemProfile(MemoryOperation.SCALAR_LOAD, 2, DESCRIPTOR_WIDTH)
BUFFER_LOAD_B96 = SmemProfile(MemoryOperation.SCALAR_LOAD, 3, DESCRIPTOR_WIDTH)
BUFFER_LOAD_B128 = SmemProfile(MemoryOperation.SCALAR_LOAD, 4, DESCRIPTOR_WIDTH)
BUFFER_LOAD_B256 = SmemProfile(MemoryOperation.SCALAR_LOAD, 8, DESCRIPTOR_WIDTH)
BUFFER_LOAD_B512 = SmemProfile(MemoryOperation.SCALAR_LOAD, 16, DESCRIPTOR_WIDTH)
BUFFER_STORE_B32 = SmemProfile(MemoryOperation.STORE, 1, DESCRIPTOR_WIDTH)
BUFFER_STORE_B64 = SmemProfile(MemoryOperation.STORE, 2, DESCRIPTOR_WIDTH)
BUFFER_STORE_B128 = SmemProfile(MemoryOperation.STORE, 4, DESCRIPTOR_WIDTH)
BUFFER_ATOMIC_B32 = SmemProfile(MemoryOperation.ATOMIC, 1, DESCRIPTOR_WIDTH)
BUFFER_ATOMIC_B64 = SmemProfile(MemoryOperation.ATOMIC, 2, DESCRIPTOR_WIDTH)
BUFFER_ATOMIC_B128 = SmemProfile(MemoryOperation.ATOMIC, 4, DESCRIPTOR_WIDTH)
BUFFER_PROBE = SmemProfile(base_width=DESCRIPTOR_WIDTH, probe_bits=7)
