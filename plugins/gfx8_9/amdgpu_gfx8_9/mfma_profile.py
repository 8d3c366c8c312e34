"""The signature of an MFMA. The hazard rules use it without loading the encodings."""

from amdgpu_common.constants import NumberType
from amdgpu_common.profiles.matrix import Pipeline
from amdgpu_core.plugin import Record


class MfmaProfile(Record):
    c_type: NumberType
    """The element type and the width of C and D."""
    input_width: int
    """The number of registers in A and in B."""
    passes: int
    """How long it occupies its pipeline, in units of four cycles."""
    pipeline: Pipeline = Pipeline.XDL
    is_sparse: bool = False
    """Whether B is twice as wide as A, src2 holds indexes, and the instruction accumulates into D."""
    has_formats: bool = False
    """Whether `cbsz` and `blgp` select the formats of A and B. If neither has 8 bits, it takes half its passes."""
    matrix_opcode: int = 0
    """For a scaled instruction, the opcode in its second half."""
