"""The directives of kernel blocks and named registers. Their implementation is in `asm/kernel_blocks`."""

from collections.abc import Callable
from functools import partial

from amdgpu_core.asm.parser import AsmParser


def dispatch_directive(directive: str, parser: AsmParser) -> None:
    if parser.kernel_blocks is None:  # Restart the pass: allocation also depends on the preceding statements.
        parser.has_block_directive = parser.is_ended = True
    else:
        parser.kernel_blocks.parse_directive(directive)


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    name: partial(dispatch_directive, name)
    for name in (".kernel", ".end_kernel", ".arg", ".lds", ".sreg", ".vreg", ".areg", ".scope", ".end_scope")
}
