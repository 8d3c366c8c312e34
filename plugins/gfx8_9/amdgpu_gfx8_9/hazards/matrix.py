"""The hazards of CDNA's matrix and dot product units, which have no interlock with the VALU.

An MFMA computes D = A * B + C.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from amdgpu_common.hazards.conditions import has_narrow_inputs
from amdgpu_common.hazards.kinds import DS, NOP, SALU_EXEC_WRITE, VALU, VECTOR_FILES, VMEM, match_signature
from amdgpu_common.profiles.matrix import Pipeline
from amdgpu_common.profiles.vop3p import Vop3pProfile
from amdgpu_core.plugin import Hazard, Instruction, Kind, Record, Target, Use, named

from ..mfma_profile import MfmaProfile
from ..processors import GFX90A, GFX940, GFX950

XDL, SGEMM, DGEMM = Pipeline.XDL, Pipeline.SGEMM, Pipeline.DGEMM

_MFMA = match_signature(MfmaProfile)
_SPARSE = match_signature(MfmaProfile, lambda signature: signature.is_sparse)
_XDL_MFMA = match_signature(MfmaProfile, lambda signature: signature.pipeline is XDL)
_DGEMM_MFMA = match_signature(MfmaProfile, lambda signature: signature.pipeline is DGEMM)
_PLAIN_VALU = VALU & ~_MFMA
_MEMORY = VMEM | DS
_READ_AGPR, _WRITE_AGPR = named("v_accvgpr_read_b32"), named("v_accvgpr_write_b32")
_DOT = match_signature(Vop3pProfile, lambda signature: signature.is_dot_product) | named(
    "v_dot2c_f32_f16", "v_dot2c_f32_bf16", "v_dot2c_i32_i16", "v_dot4c_i32_i8", "v_dot8c_i32_i4"
)

type WaitStateTable = Mapping[Pipeline, Mapping[int, int]]
"""Wait states by the producer's pipeline and pass count. A missing entry is 0."""


class MfmaTiming(Record):
    """The wait states between an MFMA and each use of its D, and before its C may be overwritten."""

    valu_read: WaitStateTable
    """Also for a use as A or B."""
    memory_read: WaitStateTable
    write: WaitStateTable
    overlapping_src_c: Mapping[Kind, WaitStateTable]
    """For a use as a C that overlaps D but is not identical to it, by the consumer's kind."""
    same_src_c: WaitStateTable
    src_c_write: WaitStateTable
    unpadded: Sequence[tuple[Use, WaitStateTable]] = ()
    """The uses of D for which the manual requires more wait states than compilers insert."""
    sgemm_to_xdl_src_c: WaitStateTable = frozendict()
    """The same for a use by the XDL as a C that overlaps D but is not identical to it."""


_XDL_RESULT = {2: 5, 4: 7, 8: 11, 16: 19}
_XDL_SRC_C = {2: 3, 4: 5, 8: 9, 16: 17}
_SGEMM_RESULT = {2: 4, 8: 10, 16: 18}
_SGEMM_SRC_C = {2: 2, 8: 8, 16: 16}
_NON_XDL_SRC_C = (_MFMA & ~_XDL_MFMA).reads(*VECTOR_FILES, operands=["src2"])
_SRC_C_WRITE = {XDL: {2: 1, 4: 3, 8: 7, 16: 15}}

