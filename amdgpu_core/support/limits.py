"""Resource limits. An input that exceeds one is rejected. docs/diagnostics.md lists them."""

from amdgpu_core.diagnostics import Rejected

INCLUDE_DEPTH = 64
EXPANSION_DEPTH = 256
"""The nesting depth of macro expansions, repeats and includes."""
EXPRESSION_DEPTH = 200
"""The nesting depth of brackets and operators, and the length of a chain of forward-referenced symbols."""
EXPANDED_BYTES = 512 << 20
"""The total size of the text that macros, repeats and includes produce."""
SOURCE_BYTES = 1 << 30
OUTPUT_BYTES = 256 << 20
BINARY_BYTES = 4 << 30
"""The size of a binary that a command reads. The inputs of `link` and `bundle` have the limit SOURCE_BYTES."""
SOURCE_GROWTH = 256
"""The size of a disassembly, as a multiple of the size of the input's sections plus 1 MiB."""
BUNDLE_BYTES = 1 << 30
"""The decompressed size of one offload bundle."""
UNPACKED_BYTES = 8 << 30
"""The total decompressed size of the offload bundles in one file."""
ALIGNMENT = 1 << 24
CODE_OBJECT_BYTES = 1 << 30
METADATA_BYTES = 64 << 20
METADATA_VALUES = 2_000_000
"""The number of lines and commas in one metadata block."""
METADATA_DEPTH = 32
OPERANDS = 48
DIAGNOSTICS = 50_000
"""The number of errors and warnings for one source, including duplicates."""
SUGGESTIONS = 100
"""After this many diagnostics, a source gets no more spelling suggestions, which take milliseconds each."""
SYMBOL_SUGGESTIONS = 20
"""The number of undefined symbols for which one check searches the defined symbols for a similar name."""
PASSES = 12
"""The number of assembler passes, which are repeated while sizes depend on forward references."""
INSERTION_ROUNDS = 24
"""The number of times that a source is analyzed and assembled again, to insert lines into it."""


class LimitExceededError(Rejected):
    """A fatal error: the assembler does not recover, because it would only exceed the limit again."""

    code = "limit"
