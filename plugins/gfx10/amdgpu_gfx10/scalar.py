"""The scalar instructions. gfx10 went back to gfx6's opcodes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from amdgpu_common.renumbering import requiring
from amdgpu_common.scalar import alu, gcn, memory
from amdgpu_common.scalar.alu import Rows, ScalarUnit
from amdgpu_common.scalar.memory import Data, Transfer
from amdgpu_common.scalar.waits import WaitCounters, dependency_counters
from amdgpu_core.plugin import Instructions, Shape, Table, Target, Variant, bit, bits

from .processors import GFX10_3
from .registers import registers

_RDNA1 = ~GFX10_3

_HARDWARE_REGISTERS = {
    **gcn.HARDWARE_REGISTERS,
    **gcn.HARDWARE_REGISTERS_SINCE_GFX9,
    **gcn.HARDWARE_REGISTERS_SINCE_GFX10,
    "HW_REG_HW_ID": 23,
    "HW_REG_POPS_PACKER": 25,
}


@cache
def _unit(target: Target) -> ScalarUnit:
    rdna2 = target.has(GFX10_3)
    return ScalarUnit(
        registers(target),
        _HARDWARE_REGISTERS | ({"HW_REG_SHADER_CYCLES": 29} if rdna2 else {"HW_REG_XNACK_MASK": 22}),
        messages={**gcn.MESSAGES, **gcn.MESSAGES_SINCE_GFX9, "MSG_GET_DDID": 11},
        operations=gcn.operations(host_trap=False),
        waitcnt=WaitCounters(vmcnt=bits(15, 14) + bits(3, 0), expcnt=bits(6, 4), lgkmcnt=bits(13, 8)),
        depctr=dependency_counters(hold=rdna2),
    )


_WAVE32: Rows = (
    (0x3C, "s_and_saveexec_b32", alu.SAVE_EXEC32),
    (0x3D, "s_or_saveexec_b32", alu.SAVE_EXEC32),
    (0x3E, "s_xor_saveexec_b32", alu.SAVE_EXEC32),
    (0x3F, "s_andn2_saveexec_b32", alu.SAVE_EXEC32),
    (0x40, "s_orn2_saveexec_b32", alu.SAVE_EXEC32),
    (0x41, "s_nand_saveexec_b32", alu.SAVE_EXEC32),
    (0x42, "s_nor_saveexec_b32", alu.SAVE_EXEC32),
    (0x43, "s_xnor_saveexec_b32", alu.SAVE_EXEC32),
    (0x44, "s_andn1_saveexec_b32", alu.SAVE_EXEC32),
    (0x45, "s_orn1_saveexec_b32", alu.SAVE_EXEC32),
    (0x46, "s_andn1_wrexec_b32", alu.SAVE_EXEC32),
    (0x47, "s_andn2_wrexec_b32", alu.SAVE_EXEC32),
)

ALU = alu.alu_tables(
    _unit,
    sop1=(
        *gcn.UNARY,
        *gcn.EXEC_AND_INDEXED,
        *gcn.UNARY_SINCE_GFX9,
        *_WAVE32,
        (0x49, "s_movrelsd_2_b32", alu.TO_INDEXED32),
    ),
    sop2=(
        *gcn.ARITHMETIC,
        *gcn.BITWISE,
        *gcn.BINARY_SINCE_GFX9,
        (0x35, "s_mul_hi_u32", alu.R32_32_32),
        (0x36, "s_mul_hi_i32", alu.R32_32_32),
    ),
    sopc=(
        *alu.COMPARES,
        (0x12, "s_cmp_eq_u64", alu.COMPARE64),
        (0x13, "s_cmp_lg_u64", alu.COMPARE64),
    ),
    sopk=(
        (0x00, "s_movk_i32", alu.MOVE_K),
        (0x01, "s_version", alu.VERSION),
        *gcn.WITH_CONSTANT,
        *gcn.HARDWARE_REGISTER_ACCESS,
        (0x16, "s_call_b64", alu.CALL),
        (0x17, "s_waitcnt_vscnt", alu.REGISTER_K),
        (0x18, "s_waitcnt_vmcnt", alu.REGISTER_K),
        (0x19, "s_waitcnt_expcnt", alu.REGISTER_K),
        (0x1A, "s_waitcnt_lgkmcnt", alu.REGISTER_K),
        (0x1B, "s_subvector_loop_begin", alu.SUBVECTOR_LOOP),
        (0x1C, "s_subvector_loop_end", alu.SUBVECTOR_LOOP),
    ),
    sopp=(
        *gcn.PROGRAM_CONTROL,
        (0x03, "s_wakeup", alu.NOTHING),
        (0x1B, "s_endpgm_saved", alu.NOTHING),
        (0x1E, "s_endpgm_ordered_ps_done", alu.NOTHING),
        (0x1F, "s_code_end", alu.NOTHING),
        (0x20, "s_inst_prefetch", alu.BITS16),
        (0x21, "s_clause", alu.BITS16),
        (0x22, "s_wait_idle", alu.NOTHING),
        (0x23, "s_waitcnt_depctr", alu.DEPCTR),
        (0x24, "s_round_mode", alu.BITS16),
        (0x25, "s_denorm_mode", alu.NUMBER),
        (0x28, "s_ttracedata_imm", alu.BITS16),
    ),
)

SMEM = memory.RDNA_SMEM.derive(dlc=bit(14), glc=bit(16))


def _memory_shapes(transfer: Transfer, target: Target) -> Iterator[Shape]:
    return memory.rdna_shapes(registers(target), SMEM, transfer)


MEMORY = Table(
    Variant(SMEM, _memory_shapes, alu.SUFFIXES),
    (
        *memory.loads(),
        *memory.CONTROL,
        (0x1F, "s_gl1_inv", memory.CACHE_CONTROL),
        (0x2A, "s_get_waveid_in_workgroup", Transfer(Data.LOADED, 1), _RDNA1),
        *requiring(_RDNA1, memory.STORES),
        *memory.scratch_and_atomics(_RDNA1),
    ),
)

INSTRUCTIONS: tuple[Instructions, ...] = (*ALU, MEMORY)
