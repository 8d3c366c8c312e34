"""The architecture names of LLVM 24's triples: `amdgpu`, and then the ISA version of a processor or of its family."""

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.targets import Target
from amdgpu_core.registry.manager import get_registry

_PREFIX = "amdgpu"
_PROCESSOR_PREFIX = "gfx"
_STRICT_SUFFIX = "s"


def _parse_architecture(architecture: str) -> tuple[str, str]:
    """Return the major version, and the digits of the minor version and the stepping. Either may be empty."""
    major, dot, digits = architecture.removeprefix(_PREFIX).removesuffix(_STRICT_SUFFIX).partition(".")
    is_version = major.isascii() and major.isdecimal() and len(major) <= 2 and not digits.strip("0123456789abcdef")
    is_valid = is_version and len(digits) in ((1, 2) if dot else (0,))
    if architecture != _PREFIX and not (architecture.startswith(_PREFIX) and is_valid):
        hint = "write amdgcn, or amdgpu and an ISA version, as in amdgpu9.42"
        raise Rejected(f"unsupported architecture {architecture}", hint, code="target")
    return major, digits


def complete_target_id(architecture: str, target_id: str) -> str:
    """Return `target_id`, with the processor that `architecture` implies if it has none, as in `:xnack+`."""
    major, digits = _parse_architecture(architecture)
    if not major or target_id.partition(":")[0]:
        return target_id
    if len(digits) == 2:
        return f"{_PROCESSOR_PREFIX}{major}{digits}{'-strict' * architecture.endswith(_STRICT_SUFFIX)}{target_id}"
    generic_name = f"{_PROCESSOR_PREFIX}{major}-{digits}{'-' * bool(digits)}generic"
    names = [target.name for target in get_registry().list_targets() if target.version[0] == int(major)]
    return (names[0] if names and not digits and generic_name not in names else generic_name) + target_id


def format_architecture(target: Target) -> str:
    major, minor, stepping = target.version
    name = target.ancestors[-1] if target.ancestors else target.name
    if target.generic_version:
        return _PREFIX + ".".join([str(major), *name.split("-")[1:-1]])
    return f"{_PREFIX}{major}.{minor:x}{stepping:x}{_STRICT_SUFFIX * name.endswith('-strict')}"


def apply_architecture(architecture: str, target: Target) -> Target:
    """Return `target` with LLVM 24's encodings. Raise Rejected if `architecture` names another ISA version."""
    major, digits = _parse_architecture(architecture)
    actual_major, minor, stepping = target.version
    if major and (int(major) != actual_major or (len(digits) == 2 and digits != f"{minor:x}{stepping:x}")):
        hint = f"the architecture of {target.name} is {format_architecture(target)}"
        raise Rejected(f"{target.name} is not a processor of the architecture {architecture}", hint, code="target")
    return target.select_encodings(is_llvm24=True)
