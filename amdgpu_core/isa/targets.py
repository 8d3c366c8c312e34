"""Processors, and the features that distinguish them."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support.records import Record


class Feature:
    """An optional capability of a target. Combine features with `&`, `|` and `~` to express a row's requirement."""

    def __init__(self, name: str, test: Callable[[frozenset[str]], bool] | None = None) -> None:
        self.name = name
        self.holds = test or (lambda enabled: name in enabled)

    def __and__(self, other: Feature) -> Feature:
        return Feature(f"{self.name} and {other.name}", lambda enabled: self.holds(enabled) and other.holds(enabled))

    def __or__(self, other: Feature) -> Feature:
        return Feature(f"({self.name} or {other.name})", lambda enabled: self.holds(enabled) or other.holds(enabled))

    def __invert__(self) -> Feature:
        return Feature(f"not {self.name}", lambda enabled: not self.holds(enabled))

    def __repr__(self) -> str:
        return f"<feature {self.name}>"


def features(*members: Feature) -> frozenset[str]:
    """Return the names of `members`, as `Target.features` and `Target.switches` take them."""
    return frozenset(member.name for member in members)


WAVE32 = Feature("wavefrontsize32")
WAVE64 = Feature("wavefrontsize64")
XNACK = Feature("xnack")
SRAMECC = Feature("sramecc")
CODE_OBJECT_V2 = Feature("code-object-v2")
"""Set on the target of a source that uses the directives of code object version 2."""
LLVM24 = Feature("llvm24-encodings")
"""Selects LLVM 24's bytes where they differ from LLVM 22's. A target that LLVM 22 lacks has it in `features`."""
ID_SWITCHES = (SRAMECC.name, XNACK.name)
"""The switches that are part of a target ID and of an ELF header, in their canonical order."""


class Target(Record):
    """A processor. The result of `configured` also has the user's wave size and switch settings."""

    name: str
    family: str
    """Hooks select targets by family, so a derived target inherits its base's declarations."""
    version: tuple[int, int, int]
    machine: int
    """Its EF_AMDGPU_MACH number in an ELF header."""
    features: frozenset[str] = frozenset()
    aliases: tuple[str, ...] = ()
    wave_sizes: tuple[int, ...] = (64,)
    """The first is the default."""
    switches: frozenset[str] = frozenset()
    """The features that users may turn on or off."""
    generic_version: int = 0
    padding: bytes = bytes.fromhex("000080bf")
    """The no-op instruction with which alignment pads code."""
    plugin: str = ""
    """The name of the defining plugin. The registry sets it."""
    settings: tuple[tuple[str, bool], ...] = ()
    """The switches that the user set. A switch that is absent means "any" in a target ID."""
    ancestors: tuple[str, ...] = ()
    """The names of the targets from which it is derived, nearest first."""
    llvm22_switches: frozenset[str] = frozenset()
    """The `switches` that LLVM 24 has dropped. With LLVM24, the ELF header omits each of them that is unset."""
    covers: tuple[str, ...] = ()
    """For a generic target, the names of the processors that run its code."""

    def is_a(self, *names: str) -> bool:
        """Return whether this target or one of its ancestors is in `names`."""
        return any(name in names for name in (self.name, *self.ancestors))

    def has(self, feature: Feature) -> bool:
        return feature.holds(self.features)

    def setting(self, switch: Feature) -> bool | None:
        """Return the user's setting of `switch`, or None if it is unset."""
        return dict(self.settings).get(switch.name)

    @property
    def wave_size(self) -> int:
        return 32 if self.has(WAVE32) else 64 if self.has(WAVE64) else self.wave_sizes[0]

    @property
    def id(self) -> str:
        settings = dict(self.settings)
        return self.name + "".join(f":{name}{'-+'[settings[name]]}" for name in ID_SWITCHES if name in settings)

    def configured(self, wave_size: int | None = None, settings: Mapping[str, bool] | None = None) -> Target:
        """Return a copy with `wave_size` and the switch `settings` applied. Raise Rejected if one is unsupported."""
        return _configure_target(self, wave_size or 0, tuple(settings.items()) if settings else ())

    def select_encodings(self, *, is_llvm24: bool) -> Target:
        """Return this target with or without the feature LLVM24."""
        return self if self.has(LLVM24) == is_llvm24 else self._replace(features=self.features ^ {LLVM24.name})


@lru_cache(maxsize=256)
def _configure_target(target: Target, wave_size: int, settings: tuple[tuple[str, bool], ...]) -> Target:
    wave_size = wave_size or target.wave_size
    if wave_size not in target.wave_sizes:
        raise Rejected(f"{target.name} has no wave size {wave_size}", f"it has {_format_list(target.wave_sizes)}")
    for name, _ in settings:
        if name not in target.switches:
            raise Rejected(f"{target.name} has no switch {name}", f"it has {_format_list(sorted(target.switches))}")
    merged_settings = dict(target.settings + settings)
    enabled = target.features - features(WAVE32, WAVE64) - frozenset(merged_settings)
    enabled |= features(WAVE32 if wave_size == 32 else WAVE64)
    enabled |= {name for name, is_enabled in merged_settings.items() if is_enabled}
    return target._replace(features=enabled, settings=tuple(sorted(merged_settings.items())))


class Derived(Record):
    """A target that starts as a copy of an installed one, which may be another plugin's."""

    name: str
    extends: str
    """The target ID of the base."""
    machine: int | None = None
    """Its EF_AMDGPU_MACH number. If None, its code objects have the number of the base."""
    adds: tuple[Feature, ...] = ()
    drops: tuple[Feature, ...] = ()
    aliases: tuple[str, ...] = ()
    version: tuple[int, int, int] | None = None
    """Its major, minor and stepping numbers. If None, it has the version of the base."""

    def apply_to(self, base: Target) -> Target:
        return base._replace(
            name=self.name,
            version=self.version or base.version,
            machine=base.machine if self.machine is None else self.machine,
            features=base.features - features(WAVE32, WAVE64, *self.drops) | features(*self.adds),
            aliases=self.aliases,
            ancestors=(base.name, *base.ancestors),
        )


def _format_list(items: Iterable[object]) -> str:
    return " and ".join(map(str, items)) or "none"
