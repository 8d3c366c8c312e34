"""Identifies a file's format by its first bytes, without loading that format's reader."""

from amdgpu_core.objects.elf import structures as elf
lazy from amdgpu_core.objects.elf.reader import FileContent

ARCHIVE_MAGIC, THIN_ARCHIVE_MAGIC = b"!<arch>\n", b"!<thin>\n"
BUNDLE_MAGIC, COMPRESSED_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"
PACKAGER_MAGIC = b"\x10\xff\x10\xad"


def is_archive(data: FileContent) -> bool:
    return data[: len(ARCHIVE_MAGIC)] in (ARCHIVE_MAGIC, THIN_ARCHIVE_MAGIC)


def is_bundle(data: FileContent) -> bool:
    return bytes(data[: len(BUNDLE_MAGIC)]).startswith((BUNDLE_MAGIC, COMPRESSED_MAGIC))


def is_binary(data: FileContent) -> bool:
    """Return whether `data` is a code object or a container, as opposed to source text."""
    return data[:4] in (elf.MAGIC[:4], PACKAGER_MAGIC) or is_bundle(data) or is_archive(data)
