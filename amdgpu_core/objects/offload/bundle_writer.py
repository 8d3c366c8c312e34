"""Builds Clang offload bundles, and replaces their entries."""

from collections.abc import Mapping
lazy import hashlib
lazy import zlib
lazy from compression import zstd

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.reader import FileContent
from amdgpu_core.objects.elf.structures import align_up
from amdgpu_core.objects.magic import BUNDLE_MAGIC, COMPRESSED_MAGIC
from amdgpu_core.objects.offload.bundles import (
    COMPRESSED_HEADERS,
    ENTRY_COUNT,
    ENTRY_HEADER,
    VERSION_AND_METHOD,
    ZLIB,
    ZSTD,
    Bundle,
    BundleEntry,
    Compression,
)
from amdgpu_core.support import limits

BUNDLE_ALIGNMENT = 4096
"""The alignment that clang gives to HIP's bundles and their entries."""
DEFAULT_COMPRESSION = Compression(2, ZSTD)
"""HIP's runtime reads the total size from the 32-bit field of version 2."""
_MAX_HEADER_SIZE = 4096
"""HIP's runtime passes only this many bytes of a bundle to the function that finds its code object."""
_HOST_ENTRY_NAME = "host-x86_64-unknown-linux-gnu-"


def build_bundle(contents_by_name: Mapping[str, FileContent], compression: Compression | None) -> bytes:
    """Return a bundle of `contents_by_name`, after the empty host entry that clang's bundler requires."""
    header = BUNDLE_MAGIC + ENTRY_COUNT.pack(len(contents_by_name) + 1)
    chunks: list[FileContent] = []
    end = _MAX_HEADER_SIZE
    for name, content in {_HOST_ENTRY_NAME: b"", **contents_by_name}.items():
        offset = align_up(end, BUNDLE_ALIGNMENT)
        header += ENTRY_HEADER.pack(offset, len(content), len(name.encode())) + name.encode()
        chunks += bytes(offset - end), content
        end = offset + len(content)
    if len(header) > _MAX_HEADER_SIZE:
        message = f"the bundle's header would have {len(header)} bytes, but HIP reads only {_MAX_HEADER_SIZE}"
        raise Rejected(message, "bundle fewer code objects", code="limit")
    return _compress_bundle(b"".join([header.ljust(_MAX_HEADER_SIZE, b"\0"), *chunks]), compression)


def replace_bundle_entry(bundle: Bundle, replaced_entry: BundleEntry, content: FileContent) -> bytes:
    """Return `bundle` with `content` in `replaced_entry`, in the same format. Later entries move only if they must."""
    start, old_end = replaced_entry.offset, replaced_entry.offset + replaced_entry.size
    header_end = bundle.entries[-1].header_offset + ENTRY_HEADER.size + len(bundle.entries[-1].name)
    other_entries = [entry for entry in bundle.entries if entry is not replaced_entry]
    if start < header_end or any(
        entry.size and entry.offset < old_end and start < entry.offset + entry.size for entry in other_entries
    ):
        raise Rejected("the code object overlaps another part of its bundle", code="format")
    next_offset = min((entry.offset for entry in other_entries if entry.size and entry.offset > start), default=None)
    shift = 0 if next_offset is None else align_up(max(0, start + len(content) - next_offset), BUNDLE_ALIGNMENT)
    header = bytearray(bundle.content[:start])
    ENTRY_HEADER.pack_into(header, replaced_entry.header_offset, start, len(content), len(replaced_entry.name))
    for name, header_offset, offset, size in other_entries:
        if offset > start:  # An empty entry must stay inside the bundle, which may shrink.
            ENTRY_HEADER.pack_into(header, header_offset, offset + shift if size else start, size, len(name))
    chunks: list[FileContent | bytearray] = [header, content]
    if next_offset is not None:
        chunks += bytes(next_offset + shift - start - len(content)), bundle.content[next_offset:]
    return _compress_bundle(b"".join(chunks), bundle.compression)


def _compress_bundle(content: bytes, compression: Compression | None) -> bytes:
    if compression is None:
        return content
    if len(content) > limits.BUNDLE_BYTES:
        raise limits.LimitExceededError(f"a compressed bundle cannot exceed {limits.BUNDLE_BYTES >> 30} GiB unpacked")
    if compression.method == ZLIB:
        compressed = zlib.compress(content)
    else:  # The code objects for related processors are similar, but far apart in the bundle.
        compressed = zstd.compress(content, options={zstd.CompressionParameter.enable_long_distance_matching: 1})
    prefix, layout = COMPRESSED_MAGIC + VERSION_AND_METHOD.pack(*compression), COMPRESSED_HEADERS[compression.version]
    total_sizes = [len(prefix) + layout.size + len(compressed)] * (compression.version > 1)
    digest = hashlib.md5(content, usedforsecurity=False).digest()
    return prefix + layout.pack(*total_sizes, len(content), digest) + compressed
