"""The LDS, buffer, flat, image and export instructions: the format and encoding of each opcode table.

A table is imported, and its format built, only when a source uses it.
"""

from amdgpu_common.encodings.memory import CacheControlEncoding, MemoryContext
from amdgpu_common.operands.cache_policy import CachePolicy
from amdgpu_core.plugin import Aliases, Deferred, Format, Instructions, Table, bit, bits
lazy from amdgpu_common.encodings.buffer import BufferEncoding
lazy from amdgpu_common.encodings.ds import DsEncoding, create_ds_format
lazy from amdgpu_common.encodings.export import ExportEncoding, create_export_format, enumerate_targets
lazy from amdgpu_common.encodings.flat import FlatEncoding, GlobalEncoding, ScratchEncoding
lazy from amdgpu_common.encodings.image import ImageEncoding
lazy from amdgpu_common.operands.buffer_format import UnifiedFormat

from .registers import registers
lazy from .buffer_formats import UNIFIED_FORMATS
lazy from .opcodes import ds, exp, flat, mimg, mtbuf, mubuf

_CONTEXT = MemoryContext(registers, CachePolicy("glc", "slc", "dlc"))


def _load_ds() -> list[Instructions]:
    layout = create_ds_format("DS", opcode=bits(25, 18), gds=bit(17))
    return [Table(DsEncoding(layout, _CONTEXT), ds.DS), Aliases(ds.ALIASES)]


def _load_mubuf() -> list[Instructions]:
    layout = Format(
        "MUBUF",
        8,
        {bits(31, 26): 0b111000},
        offset=bits(11, 0),
        slc=bit(12),
        dlc=bit(13),
        glc=bit(14),
        opcode=bits(25, 18),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        tfe=bit(53),
        offen=bit(54),
        idxen=bit(55),
        soffset=bits(63, 56),
    )
    return [
        Table(BufferEncoding(layout, _CONTEXT), mubuf.MUBUF),
        Table(CacheControlEncoding(layout, _CONTEXT), mubuf.MUBUF_CACHE_CONTROL),
        Aliases(mubuf.ALIASES),
    ]


def _load_mtbuf() -> list[Instructions]:
    layout = Format(
        "MTBUF",
        8,
        {bits(31, 26): 0b111010},
        offset=bits(11, 0),
        slc=bit(12),
        dlc=bit(13),
        glc=bit(14),
        opcode=bits(18, 15),
        format=bits(25, 19),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        offen=bit(54),
        idxen=bit(55),
        soffset=bits(63, 56),
    )
    element_format = UnifiedFormat(layout.format, UNIFIED_FORMATS)
    return [Table(BufferEncoding(layout, _CONTEXT, element_format=element_format), mtbuf.MTBUF), Aliases(mtbuf.ALIASES)]


def _load_flat() -> list[Instructions]:
    segment = bits(17, 16)
    layout = Format(
        "FLAT",
        8,
        {bits(31, 26): 0b110111, segment: 0},
        offset=bits(12, 0),
        dlc=bit(13),
        glc=bit(14),
        slc=bit(15),
        opcode=bits(24, 18),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        saddr=bits(54, 48),
        sve=bit(55),
        vdst=bits(63, 56),
    )
    scratch_layout = layout.derive("SCRATCH", identity={segment: 1})
    global_layout = layout.derive("GLOBAL", identity={segment: 2})
    return [
        Table(FlatEncoding(layout, _CONTEXT, signed_offset=False), flat.FLAT),
        Table(ScratchEncoding(scratch_layout, _CONTEXT), flat.SCRATCH),
        Table(GlobalEncoding(global_layout, _CONTEXT), flat.GLOBAL),
        Aliases(flat.ALIASES),
    ]


def _load_mimg() -> list[Instructions]:
    layout = Format(
        "MIMG",
        8,
        {bits(31, 26): 0b111100},
        nsa=bit(0),
        dim=bits(4, 2),
        unorm=bit(7),
        dmask=bits(11, 8),
        slc=bit(12),
        dlc=bit(13),
        glc=bit(14),
        r128=bit(15),
        a16=bit(16),
        d16=bit(17),
        opcode=bits(25, 18),
        vaddr=bits(95, 64) + bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        tfe=bit(53),
        lwe=bit(54),
        ssamp=bits(62, 58),
    )
    return [Table(ImageEncoding(layout, _CONTEXT, partial_nsa=True), mimg.MIMG)]


def _load_exp() -> list[Instructions]:
    layout = create_export_format("EXP", {bits(31, 26): 0b111110}, row_en=bit(13))
    targets = {
        **enumerate_targets("mrt", 0, 8),
        "mrtz": 8,
        **enumerate_targets("pos", 12, 5),
        "prim": 20,
        "dual_src_blend0": 21,
        "dual_src_blend1": 22,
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
