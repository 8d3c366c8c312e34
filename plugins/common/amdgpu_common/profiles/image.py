"""Operand profiles of image instructions."""

from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_core.plugin import Record


class ImageDataLayout(Record):
    """The contents of vdata."""

    operation: MemoryOperation
    has_d16: bool = True
    """Whether it converts from or to the image's format, and so supports 16-bit components."""
    is_gather: bool = False
    """Whether it returns one component of each of four texels, instead of the dmask components of one."""
    widths: tuple[int, ...] = (1, 2, 3, 4, 5)
    """The valid widths in dwords, over all modifiers."""
    accepts_off: bool = False
    """Whether it may be `off`, for a descriptor that writes the result to memory. That encodes as v0."""


class ImageAddressLayout(Record):
    """The contents of vaddr, in order."""

    extra_dwords: int = 0
    """One each for an offset, a bias and a comparison value."""
    gradient_bits: int = 0
    """The size of one derivative, or 0 if there are none."""
    has_coordinates: bool = True
    has_lod: bool = False
    """Whether it ends in a mip level, a level of detail or a clamp."""
    requires_msaa: bool = False


class ImageProfile(Record):
    data: ImageDataLayout
    address: ImageAddressLayout = ImageAddressLayout()
    has_sampler: bool = False
    reads: tuple[str, ...] = ("exec",)
    """The implicit reads."""


class RayProfile(Record):
    """A ray intersection test. Widths are in dwords."""

    result_width: int
    part_widths: tuple[int, ...]
    """The parts of the address."""
    a16_part_widths: tuple[int, ...] = ()
    """The parts with `a16`, or none if the instruction lacks that modifier."""
    updates_address: bool = False
    """Whether it writes a transformed ray back to vaddr."""


def _create_sampler_profile(
    data: ImageDataLayout, *, extra_dwords: int = 0, gradient_bits: int = 0, has_lod: bool = False
) -> ImageProfile:
    return ImageProfile(data, ImageAddressLayout(extra_dwords, gradient_bits, has_lod=has_lod), has_sampler=True)


_LOADED = ImageDataLayout(MemoryOperation.LOAD)
_LOADED_PACKED = ImageDataLayout(MemoryOperation.LOAD, has_d16=False)
_STORED = ImageDataLayout(MemoryOperation.STORE)
_STORED_PACKED = ImageDataLayout(MemoryOperation.STORE, has_d16=False)
_SAMPLED = ImageDataLayout(MemoryOperation.LOAD, accepts_off=True)
_GATHERED = ImageDataLayout(MemoryOperation.LOAD, is_gather=True, widths=(2, 4, 5))
_MIP = ImageAddressLayout(has_lod=True)
_MSAA = ImageAddressLayout(requires_msaa=True)

LOAD = ImageProfile(_LOADED)
LOAD_MIP = ImageProfile(_LOADED, _MIP)
LOAD_PCK = ImageProfile(_LOADED_PACKED)
LOAD_MIP_PCK = ImageProfile(_LOADED_PACKED, _MIP)
MSAA_LOAD = ImageProfile(_LOADED, _MSAA)
MSAA_GATHER = ImageProfile(_GATHERED._replace(widths=(2, 3, 4, 5)), _MSAA)
GET_RESINFO = ImageProfile(_LOADED_PACKED, ImageAddressLayout(has_coordinates=False, has_lod=True))
GET_LOD = ImageProfile(_LOADED_PACKED, has_sampler=True)

STORE = ImageProfile(_STORED)
STORE_MIP = ImageProfile(_STORED, _MIP)
STORE_PCK = ImageProfile(_STORED_PACKED)
STORE_MIP_PCK = ImageProfile(_STORED_PACKED, _MIP)

ATOMIC = ImageProfile(ImageDataLayout(MemoryOperation.ATOMIC, has_d16=False, widths=(1, 2, 3)))
CMPSWAP = ImageProfile(ImageDataLayout(MemoryOperation.ATOMIC, has_d16=False, widths=(2, 3, 4, 5)))
ATOMIC_FLOAT = ATOMIC._replace(reads=("exec", "mode"))
CMPSWAP_FLOAT = CMPSWAP._replace(reads=("exec", "mode"))

