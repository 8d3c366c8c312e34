"""How scalar code computes addresses from the program counter."""

from collections.abc import Iterator
from itertools import islice

from amdgpu_core.plugin import Addressing, AddressOperation, Decoding, Holder, Register

_MAX_SEQUENCE_LENGTH = 8
_RETURN_ADDRESS = "s[30:31]"
_SMRD_SIZE = 4
"""The size of the scalar load encoding whose constant offset counts dwords."""

_READ_PC = ("s_getpc_b64", "s_get_pc_i64")
_RELATIVE_JUMP = "s_add_pc_i64"
_JUMPS = ("s_setpc_b64", "s_set_pc_i64")
_CALLS = ("s_swappc_b64", "s_swap_pc_i64", "s_call_b64", "s_call_i64")
_ADD_64 = "s_add_nc_u64"
_ADD_LOW = ("s_add_u32", "s_add_co_u32")
_ADD_HIGH = ("s_addc_u32", "s_add_co_ci_u32")
_ADD_SIGNED = ("s_add_i32", "s_add_co_i32")
_SUBTRACT_LOW = ("s_sub_u32", "s_sub_co_u32")
_SUBTRACT_HIGH = ("s_subb_u32", "s_sub_co_ci_u32")
_WAITS = ("s_nop", "s_delay_alu", "s_wait_alu", "s_waitcnt_depctr")
_LOADS = ("s_load_dword", "s_load_dwordx2", "s_load_b32", "s_load_b64")
_OPERATIONS = {
    mnemonic: operation
    for operation, mnemonics in {
        AddressOperation.READ_PC: _READ_PC,
        AddressOperation.SELECT: (
            "s_mov_b32",
            "s_mov_b64",
            "s_cmov_b32",
            "s_cmov_b64",
            "s_cselect_b32",
            "s_cselect_b64",
        ),
        AddressOperation.ADD: (*_ADD_LOW, *_ADD_SIGNED, _ADD_64),
        AddressOperation.SUBTRACT: (*_SUBTRACT_LOW, "s_sub_i32", "s_sub_co_i32", "s_sub_nc_u64"),
        AddressOperation.ADD_HIGH: _ADD_HIGH,
        AddressOperation.ABSOLUTE: ("s_abs_i32",),
        AddressOperation.COMPARE_AT_LEAST: ("s_cmp_ge_i32",),
        AddressOperation.LOAD: _LOADS,
        AddressOperation.HINT: ("s_prefetch_inst", "s_prefetch_data"),
        AddressOperation.BRANCH_IF_SET: ("s_cbranch_scc1",),
        AddressOperation.JUMP: (*_JUMPS, "s_branch", "s_rfe_b64", "s_rfe_i64"),
        AddressOperation.RELATIVE_JUMP: (_RELATIVE_JUMP,),
        AddressOperation.CALL: _CALLS,
        AddressOperation.STOP: ("s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done", "s_code_end"),
    }.items()
    for mnemonic in mnemonics
}


def _is_addend(argument: object) -> bool:
    """Return whether `argument` is a non-negative inline integer. An inline float would add its bit pattern."""
    return isinstance(argument, int) and 0 <= argument <= 64


class ScalarAddressing(Addressing):
    starts = frozenset({*_READ_PC, _RELATIVE_JUMP})
    jumps = frozenset({*_JUMPS, *_CALLS})
    vector_files = frozenset({"vgpr", "agpr"})

    def classify_instruction(self, instruction: Decoding) -> AddressOperation | None:
        form = instruction.form
        if form.mnemonic in _JUMPS and str(instruction.arguments()[0]) == _RETURN_ADDRESS:
            return AddressOperation.RETURN
        if form.mnemonic in _LOADS and form.format.size == _SMRD_SIZE:
            return AddressOperation.LOAD_DWORD_OFFSET
        return _OPERATIONS.get(form.mnemonic)

    def follow(self, instructions: Iterator[Decoding]) -> tuple[Holder, ...]:
        """Match the sequences that add a distance to the program counter in its own registers.

        Compilers add literals, whole or in two halves. Generators compute the distance in a temporary register, and
        then add it or subtract its absolute value.
        """
        first = next(instructions)
        if first.form.mnemonic == _RELATIVE_JUMP:
            return (Holder(0),) if first.literal_size else ()
        pc: Register = first.arguments()[0]
        low, high = Register(pc.file, pc.first), Register(pc.file, pc.first + 1)
        holders: tuple[Holder, ...] = ()
        temporary, low_adds, high_adds = None, _ADD_LOW, _ADD_HIGH
        has_low_half = False
        for index, instruction in enumerate(islice(instructions, _MAX_SEQUENCE_LENGTH), 1):
            mnemonic, has_literal = instruction.form.mnemonic, instruction.literal_size
            if mnemonic in _WAITS:
                continue
            result, *sources = instruction.arguments() or [None]
            if has_low_half:  # An inline 0 or -1 only extends the sign.
                is_complete = mnemonic in high_adds and result == high == sources[0]
                return (*holders, *[Holder(index, is_high=True)] * bool(has_literal)) if is_complete else ()
            if temporary is not None:
                if mnemonic == "s_abs_i32" and result == temporary == sources[0]:
                    low_adds, high_adds = _SUBTRACT_LOW, _SUBTRACT_HIGH
                elif not (has_low_half := mnemonic in low_adds and [result, *sources] == [low, low, temporary]):
                    break
            elif has_literal and mnemonic == _ADD_64 and result == pc in sources:
                return (Holder(index),)
            elif has_literal and mnemonic in _ADD_LOW and result == low in sources:
                holders, has_low_half = (Holder(index),), True
            elif has_literal and mnemonic in _ADD_SIGNED and result not in (low, high) and _is_addend(sources[1]):
                holders, temporary = (Holder(index, shortfall=sources[1]),), result
            elif mnemonic != "s_sext_i32_i16" or result != high:
                break
        return ()
