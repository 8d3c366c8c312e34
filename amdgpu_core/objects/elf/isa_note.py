"""The ISA note, which identifies the processor in code object version 2."""

from contextlib import suppress
from struct import pack, unpack_from

from amdgpu_core.isa.targets import Target
from amdgpu_core.registry.manager import get_registry

type IsaVersion = tuple[int, int, int]

VENDOR_NAME, ARCHITECTURE_NAME = b"AMD", b"AMDGPU"


def pack_isa_note(version: IsaVersion, vendor: bytes = VENDOR_NAME, architecture: bytes = ARCHITECTURE_NAME) -> bytes:
    return pack("<2H3I", len(vendor) + 1, len(architecture) + 1, *version) + vendor + b"\0" + architecture + b"\0"


def unpack_isa_version(content: bytes) -> IsaVersion:
    """Return the major, minor and stepping. A truncated note is padded with zeros, which match no processor."""
    return unpack_from("<3I", content.ljust(16, b"\0"), 4)


def find_isa_target(version: IsaVersion) -> Target | None:
    """Return the processor that `version` denotes to the loader, with the switches that it implies."""
    candidates = [
        target
        for target in get_registry().list_targets()
        if target.version[:2] == version[:2] and not target.generic_version
    ]
    for target in sorted(candidates, key=lambda target: (len(target.ancestors), target.version != version)):
        settings = None
        if layout := get_registry().get_instruction_set(target).descriptor:
            with suppress(NotImplementedError):
                settings = layout.kernel_code().match_isa_version(version)
        if settings is not None or target.version == version:
            return target.configured(settings=settings) if settings else target
    return None
