"""The options that llvm-mc and clang share: triples, features and DWARF options."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from amdgpu_core.cli.console import UsageError, convert_to_usage_error
from amdgpu_core.cli.options import parse_assembler_options, parse_version
from amdgpu_core.diagnostics import Rejected, nearest
lazy from amdgpu_core.asm.options import AssemblerOptions
lazy from amdgpu_core.cli.compat.ignored_flags import CODE_GENERATION_FEATURES
lazy from amdgpu_core.isa.targets import WAVE32, WAVE64, Target
lazy from amdgpu_core.objects.elf.header import OS_ABIS
lazy from amdgpu_core.objects.elf.model import OSABI_HSA, OSABI_NONE
lazy from amdgpu_core.registry.manager import get_registry
lazy from amdgpu_core.registry.triples import apply_architecture, complete_target_id

type OptionValues = Mapping[str, Sequence[str]]
"""The values of each option, by its name in llvm-mc."""

_OPTIONAL_SWITCHES = ("cumode", "tgsplit", "real-true16")
"""Builds pass these for every processor, and LLVM ignores them on one that lacks the switch."""
_LEGACY_ARCHITECTURE = "amdgcn"
_DWARF_VERSIONS = range(2, 6)


def read_option_value(option: str, arguments: Iterator[str]) -> str:
    if (value := next(arguments, None)) is None:
        raise UsageError(f"{option} needs a value")
    return value


def get_last_value(options: OptionValues, name: str, default: str = "") -> str:
    return options.get(name, [default])[-1]


def get_warning_policy(options: OptionValues) -> str:
    return "hidden" if "no-warn" in options else "fatal" if "fatal-warnings" in options else "shown"


def build_assembler_options(options: OptionValues) -> AssemblerOptions:
    triple, target_id = get_last_value(options, "triple"), get_last_value(options, "mcpu")
    architecture = _get_architecture(triple, get_last_value(options, "arch"))
    if architecture != _LEGACY_ARCHITECTURE:
        with convert_to_usage_error():
            target_id = complete_target_id(architecture, target_id)
    target, wave_size = _configure_target(target_id, ",".join(options.get("mattr", ())).split(","))
    if target and architecture != _LEGACY_ARCHITECTURE:
        with convert_to_usage_error():
            target = apply_architecture(architecture, target)
    code_object_version = options.get("amdhsa-code-object-version", [None])[-1]
    assembler_options = parse_assembler_options(
        None,
        wave_size,
        code_object_version,
        options.get("I", ()),
        options.get("defsym", ()),
        options.get("allow", ()),
        "g" in options,
    )
    return assembler_options._replace(
        target=target,
        os_abi=_parse_os_abi(triple, get_last_value(options, "arch")),
        dwarf_version=parse_version(
            get_last_value(options, "dwarf-version", str(assembler_options.dwarf_version)), _DWARF_VERSIONS, "DWARF"
        ),
        debug_compilation_directory=get_last_value(options, "fdebug-compilation-dir"),
        debug_prefix_map=tuple(map(_parse_prefix_map, options.get("fdebug-prefix-map", ()))),
    )


def _parse_prefix_map(text: str) -> tuple[str, str]:
    old_prefix, separator, new_prefix = text.partition("=")
    if not separator:
        raise UsageError(f"invalid prefix map {text}", "expected OLD=NEW")
    return old_prefix, new_prefix


def _get_architecture(triple: str, architecture_option: str) -> str:
    """Return the architecture of `triple`. `-arch` replaces it, unless it merely names the backend of a newer one."""
    architecture = triple.partition("-")[0]
    if not (architecture_option in (_LEGACY_ARCHITECTURE, "amdgpu") and architecture.startswith("amdgpu")):
        architecture = architecture_option or architecture
    return architecture or _LEGACY_ARCHITECTURE


def _parse_os_abi(triple: str, architecture: str) -> int:
    """Return the ELF OS ABI of `triple`, or HSA if both `triple` and `architecture` are empty."""
    components = triple.split("-")[1:]
    for component in components:
        if component in OS_ABIS:
            return OS_ABIS[component]
    for component in components:  # a misspelled OS would produce an unloadable object with no OS ABI
        if hint := component not in ("", "amd", "unknown") and nearest(component, OS_ABIS):
            raise UsageError(f"the triple {triple} names the unknown operating system {component}", hint)
    return OSABI_NONE if triple or architecture else OSABI_HSA


def _configure_target(target_id: str, features: Iterable[str]) -> tuple[Target | None, int | None]:
    """Apply `features`, each `+name` or `-name`, to `target_id`. Return the target and any wave size that they set."""
    settings = {feature.strip().lstrip("+-"): not feature.strip().startswith("-") for feature in features if feature}
    wave_settings = {
        size: settings.pop(feature.name) for size, feature in ((32, WAVE32), (64, WAVE64)) if feature.name in settings
    }
    settings = {name: value for name, value in settings.items() if name not in CODE_GENERATION_FEATURES}
    if sum(wave_settings.values()) > 1:
        raise UsageError("the wave size cannot be both 32 and 64")
    wave_size = next((size for size in wave_settings if wave_settings[size]), None)
    if not target_id:
        if settings:
            raise UsageError(f"the feature {next(iter(settings))} requires a processor", "specify it with -mcpu")
        return None, wave_size
    with convert_to_usage_error():
        target = get_registry().get_target(target_id)
        if wave_settings:  # as in LLVM, disabling a wave size selects the processor's default
            wave_size = target.configured(wave_size).wave_size
        for name, value in target.settings:
            if settings.get(name, value) != value:
                raise Rejected(f"{name} cannot be turned {'off' if value else 'on'} for {target.id}", code="target")
        # Builds pass the same flags for every processor. Ignore a fixed feature that is set to its actual value.
        changed_settings = {
            name: value
            for name, value in settings.items()
            if name in target.switches or (value != (name in target.features) and name not in _OPTIONAL_SWITCHES)
        }
        return target.configured(settings=changed_settings), wave_size
