"""DWARF location expressions for saved registers, with LLVM's extensions for vector lanes. Sizes are in bits."""

from collections.abc import Sequence

from amdgpu_core.asm.dwarf.writer import encode_uleb128s
from amdgpu_core.diagnostics import Lossy

# DW_OP_* opcodes, and the DW_OP_LLVM_* opcodes that follow DW_OP_LLVM_user.
_SWAP, _REG0, _REGX, _PIECE, _DEREF_SIZE, _BIT_PIECE, _LLVM_USER = 0x16, 0x50, 0x90, 0x93, 0x94, 0x9D, 0xE9
_OFFSET_UCONST, _CALL_FRAME_ENTRY_REG, _SELECT_BIT_PIECE = 0x05, 0x07, 0x0C
_INLINE_REGISTER_COUNT = 32
_MAX_DEREF_SIZE = 0xFF


def _encode_operation(opcode: int, *operands: int) -> bytes:
    return bytes([opcode]) + encode_uleb128s(*operands)


def encode_register(register: int) -> bytes:
    return bytes([_REG0 + register]) if register < _INLINE_REGISTER_COUNT else _encode_operation(_REGX, register)


def encode_piece(register: int, size: int) -> bytes:
    """Return the low `size` bits of `register` as a piece of a composite location."""
    piece = _encode_operation(_BIT_PIECE, size, 0) if size % 8 else _encode_operation(_PIECE, size // 8)
    return encode_register(register) + piece


def encode_lanes(lanes: Sequence[tuple[int, int, int]]) -> bytes:
    """Return the location that consists of `lanes`, each a register, a lane index and a lane size."""
    register, lane, size = lanes[0]
    if len(lanes) == 1 and not size % 8:
        return encode_register(register) + _encode_operation(_LLVM_USER, _OFFSET_UCONST, size // 8 * lane)
    return b"".join(
        encode_register(register) + _encode_operation(_BIT_PIECE, size, size * lane) for register, lane, size in lanes
    )


def encode_cfa_offset(offset: int) -> bytes:
    """Return the operations that add `offset` to the CFA, which is below one other entry on the stack."""
    return bytes([_SWAP]) + _encode_operation(_LLVM_USER, _OFFSET_UCONST, offset)


def encode_lane_selection(lane_size: int, mask_register: int, mask_size: int) -> bytes:
    """Return the operations that take each lane from one of two locations, by the entry value of `mask_register`."""
    if mask_size % 8 or mask_size // 8 > _MAX_DEREF_SIZE:
        raise Lossy(f"the mask size {mask_size} is not a multiple of 8 up to {8 * _MAX_DEREF_SIZE}")
    mask = _encode_operation(_LLVM_USER, _CALL_FRAME_ENTRY_REG, mask_register) + bytes([_DEREF_SIZE, mask_size // 8])
    return mask + _encode_operation(_LLVM_USER, _SELECT_BIT_PIECE, lane_size, mask_size)
