"""The self-contained HTML report. Its script builds the page from JSON, and inserts every string as a text node."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from amdgpu_core.cli.reports import tables
from amdgpu_core.diagnostics import escape_unprintable
from amdgpu_core.inspection.results import KernelAnalysis, RegisterRanges


def format_page(kernels: list[KernelAnalysis], file_name: str) -> str:
    template, style, script = (
        files(__package__).joinpath(f"page.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js")
    )
    strings: dict[str, int] = {}
    document = {
        "file": escape_unprintable(file_name),
        "kernels": [_convert_kernel(kernel, strings) for kernel in kernels],
        "strings": list(strings),
    }
    # Without `<`, no name can end the script element or start a comment in it.
    data = json.dumps(document, separators=(",", ":")).replace("<", "\\u003c")
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    return Template(template).substitute(style=style, script=script, script_hash=script_hash, data=data)


def _convert_kernel(kernel: KernelAnalysis, strings: dict[str, int]) -> dict[str, Any]:
    """Return the page's JSON for `kernel`. Its text columns are indices into `strings`, which this extends."""

    def add_string(text: str) -> int:
        return strings.setdefault(text, len(strings))

    @cache
    def add_ranges(name: str, ranges: RegisterRanges) -> int:
        return add_string(tables.format_ranges(kernel["prefixes"][name], ranges))

    instructions = kernel["instructions"]
    notes = [tables.format_occupancy(kernel), "" if kernel["is_complete"] else tables.INCOMPLETE_NOTE]
    return {
        "title": escape_unprintable(tables.format_title(kernel)),
        "notes": [f"{len(instructions)} instructions: {tables.format_mix(kernel['mix'])}", *filter(None, notes)],
        "files": [
            {
                "name": name,
                "available": kernel["available"][name],
                "peak": kernel["max_live"][name],
                "counts": kernel["live_counts"][name],
                "live": [add_ranges(name, item["live"][name]) for item in instructions],
                "free": [add_ranges(name, item["free"][name]) for item in instructions],
            }
            for name in tables.list_register_files(kernel)
        ],
        "offsets": kernel["offsets"],
        "lines": [item["line"] or 0 for item in instructions],
        "texts": list(map(add_string, tables.list_instruction_texts(kernel))),
        "special": [add_string(" ".join(item["live_special"])) for item in instructions],
        "blocks": kernel["blocks"],
        "loops": [loop | {"mix": tables.format_mix(loop["mix"])} for loop in map(dict[str, Any], kernel["loops"])],
        "findings": [
            {key: escape_unprintable(finding[key]) for key in ("severity", "code", "message", "hint")}
            | {"index": finding["instruction_index"]}
            for finding in kernel["findings"]
        ],
    }
