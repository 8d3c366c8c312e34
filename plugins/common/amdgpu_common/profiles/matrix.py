"""The profiles of matrix instructions, which compute D = A * B + C from src0, src1 and src2."""

import enum

from amdgpu_common.constants import NumberType
from amdgpu_core.plugin import Record


class Pipeline(enum.Enum):
    """The pipeline that executes a matrix instruction. It determines the instruction's hazards."""

    XDL = enum.auto()
    SGEMM = enum.auto()
    DGEMM = enum.auto()


class MatrixInputType(Record):
    """The element type of A and B in WMMA, as far as it determines the modifiers and the hazards."""

    neg_lo_sources: tuple[int, ...]
    """The indexes of the sources that `neg_lo` applies to. For an integer input it means that the input is signed."""
    neg_hi_sources: tuple[int, ...]
    has_clamp: bool = False
    passes: int = 2
    pipeline: Pipeline = Pipeline.XDL


FLOAT16_INPUTS = MatrixInputType(neg_lo_sources=(0, 1, 2), neg_hi_sources=(0, 1, 2))


class WmmaProfile(Record):
    """The profile of a WMMA instruction or of its sparse form, SWMMAC. Widths are register counts in wave32."""

    input_type: MatrixInputType
    a_width: int
    b_width: int
    c_type: NumberType
    """The element type and the width of C."""
    d_width: int = 0
    """The width of D, if it differs from that of C."""
    index_width: int = 0
    """For a sparse instruction, which accumulates into D: the width of the indexes in src2."""
    key_counts: tuple[int, int] = (2, 2)
    """The number of `index_key` values, in wave32 and in wave64."""
    has_op_sel: bool = False
    """Whether `op_sel` selects the half of each register that C and D use."""
    has_reuse: bool = False
    """Whether it has the modifiers that keep A or B for the next instruction."""
    has_formats: bool = False
    """Whether modifiers select the element formats of A and B. If neither has 8 bits, it takes half its passes."""
    scale_type: NumberType | None = None
    """For a scaled instruction, the type of the scale operands."""
    matrix_opcode: int = 0
    """For a scaled instruction, the opcode in its second half."""
