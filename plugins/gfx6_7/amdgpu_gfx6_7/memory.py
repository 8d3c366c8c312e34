"""The memory instructions: data share, buffers, flat addresses, images and exports."""

from amdgpu_common.memory import buffer, flat, image, lds
from amdgpu_common.memory import original_rows as rows
from amdgpu_common.memory.buffer import Buffer
from amdgpu_common.memory.buffer_formats import SplitFormat
from amdgpu_common.memory.cache_control import CacheControl
from amdgpu_common.memory.export import Export, export_format, export_targets
from amdgpu_common.memory.flat import Flat, Segment
from amdgpu_common.memory.image import Images
from amdgpu_common.memory.lds import DataShare
from amdgpu_common.renumbering import numbered, prefixed, requiring
from amdgpu_core.plugin import Instructions, Table, bit

from .processors import GFX7
from .registers import registers

MUBUF = buffer.MUBUF.derive(addr64=bit(15))
MTBUF = buffer.MTBUF.derive(addr64=bit(15))
EXP = export_format("EXP", 0b111110, compr=bit(10), vm=bit(12))

_TRANSFERS = rows.LOADS_AND_STORES + rows.ATOMICS

INSTRUCTIONS: tuple[Instructions, ...] = (
    Table(
        DataShare(lds.DS, registers, bounded=True, rotates=False),
        [
            *rows.SHARE,
            *rows.SHARE_TO_SHARE,
            *lds.SWIZZLE_AND_COUNTERS,
            *numbered(0x19, lds.WAVE_SYNCS),
            *requiring(GFX7, rows.SHARE_ADDITIONS, [(0x18, *lds.RELEASE_ALL)]),
            (0x3F, "ds_ordered_count", lds.ORDERED_COUNT),
        ],
    ),
    Table(Buffer(MUBUF, registers), prefixed("buffer_", rows.FORMATTED, _TRANSFERS)),
    Table(
        CacheControl(MUBUF, registers),
        [
            (0x70, "buffer_wbinvl1_sc", None, ~GFX7),
            (0x70, "buffer_wbinvl1_vol", None, GFX7),
            (0x71, "buffer_wbinvl1", None),
        ],
    ),
    Table(
        Buffer(MTBUF, registers, element=SplitFormat(MTBUF.format, "SNORM_OGL")), prefixed("tbuffer_", rows.FORMATTED)
    ),
    Table(Flat(flat.FLAT, Segment.FLAT, registers), prefixed("flat_", requiring(GFX7, _TRANSFERS))),
    Table(
        Images(image.MIMG, registers),
        [*rows.IMAGE_ACCESS, *rows.IMAGE_FILTERING, *rows.IMAGE_ATOMICS, (0x13, "image_atomic_rsub", image.ATOMIC)],
    ),
    Table(Export(EXP, registers, targets=export_targets(positions=4, parameters=32, null=9)), [(0, "exp", None)]),
)
