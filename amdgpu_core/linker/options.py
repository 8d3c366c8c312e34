"""The options of one link."""

from amdgpu_core.diagnostics import UsageError
from amdgpu_core.support.records import Record

BUILD_ID_SIZES = frozendict(fast=8, md5=16, sha1=20, tree=20, uuid=16)
"""The size in bytes of each style of build ID. As in ld.lld, a style does not select the hash function."""


class LinkOptions(Record):
    build_id: str | bytes = ""
    """A key of BUILD_ID_SIZES, or the ID itself. If empty, there is no build ID."""
    strip: str = ""
    """`debug` omits the debug sections, and `all` also the local symbols."""
    required_symbols: tuple[str, ...] = ()
    """The symbols whose archive members are linked even if nothing references them."""


def parse_build_id(style: str) -> str | bytes:
    """Convert the value of `--build-id=STYLE` to `LinkOptions.build_id`."""
    if style == "none" or style in BUILD_ID_SIZES:
        return "" if style == "none" else style
    try:
        if style.startswith("0x") and (build_id := bytes.fromhex(style[2:])):
            return build_id
    except ValueError:
        pass
    hint = f"expected {', '.join(BUILD_ID_SIZES)}, none, or 0x and pairs of hexadecimal digits"
    raise UsageError(f"unknown build ID style {style}", hint)
