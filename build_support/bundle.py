"""Bundles generations into the main distribution.

A bundled generation has its own import path, so the same generation can be installed and uninstalled as a separate
distribution without overwriting or removing the bundled files.
"""

import os
import tomllib
from pathlib import Path

NAMESPACE = "amdgpu_bundled"


def select_generations() -> list[Path]:
    """Return the project directories of the generations that AMDGPU_PLUGINS selects."""
    available = {path.parent.name: path.parent for path in sorted(Path("plugins").glob("*/pyproject.toml"))}
    setting = os.environ.get("AMDGPU_PLUGINS", "all").strip()
    names = {"all": list(available), "none": []}.get(setting, [name.strip() for name in setting.split(",")])
    if unknown := [name for name in names if name not in available]:
        raise SystemExit(f"AMDGPU_PLUGINS names {unknown}; it takes all, none, or some of {', '.join(available)}")
    return [available[name] for name in names]


def find_package_directories() -> dict[str, str]:
    """Map each package of the distribution to its source directory."""
    roots = {"amdgpu_core": Path("amdgpu_core"), "amdgpu_common": Path("plugins/common/amdgpu_common")}
    roots[NAMESPACE] = Path("plugins", NAMESPACE)
    roots |= {f"{NAMESPACE}.{project.name}": project / f"amdgpu_{project.name}" for project in select_generations()}
    return {
        ".".join((package, *init_file.parent.relative_to(root).parts)): init_file.parent.as_posix()
        for package, root in roots.items()
        for init_file in sorted(root.rglob("__init__.py"))
    }


def collect_entry_points() -> dict[str, list[str]]:
    """Return the selected generations' entry points by group, redirected to the bundled packages."""
    entry_points: dict[str, list[str]] = {}
    for project in select_generations():
        groups = tomllib.loads((project / "pyproject.toml").read_text())["project"]["entry-points"]
        for group, names in groups.items():
            entry_points.setdefault(group, []).extend(f"{name} = {NAMESPACE}.{project.name}" for name in names)
    return entry_points
