"""The LDS, buffer, flat, image and export instructions: the format and encoding of each opcode table.

A table is imported, and its format built, only when a source uses it.
"""

from amdgpu_common.encodings.memory import CacheControlEncoding, MemoryContext
from amdgpu_core.plugin import Aliases, Deferred, Format, Instructions, Table, bit, bits
lazy from amdgpu_common.encodings.buffer import BufferEncoding
lazy from amdgpu_common.encodings.ds import DsEncoding, create_ds_format
lazy from amdgpu_common.encodings.export import ExportEncoding, create_export_format, enumerate_targets
lazy from amdgpu_common.encodings.flat import FlatEncoding, GlobalEncoding, ScratchEncoding
lazy from amdgpu_common.encodings.image import ImageEncoding
lazy from amdgpu_common.operands.buffer_format import UnifiedFormat

from .cache_policy import CACHE_POLICY, VMEM_POLICY_FIELDS
from .processors import GFX1250, RDNA4
from .registers import registers
lazy from .buffer_formats import UNIFIED_FORMATS
lazy from .opcodes import vbuffer, vds, vexport, vflat, vimage, vsample
lazy from .tensor import TensorSaveEncoding, TensorTransferEncoding

_CONTEXT = MemoryContext(registers, CACHE_POLICY)
_NULL_CODE = 124


def _load_vds() -> list[Instructions]:
    layout = create_ds_format("VDS", opcode=bits(25, 18))
    return [Table(DsEncoding(layout, _CONTEXT, has_gds=False), vds.VDS), Aliases(vds.ALIASES)]


def _load_vbuffer() -> list[Instructions]:
    # The hardware's offset field has one more bit, but an offset cannot be negative.
    layout = Format(
        "VBUFFER",
        12,
        {bits(31, 26): 0b110001},
        soffset=bits(6, 0),
        opcode=bits(21, 14),
        tfe=bit(22),
        vdata=bits(39, 32),
        srsrc=bits(47, 41),
        format=bits(61, 55),
        offen=bit(62),
        idxen=bit(63),
        vaddr=bits(71, 64),
        offset=bits(94, 72),
        **VMEM_POLICY_FIELDS,
    )
    untyped = [
        BufferEncoding(layout, _CONTEXT, RDNA4, fixed={layout.format: 1}),
        BufferEncoding(layout.derive(nv=bit(7)), _CONTEXT, GFX1250, fixed={layout.format: 1}),
    ]
    typed_layout = layout.derive(identity={bit(21): 1}, opcode=bits(20, 14), tfe=None)
    typed = BufferEncoding(typed_layout, _CONTEXT, element_format=UnifiedFormat(layout.format, UNIFIED_FORMATS))
    return [Table(untyped, vbuffer.VBUFFER), Table(typed, vbuffer.VBUFFER_TYPED), Aliases(vbuffer.ALIASES)]


def _load_vflat() -> list[Instructions]:
    segment = bits(25, 24)
    rdna4 = Format(
        "VFLAT",
        12,
        {bits(31, 26): 0b111011, segment: 0},
        saddr=bits(6, 0),
        opcode=bits(21, 14),
        vdst=bits(39, 32),
        sve=bit(49),
        vdata=bits(62, 55),
        vaddr=bits(71, 64),
        offset=bits(95, 72),
        **VMEM_POLICY_FIELDS,
    )
    gfx1250 = rdna4.derive(nv=bit(7), scale_offset=bit(48))
    flat_encodings, scratch_encodings, global_encodings, cache_control = [], [], [], []
    for feature, layout in (RDNA4, rdna4), (GFX1250, gfx1250):
        scratch_layout = layout.derive("VSCRATCH", identity={segment: 1})
        global_layout = layout.derive("VGLOBAL", identity={segment: 2})
        flat_encodings.append(FlatEncoding(layout, _CONTEXT, feature, has_saddr=feature is GFX1250))
        scratch_encodings.append(ScratchEncoding(scratch_layout, _CONTEXT, feature))
        global_encodings.append(GlobalEncoding(global_layout, _CONTEXT, feature))
        cache_control.append(CacheControlEncoding(global_layout, _CONTEXT, feature, fixed={layout.saddr: _NULL_CODE}))
    return [
        Table(flat_encodings, vflat.VFLAT),
        Table(scratch_encodings, vflat.VSCRATCH),
        Table(global_encodings, vflat.VGLOBAL),
        Table(cache_control, vflat.VGLOBAL_CACHE_CONTROL),
        Table(TensorSaveEncoding(gfx1250.derive("VGLOBAL", identity={segment: 2}), _CONTEXT), vflat.VGLOBAL_TENSOR),
        Aliases(vflat.ALIASES),
    ]


