"""The accesses to LDS, and the bytes that they cover."""

from collections.abc import Sequence
from functools import partial

from amdgpu_common.profiles.ds import PERMUTE, DsProfile
from amdgpu_common.profiles.vmem import VmemProfile
from amdgpu_core.plugin import (
    Footprint,
    Instruction,
    Kind,
    MemoryHazard,
    Named,
    OperandBounds,
    Queue,
    SharedMemory,
    Target,
    named,
)

from .kinds import LDS, LOAD_TO_LDS, VALU, match_signature
lazy from .intervals import evaluate_bounds

_DWORD_SIZE = 4
_DS_ACCESS = LDS & match_signature(DsProfile, lambda signature: not signature.is_swizzle and signature is not PERMUTE)

LDS_READ = (
    (_DS_ACCESS & match_signature(DsProfile, lambda signature: signature.result_width))
    | VALU.reading("src_lds_direct")
    | named("buffer_store_lds_dword")
)
LDS_WRITE = _DS_ACCESS & match_signature(DsProfile, lambda signature: signature.data_widths)
_DS_LOAD = _DS_ACCESS & LDS_READ & ~LDS_WRITE
_SIGNALS_BARRIER = named("s_barrier", "s_barrier_signal", "s_barrier_signal_isfirst")
_WAITS_FOR_BARRIER = named("s_barrier", "s_barrier_wait")


def _get_ds_span(instruction: Instruction, signature: DsProfile) -> tuple[int, int]:
    """Return the first byte and the end of the access, relative to the address."""
    size = _DWORD_SIZE * (signature.data_widths[0] if signature.data_widths else signature.result_width)
    if signature.offset_count == 1:
        offset = instruction.value("offset")
        return offset, offset + size
    size = size if signature.data_widths else size // 2
    stride = size * 64 if "st64" in instruction.form.mnemonic or "stride64" in instruction.form.mnemonic else size
    first, last = sorted((instruction.value("offset0"), instruction.value("offset1")))
    return first * stride, last * stride + size


def _get_lane_size(instruction: Instruction) -> int:
    """Return the bytes of LDS that one lane of a transfer covers, at most."""
    return (
        16
        if instruction.form.mnemonic.endswith(("x3", "x4", "b128"))
        else 8
        if "b64" in instruction.form.mnemonic
        else 4
    )


def _locate_access(wave_size: int, instruction: Instruction, get_bounds: OperandBounds) -> Footprint | None:
    signature, is_dense = instruction.form.signature, False
    if isinstance(signature, DsProfile) and instruction.form.operand("addr"):
        address = get_bounds("addr")
        start, end = _get_ds_span(instruction, signature) if address else (0, 0)
    elif isinstance(signature, VmemProfile) and isinstance(offset := _get_offset(instruction), int):
        if signature.lds == "always" and signature.data_width:  # each lane has its own address
            address = get_bounds("vdata" if instruction.form.operand("vdata") else "vdst")
            start, end = offset, offset + _get_lane_size(instruction)
        else:
            address = get_bounds("m0")
            start, end = offset, offset + _get_lane_size(instruction) * wave_size
            is_dense = address is not None and address[0] == address[1]
    else:
        return None
    return address and Footprint(address[0] + start, address[1] + end, is_dense)


def _get_offset(instruction: Instruction) -> object:
    argument = instruction.argument("offset")
    return argument.value if isinstance(argument, Named) else argument or 0


def build_lds(
    target: Target,
    lds_queue: Queue,
    vmem_queue: Queue | None = None,
    *,
    reads: Kind = LDS_READ,
    writes: Kind = LDS_WRITE | LOAD_TO_LDS,
    hazards: Sequence[MemoryHazard] = (),
) -> SharedMemory:
    """LDS instructions complete in `lds_queue`, and loads to LDS in `vmem_queue`, if the target has them.

    `hazards` has the target's other transfers, which `reads` and `writes` must then include.
    """
    loads = [] if vmem_queue is None else [MemoryHazard(vmem_queue, LOAD_TO_LDS, reads)]
    return SharedMemory(
        "LDS",
        "lds-race",
        [
            MemoryHazard(lds_queue, LDS_WRITE, reads, is_ordered=True),
            *loads,
            *hazards,
            MemoryHazard(lds_queue, _DS_LOAD, writes, is_ordered=True),
        ],
        writes,
        _SIGNALS_BARRIER,
        _WAITS_FOR_BARRIER,
        partial(_locate_access, target.wave_size),
        lambda instruction, get_bounds: evaluate_bounds(instruction, get_bounds),  # defers the import
    )
