"""The encoding of the VINTRP table."""

from amdgpu_common.encodings.valu import OPTIONAL_E32
from amdgpu_common.encodings.vintrp import create_vintrp_variant
from amdgpu_core.plugin import Instructions, Table, bits

from .opcodes.vintrp import VINTRP
from .valu import VALU

INSTRUCTIONS: tuple[Instructions, ...] = (
    Table(create_vintrp_variant(VALU, {bits(31, 26): 0b110010}, OPTIONAL_E32), VINTRP),
)
