"""Builders for the declarations with which lines are inserted: clauses, combined waits, delays and long branches."""

from collections.abc import Mapping, Sequence

from amdgpu_core.plugin import (
    AluPipeline,
    DelayModel,
    Instruction,
    LongBranch,
    Record,
    Scheduling,
    bits,
    in_format,
    named,
)

from .hazards.counters import match_zero_wait
from .hazards.kinds import DS, EXPORT, SALU, SOPP, TRANSCENDENTAL, VALU, VMEM

_CLAUSE_LENGTH = bits(5, 0)
_FIRST_DEPENDENCY, _SKIP, _SECOND_DEPENDENCY = bits(3, 0), bits(6, 4), bits(10, 7)
_MULTIPLICATIONS = ("v_mul_lo_u32", "v_mul_hi_", "v_mad_u64", "v_mad_i64", "v_mad_co_")
_OPPOSITE_CONDITIONS = {"scc0": "scc1", "vccz": "vccnz", "execz": "execnz"}
_OPPOSITE_BRANCHES = {
    f"s_cbranch_{first}": f"s_cbranch_{second}"
    for pair in _OPPOSITE_CONDITIONS.items()
    for first, second in (pair, pair[::-1])
}


def _expand_branch(branch: LongBranch, extends_pc: bool) -> list[str] | None:
    if branch.mnemonic != "s_branch" and not branch.mnemonic.startswith("s_cbranch_"):
        return None
    low = branch.free_register + branch.free_register % 2
    saved_scc = low + 2 if low == branch.free_register else branch.free_register
    pc_label, skip_label, jump_label = (f"{branch.label_prefix}_{name}" for name in ("pc", "skip", "jump"))
    distance = f"({branch.destination}-{pc_label})"
    jump = [
        f"s_cselect_b32 s{saved_scc}, 1, 0",
        f"s_getpc_b64 s[{low}:{low + 1}]",
        f"{pc_label}:",
        *[f"s_sext_i32_i16 s{low + 1}, s{low + 1}"] * extends_pc,
        f"s_add_u32 s{low}, s{low}, {distance}&0xffffffff",
        f"s_addc_u32 s{low + 1}, s{low + 1}, {distance}>>32",
        f"s_cmp_lg_u32 s{saved_scc}, 0",
        f"s_setpc_b64 s[{low}:{low + 1}]",
    ]
    if branch.mnemonic == "s_branch":
        return jump
    if opposite := _OPPOSITE_BRANCHES.get(branch.mnemonic):
        return [f"{opposite} {skip_label}", *jump, f"{skip_label}:"]
    if branch.mnemonic.endswith("_fork"):
        return None
    return [f"{branch.mnemonic} {jump_label}", f"s_branch {skip_label}", f"{jump_label}:", *jump, f"{skip_label}:"]


def _combine_waits(lines: Sequence[str], mnemonic: str, pairs: Mapping[tuple[str, str], str]) -> list[str]:
    combined = list(lines)
    alu_waits = [line for line in lines if line.startswith(f"{mnemonic} depctr_")]
    fields = [field for line in alu_waits for field in line.split()[1:]]
    if len(alu_waits) > 1 and len({field.partition("(")[0] for field in fields}) == len(fields):
        combined[combined.index(alu_waits[0])] = " ".join([mnemonic, *fields])
        combined = [line for line in combined if line not in alu_waits]
    for (high, low), pair_mnemonic in pairs.items():
        operands = dict(line.partition(" ")[::2] for line in combined)
        if high in operands and low in operands:
            value = int(operands[high]) << 8 | int(operands[low])
            combined[combined.index(f"{high} {operands[high]}")] = f"{pair_mnemonic} {value:#x}"
            combined.remove(f"{low} {operands[low]}")
    return combined


def build_scheduling(
    *,
    alu_wait_mnemonic: str = "",
    wait_pairs: Mapping[tuple[str, str], str] = frozendict(),
    delay_model: DelayModel | None = None,
    extends_pc: bool = False,
) -> Scheduling:
    """`alu_wait_mnemonic` takes several `depctr_` counters.

    `wait_pairs` maps the mnemonics of two waits to the one that has their counts in its high and low byte.
    `extends_pc` is for a 48-bit program counter that is read zero-extended.
    """
    return Scheduling(
        named("s_clause"),
        lambda clause: clause.field(_CLAUSE_LENGTH) + 1,
        lambda lines: _combine_waits(lines, alu_wait_mnemonic, wait_pairs),
        delay_model,
        lambda branch: _expand_branch(branch, extends_pc),
    )


class AluLatencies(Record):
    """The cycles from an instruction's issue until its result can be read, in wave32."""

    valu: int
    wide_valu: int
    """64-bit integer operations."""
    multiply: int
    """32-bit integer multiplications."""
    transcendental: int
    double: int
    salu: int
    salu_float: int


def _get_latency(instruction: Instruction, latencies: AluLatencies) -> int:
    mnemonic = instruction.form.mnemonic
    if SALU.holds(instruction):
        return latencies.salu_float if "_f32" in mnemonic or "_f16" in mnemonic else latencies.salu
    if "_f64" in mnemonic:
        return latencies.double
    if TRANSCENDENTAL.holds(instruction):
        return latencies.transcendental
    if mnemonic.startswith(_MULTIPLICATIONS):
        return latencies.multiply
    return latencies.wide_valu if mnemonic.endswith("64") else latencies.valu


def build_delay_model(dependencies: Mapping[str, int], skips: Mapping[str, int], latencies: AluLatencies) -> DelayModel:
    """Model `s_delay_alu`, whose fields have the values `dependencies` and `skips`."""
    dependency_names = {value: name for name, value in dependencies.items()}
    skip_names = {value: name for name, value in skips.items()}

    def get_targets(delay: Instruction) -> list[tuple[int, str]]:
        first, second = (delay.field(field) for field in (_FIRST_DEPENDENCY, _SECOND_DEPENDENCY))
        targets = [(0, first), (delay.field(_SKIP), second)] if second else [(0, first)]
        return [(distance, dependency_names.get(value, dependency_names[0])) for distance, value in targets]

    def format_delay(targets: Sequence[tuple[int, str]]) -> str:
        fields = [f"instid{index}({name})" for index, (_, name) in enumerate(targets)]
        if distance := targets[-1][0]:
            fields.insert(1, f"instskip({skip_names[distance]})")
        return f"s_delay_alu {' | '.join(fields)}"

    def get_latency(instruction: Instruction) -> int:
        return _get_latency(instruction, latencies)

    def list_names(prefix: str) -> list[str]:
        return [name for name in dependencies if name.startswith(prefix)]

    pipelines = (
        AluPipeline(TRANSCENDENTAL, get_latency, list_names("TRANS32_DEP_"), covers=[1]),
        AluPipeline(VALU, get_latency, list_names("VALU_DEP_")),
        AluPipeline(SALU & ~SOPP, get_latency, list_names("SALU_CYCLE_"), counts_cycles=True),
    )
    drained_by = VMEM | DS | EXPORT | match_zero_wait("depctr_va_vdst")
    forwarded = in_format("VOP2", "VOPC", "VOPD").touches("vcc")
    max_distance = max(skips.values())
    return DelayModel(pipelines, drained_by, named("s_delay_alu"), get_targets, format_delay, max_distance, forwarded)
