"""Encodes and decodes the target, its switches and the code object version in an ELF header."""

from collections.abc import Iterable
from functools import lru_cache

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.targets import LLVM24, SRAMECC, XNACK, Target
from amdgpu_core.objects.elf.model import OSABI_HSA, OSABI_MESA, OSABI_PAL, ElfHeader

OS_ABIS = {"amdhsa": OSABI_HSA, "amdpal": OSABI_PAL, "mesa3d": OSABI_MESA}
"""The OS ABIs, by their names in a triple."""
CODE_OBJECT_VERSIONS = range(2, 7)
_MIN_ANY_SETTING_VERSION, _MIN_GENERIC_VERSION = 4, 6
_MACHINE_MASK, _GENERIC_SHIFT = 0xFF, 24

# Each switch, its bit up to version 3, and the shift of its 2-bit field (_ANY, _OFF or _ON) from version 4.
_FEATURE_FLAGS = ((XNACK, 0x100, 8), (SRAMECC, 0x200, 10))
_ANY, _OFF, _ON = 1, 2, 3


def require_supported_version(code_object_version: int) -> None:
    if code_object_version not in CODE_OBJECT_VERSIONS:
        hint = f"the supported versions are {CODE_OBJECT_VERSIONS[0]} to {CODE_OBJECT_VERSIONS[-1]}"
        raise Rejected(f"unsupported code object version {code_object_version}", hint, code="target")


@lru_cache(maxsize=256)
def build_header(target: Target, os_abi: int, code_object_version: int) -> ElfHeader:
    """Return the header for `target`. Only the HSA ABI has code object versions; the others use version 3's flags."""
    require_supported_version(code_object_version)
    header = ElfHeader(os_abi, code_object_version - CODE_OBJECT_VERSIONS[0] if os_abi == OSABI_HSA else 0, 0)
    flags = target.machine
    if target.generic_version and os_abi == OSABI_HSA:
        if code_object_version < _MIN_GENERIC_VERSION:
            message = f"{target.name} needs code object version {_MIN_GENERIC_VERSION}, not {code_object_version}"
            raise Rejected(message, "earlier versions have no generic targets", code="target")
        flags |= target.generic_version << _GENERIC_SHIFT
    for switch, v3_bit, shift in _FEATURE_FLAGS:
        setting = target.setting(switch)
        is_dropped = setting is None and switch.name in target.llvm22_switches and target.has(LLVM24)
        if switch.name in target.switches and not is_dropped:
            if _supports_any_setting(header):
                flags |= (_ANY if setting is None else _ON if setting else _OFF) << shift
            elif setting is not False:
                flags |= v3_bit
    return header._replace(flags=flags)


def get_code_object_version(header: ElfHeader) -> int:
    return header.abi_version + CODE_OBJECT_VERSIONS[0] if header.os_abi == OSABI_HSA else _MIN_ANY_SETTING_VERSION - 1


def decode_target(header: ElfHeader, targets: Iterable[Target]) -> Target:
    """Return the member of `targets` that `header` identifies, with the header's switch settings applied."""
    machine = header.flags & _MACHINE_MASK
    candidates = {target.name: target for target in targets if target.machine == machine}
    # A derived target may share its machine number with an ancestor, which then takes precedence.
    base_targets = [target for target in candidates.values() if candidates.keys().isdisjoint(target.ancestors)]
    if len(base_targets) > 1:
        names = " and ".join(f"{target.name} of plugin {target.plugin}" for target in base_targets)
        raise Rejected(f"ELF machine number {machine:#x} is used by {names}", "specify the target", code="target")
    if not base_targets:
        message = f"no installed plugin defines a processor with ELF machine number {machine:#x}"
        raise Rejected(message, "`amdgpu targets` lists the installed targets", code="target")
    target, settings = base_targets[0], {}
    for switch, v3_bit, shift in _FEATURE_FLAGS:
        state = header.flags >> shift & 3 if _supports_any_setting(header) else _ON if header.flags & v3_bit else _OFF
        if switch.name in target.switches and state in (_OFF, _ON):
            settings[switch.name] = state == _ON
    return target.configured(settings=settings)


def merge_headers(first: ElfHeader, second: ElfHeader) -> ElfHeader | None:
    """Return the header for linking both inputs, or None if they are incompatible. Any other state overrides "any"."""
    if _supports_any_setting(first):
        for _, _, shift in _FEATURE_FLAGS:
            state = (second if first.flags >> shift & 3 == _ANY else first).flags >> shift & 3
            first, second = (
                header._replace(flags=header.flags ^ (_ANY ^ state) << shift)
                if header.flags >> shift & 3 == _ANY
                else header
                for header in (first, second)
            )
    return first if first == second else None


def _supports_any_setting(header: ElfHeader) -> bool:
    return get_code_object_version(header) >= _MIN_ANY_SETTING_VERSION
