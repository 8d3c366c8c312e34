"""Reads Clang offload bundles, compressed or not."""

from collections.abc import Iterator
from struct import Struct
from typing import Any
lazy import hashlib
lazy import zlib
lazy from compression import zstd

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.reader import make_format_error
from amdgpu_core.objects.magic import BUNDLE_MAGIC, COMPRESSED_MAGIC
from amdgpu_core.support import limits
from amdgpu_core.support.records import Record

HOST_SECTION = ".hip_fatbin"
ENTRY_COUNT, ENTRY_HEADER, VERSION_AND_METHOD = Struct("<Q"), Struct("<QQQ"), Struct("<HH")
COMPRESSED_HEADERS = {1: Struct("<I8s"), 2: Struct("<II8s"), 3: Struct("<QQ8s")}
"""The header fields by version: total size (absent in version 1), uncompressed size, and truncated MD5 digest."""
ZLIB, ZSTD = range(2)
_CHUNK_SIZE = 1 << 16
_PADDING_BLOCK_SIZE = 4096


class BundleEntry(Record):
    name: bytes
    """`KIND-ARCH-VENDOR-OS-ENVIRONMENT-ID`, in which ENVIRONMENT may be empty or absent."""
    header_offset: int
    offset: int
    size: int

    @property
    def target(self) -> str:
        return self.name.decode(errors="replace").split("-", 4)[-1].removeprefix("unknown").removeprefix("-")


class Compression(Record):
    version: int
    method: int


class Bundle(Record):
    file_offset: int
    stored_size: int
    content: memoryview
    """The uncompressed bundle, to which the offsets of `entries` are relative."""
    entries: list[BundleEntry]
    compression: Compression | None


def iterate_bundles(view: memoryview, file_offset: int, remaining_size: int) -> Iterator[Bundle]:
    """Yield the bundles in `view`, which is at `file_offset`. Raise Rejected for malformed input.

    They are decompressed one at a time, to at most `remaining_size` bytes in total.
    """
    end_offset = file_offset + len(view)
    # A host linker concatenates the bundles of its inputs, with zero padding between them.
    while view := skip_padding(view):
        if view[: len(COMPRESSED_MAGIC)] == COMPRESSED_MAGIC:
            compression = Compression(*unpack_fields(VERSION_AND_METHOD, view, len(COMPRESSED_MAGIC)))
            decompressed, size = _decompress_bundle(view, compression, remaining_size)
            remaining_size -= len(decompressed)
            content = memoryview(decompressed)
            yield Bundle(end_offset - len(view), size, content, _parse_bundle(content)[0], compression)
        else:
            entries, size = _parse_bundle(view)
            yield Bundle(end_offset - len(view), size, view[:size], entries, None)
        view = view[size:]


def list_bundle_offsets(view: memoryview, file_offset: int) -> list[int]:
    """Return the file offset of each bundle in `view`, including those without a code object."""
    return [bundle.file_offset for bundle in iterate_bundles(view, file_offset, limits.UNPACKED_BYTES)]


def skip_padding(view: memoryview) -> memoryview:
    """Return `view` from its first nonzero byte on."""
    while view and not view[0]:
        block = bytes(view[:_PADDING_BLOCK_SIZE])
        view = view[len(block) - len(block.lstrip(b"\0")) :]
    return view


def unpack_fields(layout: Struct, view: memoryview, offset: int) -> tuple[Any, ...]:
    if offset + layout.size > len(view):
        raise make_format_error(f"an offload container of {len(view)} bytes ends inside its header")
    return layout.unpack_from(view, offset)


def _parse_bundle(view: memoryview) -> tuple[list[BundleEntry], int]:
    """Return the entries and the size of the uncompressed bundle at the start of `view`."""
    if (magic := bytes(view[: len(BUNDLE_MAGIC)])) != BUNDLE_MAGIC:
        raise make_format_error(f"invalid offload bundle magic: expected {BUNDLE_MAGIC.decode()}, found {magic!r}")
    (entry_count,) = unpack_fields(ENTRY_COUNT, view, len(BUNDLE_MAGIC))
    header_end = len(BUNDLE_MAGIC) + ENTRY_COUNT.size
    entries, bundle_size, total_content_size = [], header_end, 0
    for index in range(entry_count):
        offset, size, name_size = unpack_fields(ENTRY_HEADER, view, header_end)
        name_offset = header_end + ENTRY_HEADER.size
        header_end = name_offset + name_size
        bundle_size = max(bundle_size, header_end, offset + size if size else 0)
        total_content_size += size
        if bundle_size > len(view):
            raise make_format_error(f"entry {index} ends at offset {bundle_size}, in a bundle of {len(view)} bytes")
        entries.append(BundleEntry(bytes(view[name_offset:header_end]), name_offset - ENTRY_HEADER.size, offset, size))
    if total_content_size > bundle_size:
        raise make_format_error(f"bundle entries overlap: they total {total_content_size} bytes, within {bundle_size}")
    return entries, bundle_size


def _decompress_bundle(view: memoryview, compression: Compression, size_limit: int) -> tuple[bytearray, int]:
    """Return the decompressed contents and the compressed size of the bundle at the start of `view`."""
    version, method = compression
    if version not in COMPRESSED_HEADERS or method not in (ZLIB, ZSTD):
        raise Rejected(f"unsupported compressed bundle: version {version}, method {method}", code="format")
    offset = len(COMPRESSED_MAGIC) + VERSION_AND_METHOD.size
    *_, size, digest = unpack_fields(COMPRESSED_HEADERS[version], view, offset)
    offset += COMPRESSED_HEADERS[version].size
    if size > min(limits.BUNDLE_BYTES, size_limit):
        raise limits.LimitExceededError(
            f"a bundle would decompress to {size} bytes; the limits are {limits.BUNDLE_BYTES >> 30} GiB per bundle "
            f"and {limits.UNPACKED_BYTES >> 30} GiB per file"
        )
    decompressor, error_type = _create_decompressor(method)
    decompressed = bytearray()
    try:
        while not decompressor.eof and offset < len(view) and len(decompressed) <= size:
            chunk = view[offset : offset + _CHUNK_SIZE]
            decompressed += decompressor.decompress(chunk, size + 1 - len(decompressed))
            offset += len(chunk)
    except error_type as error:
        raise make_format_error(f"cannot decompress a bundle: {error}") from None
    if not decompressor.eof or len(decompressed) != size:
        raise make_format_error(f"a bundle does not decompress to the size in its header, {size} bytes")
    if not hashlib.md5(decompressed, usedforsecurity=False).digest().startswith(digest):
        raise make_format_error(f"a decompressed bundle does not match the MD5 digest in its header, {digest.hex()}")
    return decompressed, offset - len(decompressor.unused_data)


def _create_decompressor(method: int) -> tuple[Any, type[Exception]]:
    if method == ZLIB:
        return zlib.decompressobj(), zlib.error
    return zstd.ZstdDecompressor(), zstd.ZstdError