def _load_vimage() -> list[Instructions]:
    layout = Format(
        "VIMAGE",
        12,
        {bits(31, 26): 0b110100},
        dim=bits(2, 0),
        r128=bit(4),
        d16=bit(5),
        a16=bit(6),
        opcode=bits(21, 14),
        dmask=bits(25, 22),
        vdata=bits(39, 32),
        srsrc=bits(47, 41),
        tfe=bit(55),
        vaddr=bits(63, 56) + bits(95, 64),
        **VMEM_POLICY_FIELDS,
    )
    tensor_layout = Format(
        "VIMAGE",
        12,
        layout.identity,
        dim=layout.dim,
        dmask=layout.dmask,
        vaddr4=bits(63, 56),
        nv=bit(7),
        opcode=bits(21, 14),
        vaddr0=bits(70, 64),
        vaddr1=bits(78, 72),
        vaddr2=bits(86, 80),
        vaddr3=bits(94, 88),
        **VMEM_POLICY_FIELDS,
    )
    return [
        Table(TensorTransferEncoding(tensor_layout, _CONTEXT), vimage.VIMAGE_TENSOR),
        Table(ImageEncoding(layout, _CONTEXT, partial_nsa=True), vimage.VIMAGE),
        Aliases(vimage.ALIASES),
    ]


def _load_vsample() -> list[Instructions]:
    layout = Format(
        "VSAMPLE",
        12,
        {bits(31, 26): 0b111001},
        dim=bits(2, 0),
        tfe=bit(3),
        r128=bit(4),
        d16=bit(5),
        a16=bit(6),
        unorm=bit(13),
        opcode=bits(21, 14),
        dmask=bits(25, 22),
        vdata=bits(39, 32),
        lwe=bit(40),
        srsrc=bits(47, 41),
        ssamp=bits(61, 55),
        vaddr=bits(95, 64),
        **VMEM_POLICY_FIELDS,
    )
    return [Table(ImageEncoding(layout, _CONTEXT, partial_nsa=True), vsample.VSAMPLE)]


def _load_vexport() -> list[Instructions]:
    layout = create_export_format("VEXPORT", {bits(31, 26): 0b111110}, row_en=bit(13))
    targets = {
        **enumerate_targets("mrt", 0, 8),
        "mrtz": 8,
        **enumerate_targets("pos", 12, 5),
        "prim": 20,
        "dual_src_blend0": 21,
        "dual_src_blend1": 22,
    }
    return [Table(ExportEncoding(layout, _CONTEXT, targets), vexport.VEXPORT), Aliases(vexport.ALIASES)]


INSTRUCTIONS: tuple[Instructions, ...] = (
    Deferred(_load_vds, ("ds_",)),
    Deferred(_load_vbuffer, ("buffer_", "tbuffer_")),
    Deferred(_load_vflat, ("flat_", "scratch_", "global_", "cluster_")),
    Deferred(_load_vimage, ("image_", "tensor_")),
    Deferred(_load_vsample, ("image_",)),
    Deferred(_load_vexport, ("exp",)),
)