RAY_BVH32 = RayProfile(4, (1, 1, 3, 3, 3), (1, 1, 3, 3))
RAY_BVH64 = RayProfile(4, (2, 1, 3, 3, 3), (2, 1, 3, 3))

# The suffixes of a mnemonic determine its address. G32 is for _d and _cd, and G16 for those with _g16. LOD is for _l
# and _cl. EXTRA counts _o, _b and _c.
SAMPLE = _create_sampler_profile(_SAMPLED)
SAMPLE_EXTRA1 = _create_sampler_profile(_SAMPLED, extra_dwords=1)
SAMPLE_EXTRA2 = _create_sampler_profile(_SAMPLED, extra_dwords=2)
SAMPLE_EXTRA3 = _create_sampler_profile(_SAMPLED, extra_dwords=3)
SAMPLE_LOD = _create_sampler_profile(_SAMPLED, has_lod=True)
SAMPLE_LOD_EXTRA1 = _create_sampler_profile(_SAMPLED, extra_dwords=1, has_lod=True)
SAMPLE_LOD_EXTRA2 = _create_sampler_profile(_SAMPLED, extra_dwords=2, has_lod=True)
SAMPLE_LOD_EXTRA3 = _create_sampler_profile(_SAMPLED, extra_dwords=3, has_lod=True)
SAMPLE_G32 = _create_sampler_profile(_SAMPLED, gradient_bits=32)
SAMPLE_G32_EXTRA1 = _create_sampler_profile(_SAMPLED, extra_dwords=1, gradient_bits=32)
SAMPLE_G32_EXTRA2 = _create_sampler_profile(_SAMPLED, extra_dwords=2, gradient_bits=32)
SAMPLE_G32_LOD = _create_sampler_profile(_SAMPLED, gradient_bits=32, has_lod=True)
SAMPLE_G32_LOD_EXTRA1 = _create_sampler_profile(_SAMPLED, extra_dwords=1, gradient_bits=32, has_lod=True)
SAMPLE_G32_LOD_EXTRA2 = _create_sampler_profile(_SAMPLED, extra_dwords=2, gradient_bits=32, has_lod=True)
SAMPLE_G16 = _create_sampler_profile(_SAMPLED, gradient_bits=16)
SAMPLE_G16_EXTRA1 = _create_sampler_profile(_SAMPLED, extra_dwords=1, gradient_bits=16)
SAMPLE_G16_EXTRA2 = _create_sampler_profile(_SAMPLED, extra_dwords=2, gradient_bits=16)
SAMPLE_G16_LOD = _create_sampler_profile(_SAMPLED, gradient_bits=16, has_lod=True)
SAMPLE_G16_LOD_EXTRA1 = _create_sampler_profile(_SAMPLED, extra_dwords=1, gradient_bits=16, has_lod=True)
SAMPLE_G16_LOD_EXTRA2 = _create_sampler_profile(_SAMPLED, extra_dwords=2, gradient_bits=16, has_lod=True)

GATHER = _create_sampler_profile(_GATHERED)
GATHER_EXTRA1 = _create_sampler_profile(_GATHERED, extra_dwords=1)
GATHER_EXTRA2 = _create_sampler_profile(_GATHERED, extra_dwords=2)
GATHER_EXTRA3 = _create_sampler_profile(_GATHERED, extra_dwords=3)
GATHER_LOD = _create_sampler_profile(_GATHERED, has_lod=True)
GATHER_LOD_EXTRA1 = _create_sampler_profile(_GATHERED, extra_dwords=1, has_lod=True)
GATHER_LOD_EXTRA2 = _create_sampler_profile(_GATHERED, extra_dwords=2, has_lod=True)
GATHER_LOD_EXTRA3 = _create_sampler_profile(_GATHERED, extra_dwords=3, has_lod=True)