_CDNA2 = MfmaTiming(
    valu_read={XDL: _XDL_RESULT, DGEMM: {4: 6, 8: 11}},
    memory_read={XDL: _XDL_RESULT, DGEMM: {4: 9, 8: 18}},
    write={XDL: _XDL_RESULT, DGEMM: {4: 6, 8: 11}},
    overlapping_src_c={_XDL_MFMA: {XDL: _SGEMM_SRC_C}, _DGEMM_MFMA: {XDL: _XDL_SRC_C, DGEMM: {4: 4, 8: 9}}},
    same_src_c={DGEMM: {4: 4}},
    src_c_write=_SRC_C_WRITE,
)
_CDNA3 = MfmaTiming(
    valu_read={XDL: _XDL_RESULT, SGEMM: _SGEMM_RESULT, DGEMM: {4: 6, 8: 11}},
    memory_read={XDL: _XDL_RESULT, SGEMM: _SGEMM_RESULT, DGEMM: {4: 9, 8: 18}},
    write={XDL: _XDL_RESULT, SGEMM: _SGEMM_RESULT, DGEMM: {4: 6, 8: 11}},
    overlapping_src_c={
        _XDL_MFMA: {XDL: _XDL_SRC_C},
        _MFMA & ~_XDL_MFMA: {XDL: _XDL_SRC_C, SGEMM: _SGEMM_SRC_C, DGEMM: {4: 4, 8: 9}},
    },
    same_src_c={XDL: {2: 2}, SGEMM: {2: 2}, DGEMM: {4: 4}},
    src_c_write=_SRC_C_WRITE,
    unpadded=[(_NON_XDL_SRC_C, {XDL: _XDL_SRC_C})],
    sgemm_to_xdl_src_c={SGEMM: _SGEMM_SRC_C},
)
_CDNA4_XDL_RESULT = {2: 5, 4: 8, 8: 12, 16: 20}
_CDNA4 = _CDNA3._replace(
    valu_read={XDL: _CDNA4_XDL_RESULT, SGEMM: _SGEMM_RESULT, DGEMM: {4: 6, 16: 19}},
    memory_read={XDL: _CDNA4_XDL_RESULT, SGEMM: _SGEMM_RESULT, DGEMM: {4: 9, 16: 18}},
    write={XDL: _CDNA4_XDL_RESULT, SGEMM: _SGEMM_RESULT, DGEMM: {4: 6, 16: 11}},
    overlapping_src_c={
        _XDL_MFMA: {XDL: {2: 4, 4: 6, 8: 10, 16: 18}},
        _MFMA & ~_XDL_MFMA: {XDL: {2: 3, 4: 6, 8: 10, 16: 18}, SGEMM: _SGEMM_SRC_C, DGEMM: {4: 4, 16: 17}},
    },
    unpadded=[(_NON_XDL_SRC_C, {XDL: _XDL_SRC_C}), (_PLAIN_VALU.writes(*VECTOR_FILES), {DGEMM: {16: 19}})],
    sgemm_to_xdl_src_c={},
)


def _get_passes(mfma: Instruction) -> int:
    signature: MfmaProfile = mfma.form.signature
    return signature.passes >> (signature.has_formats and has_narrow_inputs(mfma, signature.input_width))


def get_occupancy(instruction: Instruction) -> tuple[int, int] | None:
    """An MFMA stalls until the previous one in its pipeline has taken its passes, each of which is a wait state."""
    return (instruction.form.signature.pipeline.value, _get_passes(instruction)) if _MFMA.holds(instruction) else None


def _build_distance(table: WaitStateTable) -> Callable[[Instruction], int]:
    return lambda mfma: table.get(mfma.form.signature.pipeline, {}).get(_get_passes(mfma), 0)


def _get_src_c_uses(kind: Kind) -> tuple[Use, Use]:
    """A sparse MFMA uses its destination as C."""
    dense, sparse = kind & ~_SPARSE, kind & _SPARSE
    return dense.reads(*VECTOR_FILES, operands=["src2"]), sparse.reads(*VECTOR_FILES, operands=["vdst"])


