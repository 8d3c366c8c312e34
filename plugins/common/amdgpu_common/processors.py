"""Features and constructors that the processor lists of several generations share."""

from collections.abc import Iterable

from amdgpu_core.plugin import Feature, Target, features

CU_MODE = Feature("cumode")
TG_SPLIT = Feature("tgsplit")
REAL_TRUE16 = Feature("real-true16")


def parse_version(name: str) -> tuple[int, int, int]:
    """A processor name ends in the decimal major version, then one hexadecimal digit each for minor and stepping.

    A suffix after a hyphen is ignored.
    """
    digits = name.removeprefix("gfx").partition("-")[0]
    return int(digits[:-2]), int(digits[-2], 16), int(digits[-1], 16)


def create_dual_wave_target(
    name: str,
    family: str,
    machine: int,
    target_features: Iterable[Feature],
    switches: Iterable[Feature],
    generic_of: str = "",
) -> Target:
    """Return a processor with wave32 and wave64. A generic target takes its version from the processor `generic_of`."""
    return Target(
        name,
        family,
        parse_version(generic_of or name),
        machine,
        features(*target_features),
        wave_sizes=(32, 64),
        switches=features(CU_MODE, *switches),
        generic_version=int(bool(generic_of)),
    )
