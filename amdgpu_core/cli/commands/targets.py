"""`amdgpu targets`."""

from typing import Annotated, Any

from amdgpu_core.cli.console import STANDARD_STREAM, format_table, print_json, write_output
from amdgpu_core.cli.parameters import CliOption
lazy from amdgpu_core.registry.manager import get_registry


def run_targets(
    as_json: Annotated[bool, CliOption("--json", help="Print a JSON list with additional fields.")] = False,
) -> None:
    """List the targets of the installed plugins, with their aliases, wave sizes and features."""
    registry = get_registry()
    targets = registry.list_targets()
    plugins = {target: registry.get_defining_plugin(target) for target in targets}
    distributions = {plugin: plugin.distribution for plugin in set(plugins.values())}
    rows = [
        {
            "name": target.name,
            "aliases": target.aliases,
            "wave_sizes": target.wave_sizes,
            "features": sorted(target.features),
            "switches": sorted(target.switches),
            "extends": next(iter(target.ancestors), None),
            "machine": target.machine,
            "plugin": target.plugin,
            "distribution": distributions[plugins[target]],
        }
        for target in targets
    ]
    if as_json:
        print_json(rows)
    else:
        write_output(STANDARD_STREAM, _format_targets(rows))


def _format_targets(rows: list[dict[str, Any]]) -> str:
    """Return a table of the targets, in which `+/-` marks a switchable feature."""
    cells = [("TARGET", "PLUGIN", "WAVES", "ALIASES", "FEATURES")]
    for row in rows:
        features = [*(f"{switch}+/-" for switch in row["switches"]), *row["features"]]
        wave_sizes = ",".join(map(str, row["wave_sizes"]))
        cells.append(
            (row["name"], row["plugin"], wave_sizes, ",".join(row["aliases"]) or "-", " ".join(features) or "-")
        )
    return format_table(cells)
