"""The LDS, buffer, flat, image and export instructions: the format and encoding of each opcode table.

A table is imported, and its format built, only when a source uses it.
"""

from amdgpu_common.encodings.memory import CacheControlEncoding, MemoryContext
from amdgpu_common.operands.cache_policy import CachePolicy
from amdgpu_core.plugin import Deferred, Feature, Field, Format, Instructions, Table, bit, bits
lazy from amdgpu_common.encodings.buffer import BufferEncoding
lazy from amdgpu_common.encodings.ds import DsEncoding, create_ds_format
lazy from amdgpu_common.encodings.export import ExportEncoding, create_export_format, enumerate_targets
lazy from amdgpu_common.encodings.flat import FlatEncoding, GlobalEncoding, ScratchEncoding
lazy from amdgpu_common.encodings.image import ImageEncoding
lazy from amdgpu_common.operands.buffer_format import SplitFormat

from .processors import CDNA2_ONLY, GFX8_ONLY, GFX9_GRAPHICS, GFX90A, GFX940, GRAPHICS, PACKED_D16, UNPACKED_D16
from .registers import registers
lazy from .buffer_formats import DATA_FORMATS, NUMBER_FORMATS
lazy from .opcodes import ds, exp, flat, mimg, mtbuf, mubuf

_CONTEXT = MemoryContext(registers, CachePolicy("glc", "sc0", "slc", "nt", "scc", "sc1"))


def _derive_cdna_layouts(layout: Format, scc: Field) -> dict[Feature, Format]:
    """CDNA 2 adds AGPR data and a third cache policy bit to `layout`. CDNA 3 renames the three bits."""
    cdna2 = layout.derive(tfe=None, acc=bit(55), scc=scc)
    cdna3 = cdna2.derive(glc=None, slc=None, scc=None, sc0=cdna2.glc, nt=cdna2.slc, sc1=cdna2.scc)
    return {CDNA2_ONLY: cdna2, GFX940: cdna3}


def _load_ds() -> list[Instructions]:
    layout = create_ds_format("DS", opcode=bits(24, 17), gds=bit(16))
    encodings = [
        DsEncoding(layout, _CONTEXT, GFX8_ONLY, m0_limits_address=True, has_rotate=False),
        DsEncoding(layout, _CONTEXT, GFX9_GRAPHICS),
        DsEncoding(layout.derive(acc=bit(25)), _CONTEXT, GFX90A, has_gds=False),
    ]
    return [Table(encodings, ds.DS)]


def _load_mubuf() -> list[Instructions]:
    layout = Format(
        "MUBUF",
        8,
        {bits(31, 26): 0b111000},
        offset=bits(11, 0),
        offen=bit(12),
        idxen=bit(13),
        glc=bit(14),
        lds=bit(16),
        slc=bit(17),
        opcode=bits(24, 18),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        tfe=bit(55),
        soffset=bits(63, 56),
    )
    layouts = {GRAPHICS: layout, **_derive_cdna_layouts(layout, scc=bit(15))}
    buffer = [BufferEncoding(variant, _CONTEXT, feature) for feature, variant in layouts.items()]
    cache_control = [CacheControlEncoding(variant, _CONTEXT, feature) for feature, variant in layouts.items()]
    return [Table(buffer, mubuf.MUBUF), Table(cache_control, mubuf.MUBUF_CACHE_CONTROL)]


def _load_mtbuf() -> list[Instructions]:
    layout = Format(
        "MTBUF",
        8,
        {bits(31, 26): 0b111010},
        offset=bits(11, 0),
        offen=bit(12),
        idxen=bit(13),
        glc=bit(14),
        opcode=bits(18, 15),
        format=bits(25, 19),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        slc=bit(54),
        soffset=bits(63, 56),
    )
    layouts = {GRAPHICS: layout, **_derive_cdna_layouts(layout, scc=bit(53))}
    element_format = SplitFormat(layout.format, DATA_FORMATS, NUMBER_FORMATS)
    encodings = [
        BufferEncoding(variant, _CONTEXT, feature, element_format=element_format)
        for feature, variant in layouts.items()
    ]
    return [Table(encodings, mtbuf.MTBUF)]


def _load_flat() -> list[Instructions]:
    gfx8 = Format(
        "FLAT",
        8,
        {bits(31, 26): 0b110111},
        glc=bit(16),
        slc=bit(17),
        opcode=bits(24, 18),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        vdst=bits(63, 56),
    )
    segment = bits(15, 14)
    gfx9 = gfx8.derive(identity={segment: 0}, offset=bits(12, 0), lds=bit(13), saddr=bits(54, 48))
    layouts = {GFX9_GRAPHICS: gfx9, **_derive_cdna_layouts(gfx9, scc=bit(25))}
    layouts[GFX940] = layouts[GFX940].derive(lds=None, sve=bit(13))
    flat_encodings, scratch_encodings, global_encodings = [FlatEncoding(gfx8, _CONTEXT, GFX8_ONLY)], [], []
    for feature, layout in layouts.items():
        flat_encodings.append(FlatEncoding(layout, _CONTEXT, feature, signed_offset=False))
        scratch_encodings.append(ScratchEncoding(layout.derive("SCRATCH", identity={segment: 1}), _CONTEXT, feature))
        global_encodings.append(GlobalEncoding(layout.derive("GLOBAL", identity={segment: 2}), _CONTEXT, feature))
    return [
        Table(flat_encodings, flat.FLAT),
        Table(scratch_encodings, flat.SCRATCH),
        Table(global_encodings, flat.GLOBAL),
    ]


def _load_mimg() -> list[Instructions]:
    gfx8 = Format(
        "MIMG",
        8,
        {bits(31, 26): 0b111100},
        dmask=bits(11, 8),
        unorm=bit(12),
        glc=bit(13),
        da=bit(14),
        r128=bit(15),
        tfe=bit(16),
        lwe=bit(17),
        opcode=bits(24, 18),
        slc=bit(25),
        vaddr=bits(39, 32),
        vdata=bits(47, 40),
        srsrc=bits(52, 48),
        ssamp=bits(57, 53),
        d16=bit(63),
    )
    gfx9 = gfx8.derive(r128=None, a16=bit(15))
    encodings = [
        ImageEncoding(gfx8, _CONTEXT, UNPACKED_D16, unpacked_d16=True),
        ImageEncoding(gfx8, _CONTEXT, GFX8_ONLY & PACKED_D16),
        ImageEncoding(gfx9, _CONTEXT, GFX9_GRAPHICS),
        ImageEncoding(gfx9.derive(tfe=None, acc=bit(16), scc=bit(7)), _CONTEXT, CDNA2_ONLY),
    ]
    return [Table(encodings, mimg.MIMG)]


def _load_exp() -> list[Instructions]:
    layout = create_export_format("EXP", {bits(31, 26): 0b110001}, compr=bit(10), vm=bit(12))
    targets = {
        **enumerate_targets("mrt", 0, 8),
        "mrtz": 8,
        "null": 9,
        **enumerate_targets("pos", 12, 4),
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
