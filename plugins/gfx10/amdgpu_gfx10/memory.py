"""The LDS, buffer, flat, image and export instructions: the format and encoding of each opcode table.

A table is imported, and its format built, only when a source uses it.
"""

from amdgpu_common.encodings.memory import CacheControlEncoding, MemoryContext
from amdgpu_common.operands.cache_policy import CachePolicy
from amdgpu_core.plugin import Deferred, Format, Instructions, Table, bit, bits
lazy from amdgpu_common.encodings.buffer import BufferEncoding
lazy from amdgpu_common.encodings.ds import DsEncoding, create_ds_format
lazy from amdgpu_common.encodings.export import ExportEncoding, create_export_format, enumerate_targets
lazy from amdgpu_common.encodings.flat import FlatEncoding, GlobalEncoding, ScratchEncoding
lazy from amdgpu_common.encodings.image import ImageEncoding
lazy from amdgpu_common.operands.buffer_format import UnifiedFormat

from .processors import GFX10_3
from .registers import registers
lazy from .buffer_formats import UNIFIED_FORMATS
lazy from .opcodes import ds, exp, flat, mimg, mtbuf, mubuf

_CONTEXT = MemoryContext(registers, CachePolicy("glc", "slc", "dlc"))


def _load_ds() -> list[Instructions]:
    layout = create_ds_format("DS", opcode=bits(25, 18), gds=bit(17))
    return [Table(DsEncoding(layout, _CONTEXT), ds.DS)]


def _load_mubuf() -> list[Instructions]:
    layout = Format(
        "MUBUF",
        8,
        {bits(31, 26): 0b111000},
        offset=bits(11, 0),
        offen=bit(12),
        idxen=bit(13),
        glc=bit(14),
        dlc=bit(15),
        lds=bit(16),
        opcode=bits(25, 18),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        slc=bit(54),
        tfe=bit(55),
        soffset=bits(63, 56),
    )
    return [
        Table(BufferEncoding(layout, _CONTEXT), mubuf.MUBUF),
        Table(CacheControlEncoding(layout, _CONTEXT), mubuf.MUBUF_CACHE_CONTROL),
    ]


def _load_mtbuf() -> list[Instructions]:
    layout = Format(
        "MTBUF",
        8,
        {bits(31, 26): 0b111010},
        offset=bits(11, 0),
        offen=bit(12),
        idxen=bit(13),
        glc=bit(14),
        dlc=bit(15),
        opcode=bit(53) + bits(18, 16),
        format=bits(25, 19),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        slc=bit(54),
        soffset=bits(63, 56),
    )
    element_format = UnifiedFormat(layout.format, UNIFIED_FORMATS)
    return [Table(BufferEncoding(layout, _CONTEXT, element_format=element_format), mtbuf.MTBUF)]


def _load_flat() -> list[Instructions]:
    segment = bits(15, 14)
    layout = Format(
        "FLAT",
        8,
        {bits(31, 26): 0b110111, segment: 0},
        offset=bits(11, 0),
        dlc=bit(12),
        lds=bit(13),
        glc=bit(16),
        slc=bit(17),
        opcode=bits(24, 18),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        saddr=bits(54, 48),
        vdst=bits(63, 56),
    )
    scratch_layout = layout.derive("SCRATCH", identity={segment: 1})
    global_layout = layout.derive("GLOBAL", identity={segment: 2})
    return [
        Table(FlatEncoding(layout, _CONTEXT, signed_offset=False), flat.FLAT),
        Table(ScratchEncoding(scratch_layout, _CONTEXT, offset_only=GFX10_3), flat.SCRATCH),
        Table(GlobalEncoding(global_layout, _CONTEXT), flat.GLOBAL),
    ]


def _load_mimg() -> list[Instructions]:
    layout = Format(
        "MIMG",
        8,
        {bits(31, 26): 0b111100},
        nsa=bits(2, 1),
        dim=bits(5, 3),
        dlc=bit(7),
        dmask=bits(11, 8),
        unorm=bit(12),
        glc=bit(13),
        r128=bit(15),
        tfe=bit(16),
        lwe=bit(17),
        opcode=bit(0) + bits(24, 18),
        slc=bit(25),
        vaddr=bits(159, 64) + bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        ssamp=bits(57, 53),
        a16=bit(62),
        d16=bit(63),
    )
    return [Table(ImageEncoding(layout, _CONTEXT), mimg.MIMG)]


def _load_exp() -> list[Instructions]:
    layout = create_export_format("EXP", {bits(31, 26): 0b111110}, compr=bit(10), vm=bit(12))
    targets = {
        **enumerate_targets("mrt", 0, 8),
        "mrtz": 8,
        "null": 9,
        **enumerate_targets("pos", 12, 5),
        "prim": 20,
        **enumerate_targets("param", 32, 32),
    }
    return [Table(ExportEncoding(layout, _CONTEXT, targets), exp.EXP)]


INSTRUCTIONS: tuple[Instructions, ...] = (
    Deferred(_load_ds, ("ds_",)),
    Deferred(_load_mubuf, ("buffer_",)),
    Deferred(_load_mtbuf, ("tbuffer_",)),
    Deferred(_load_flat, ("flat_", "scratch_", "global_")),
    Deferred(_load_mimg, ("image_",)),
    Deferred(_load_exp, ("exp",)),
)