def _is_same_src_c(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    return producer.writes == consumer.registers("vdst" if _SPARSE.holds(consumer) else "src2")


def _is_overlapping_src_c(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    return not _is_same_src_c(producer, between, consumer)


def _is_not_forwarded(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    """A dot product forwards its result only to the accumulator or destination of another with the same opcode."""
    inputs = consumer.registers("src0") | consumer.registers("src1")
    return producer.form.mnemonic != consumer.form.mnemonic or bool(producer.writes & inputs)


_RESULT = _MFMA.writes(*VECTOR_FILES)
_SRC_A_OR_B = _MFMA.reads(*VECTOR_FILES, operands=["src0", "src1"])


def _build_cdna1_hazards() -> Iterator[Hazard]:
    """C and D are AGPRs, which only MFMAs and the two move instructions can access."""
    src_c = _MFMA.reads("agpr", operands=["src2"])
    yield Hazard("exec-then-mfma", VALU.writes("exec"), _MFMA | _WRITE_AGPR, 4, until=SALU_EXEC_WRITE)
    yield Hazard("vgpr-then-mfma", VALU.writes("vgpr"), (_MFMA | _WRITE_AGPR).reads("vgpr"), 2)
    yield Hazard("vgpr-then-mfma", _WRITE_AGPR.writes("agpr"), src_c, 1)
    yield Hazard("vgpr-then-mfma", _WRITE_AGPR.writes("agpr"), _SRC_A_OR_B, 3)
    yield Hazard("agpr-move", _WRITE_AGPR.writes("agpr"), _READ_AGPR.reads("agpr"), 3)
    yield Hazard("agpr-move", _READ_AGPR.writes("vgpr"), VMEM.reads("vgpr"), 2, is_error=False)
    # LLVM pads these as well, but AMD's convolution kernels do not.
    yield Hazard("agpr-move-habit", _READ_AGPR.writes("vgpr"), DS.reads("vgpr"), 2, guarded_by=NOP, is_error=False)
    yield Hazard(
        "agpr-move-habit",
        VALU.writes("vgpr"),
        _MEMORY.reads("vgpr"),
        2,
        across=_READ_AGPR | _WRITE_AGPR,
        guarded_by=NOP,
        is_error=False,
    )
    yield Hazard("mfma-result", _RESULT, _SRC_A_OR_B, 4)
    yield Hazard("mfma-result", _RESULT, src_c, 2, only_if=_is_overlapping_src_c)
    yield Hazard("mfma-result", _RESULT, _READ_AGPR.reads("agpr"), _build_distance({XDL: {2: 4, 8: 10, 16: 18}}))
    yield Hazard("mfma-result", _RESULT, _WRITE_AGPR.writes("agpr"), _build_distance({XDL: {2: 1, 8: 7, 16: 15}}))
    yield Hazard("mfma-addend", src_c, _WRITE_AGPR.writes("agpr"), _build_distance({XDL: {8: 5, 16: 13}}))


def _build_timed_hazards(timing: MfmaTiming) -> Iterator[Hazard]:
    """For CDNA 2 and later."""
    overwrite, load = _PLAIN_VALU.writes(*VECTOR_FILES), _MEMORY.writes(*VECTOR_FILES)
    yield Hazard("exec-then-mfma", VALU.writes("exec"), _MFMA, 4, until=SALU_EXEC_WRITE)
    yield Hazard("vgpr-then-mfma", (_PLAIN_VALU & ~_DOT).writes(*VECTOR_FILES), _MFMA.reads(*VECTOR_FILES), 2)
    for read in (_PLAIN_VALU.reads(*VECTOR_FILES), _SRC_A_OR_B, _SPARSE.reads(*VECTOR_FILES, operands=["src2"])):
        yield Hazard("mfma-result", _RESULT, read, _build_distance(timing.valu_read))
    yield Hazard("mfma-result", _RESULT, _MEMORY.reads(*VECTOR_FILES), _build_distance(timing.memory_read))
    yield Hazard("mfma-result", _RESULT, overwrite, _build_distance(timing.write))
    # The manuals have no rule for a load that overwrites D or C, which takes longer than the MFMA. LLVM pads it.
    yield Hazard("mfma-result", _RESULT, load, _build_distance(timing.write), is_error=False)
    for src_c in _get_src_c_uses(_XDL_MFMA) if timing.sgemm_to_xdl_src_c else ():
        distance = _build_distance(timing.sgemm_to_xdl_src_c)
        yield Hazard("mfma-result", _RESULT, src_c, distance, only_if=_is_overlapping_src_c, is_error=False)
    for use, table in timing.unpadded:
        yield Hazard("mfma-result", _RESULT, use, _build_distance(table), is_error=False)
    for kind, table in timing.overlapping_src_c.items():
        for src_c in _get_src_c_uses(kind):
            yield Hazard("mfma-result", _RESULT, src_c, _build_distance(table), only_if=_is_overlapping_src_c)
    for src_c in _get_src_c_uses(_MFMA):
        yield Hazard("mfma-result", _RESULT, src_c, _build_distance(timing.same_src_c), only_if=_is_same_src_c)
        yield Hazard("mfma-addend", src_c, overwrite, _build_distance(timing.src_c_write))
        yield Hazard("mfma-addend", src_c, load, _build_distance(timing.src_c_write), is_error=False)
    yield Hazard("dgemm-then-fma", _DGEMM_MFMA, named("v_fma_f64", "v_fmac_f64"), 2, is_error=False)
    yield Hazard(
        "dot-result", _DOT.writes("vgpr"), (_PLAIN_VALU | _MEMORY).touches("vgpr"), 3, only_if=_is_not_forwarded
    )
    yield Hazard("dot-result", _DOT.writes("vgpr"), _MFMA.touches("vgpr"), 3, is_error=False)


def build_matrix_hazards(target: Target) -> Iterator[Hazard]:
    if target.has(GFX940):
        yield from _build_timed_hazards(_CDNA4 if target.has(GFX950) else _CDNA3)
    elif target.has(GFX90A):
        yield from _build_timed_hazards(_CDNA2)
        yield Hazard(
            "store-across-dgemm",
            VALU.writes(*VECTOR_FILES),
            _MEMORY.reads(*VECTOR_FILES),
            2,
            across=_DGEMM_MFMA,
            is_error=False,
        )
    else:
        yield from _build_cdna1_hazards()
