"""The client's settings. docs/editors.md describes them."""

import os

from amdgpu_core.api import build_options
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.diagnostics import Rejected, nearest
from amdgpu_core.support.records import Record

SECTION = "amdgpu"
SETTING_TYPES = frozendict(target=str, wave=int, includeDirectories=list, defines=dict, allow=list, timeout=int)
_JSON_TYPES = frozendict({str: "a string", int: "an integer", list: "a list of strings", dict: "an object"})


class Settings(Record):
    target: str | None = None
    wave: int | None = None
    include_directories: tuple[str, ...] = ()
    defines: tuple[tuple[str, int], ...] = ()
    allow: tuple[str, ...] = ()
    timeout: int = 30
    """In seconds, for one job of the worker."""

    def build_options(self) -> AssemblerOptions:
        return build_options(
            self.target, self.wave, None, self.include_directories, dict(self.defines), self.allow, False
        )


def parse_settings(values: object) -> Settings:
    """Parse the JSON object `values`, or its member SECTION. Raise Rejected if a setting is invalid."""
    if isinstance(values, dict):
        values = values.get(SECTION, values)
    if values and not isinstance(values, dict):
        raise Rejected(f"expected an object, but found {values!r}")
    # Lua serializes an empty object as a list, and VS Code sends an empty value for a setting that is not set.
    items = values.items() if isinstance(values, dict) else ()
    specified_values = {key: value for key, value in items if value not in (None, "", [], {})}
    for key, value in specified_values.items():
        if key not in SETTING_TYPES:
            raise Rejected(f"unknown setting {key}", nearest(key, SETTING_TYPES))
        expected = SETTING_TYPES[key]
        has_other_items = isinstance(value, list) and not all(isinstance(item, str) for item in value)
        if has_other_items or type(value) is not expected:
            raise Rejected(f"{key} must be {_JSON_TYPES[expected]}, not {value!r}")
    settings = Settings(
        specified_values.get("target"),
        specified_values.get("wave"),
        tuple(map(os.path.expanduser, specified_values.get("includeDirectories", ()))),
        tuple(specified_values.get("defines", {}).items()),
        tuple(specified_values.get("allow", ())),
        specified_values.get("timeout", Settings().timeout),
    )
    if not 1 <= settings.timeout <= 3600:
        raise Rejected(f"timeout must be from 1 to 3600 seconds, not {settings.timeout}")
    try:
        settings.build_options()
    except TypeError as error:
        raise Rejected(str(error)) from None
    return settings
