"""Reads the format of clang-offload-packager, which is also that of `.llvm.offloading` sections."""

from collections.abc import Iterator
from struct import Struct

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.reader import make_format_error
from amdgpu_core.objects.offload.bundles import skip_padding, unpack_fields

_HEADER = Struct("<4sIQQQ")
"""Magic, version, total size, offset of the entries, and their size (version 1) or count (version 2)."""
_ENTRY = Struct("<24xQQ")
"""The offset and size of the image. The skipped fields give kinds and strings that the image's header repeats."""


def iterate_images(view: memoryview, expected_magic: bytes) -> Iterator[memoryview]:
    """Yield the images of the concatenated offload binaries in `view`. Raise Rejected for malformed input."""
    while view := skip_padding(view):
        magic, version, size, entries_offset, entry_count = unpack_fields(_HEADER, view, 0)
        if magic != expected_magic or not _HEADER.size <= size <= len(view):
            raise make_format_error(f"invalid offload binary header: magic {magic!r}, size {size} of {len(view)} bytes")
        if version not in (1, 2):
            raise Rejected(f"unsupported offload binary version {version}", code="format")
        binary, view, total_size = view[:size], view[size:], 0
        for index in range(1 if version == 1 else entry_count):
            image_offset, image_size = unpack_fields(_ENTRY, binary, entries_offset + index * _ENTRY.size)
            total_size += image_size
            if max(image_offset + image_size, total_size) > size:
                raise make_format_error(f"the images of an offload binary exceed its size, {size} bytes")
            yield binary[image_offset : image_offset + image_size]
