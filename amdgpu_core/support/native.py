"""Types and primitives for the compiled modules, which are plain Python that Cython compiles at build time.

The build (build_support/native.py) reads their annotations: a `@final` class becomes an extension type, a function or
method is called directly from other compiled modules, an integer `Final` is inlined, and the names in this module are
replaced by C definitions. The build fails on a function that cannot be a C function, unless `python_function` or
`python_class` marks it.

Compiled code differs in three ways. An `i64` wraps at 64 bits, so pass a result that may overflow through `wrap_i64`.
Indexing `Chars`, `Buffer` or `Words` has no bounds check, so every source text ends with a newline as the lexer's
sentinel. An integer literal is a C `int`, so shift an `i64` variable, not the literal 1.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any
lazy from mmap import mmap

type i64 = int
type Text = bytes | mmap
"""Source text. A large file is in an anonymous mapping, which supports slicing and `find`, but not `count` or `in`."""
type Chars = bytes | mmap
"""A borrowed pointer into a `Text`. `bytes` converts implicitly, and `as_chars` converts any `Text`."""
type Buffer = bytearray
"""A borrowed pointer into a bytearray, valid until the bytearray is resized."""
type Words = memoryview[int]
"""A `Buffer` viewed as an array of `i64`. Pass a value that may overflow through `wrap_i64` before storing it."""
type Borrowed[T] = T
"""A local variable that holds an instance of a `@final` class, or None, without counting the reference.

Assign it a name, an attribute, or an item of a list or tuple, whose index is not checked. Another reference must keep
the object alive for as long as the variable is read.
"""


def no_gc[C](cls: C) -> C:
    """Exclude the instances of a `@final` class from garbage collection. They must not be part of a reference cycle.

    A cycle that an instance merely refers to is freed one collection later than the instance.
    """
    return cls


def python_function[F](function: F) -> F:
    """Mark a function that stays a Python function, with boxed arguments and untyped local variables.

    Required if the function has a lambda, generator, nested function, decorator, or variadic or keyword-only parameter.
    """
    return function


def python_class[C](cls: C) -> C:
    """Mark a class that is not `@final`, so that all its methods stay Python functions."""
    return cls


def register_unity_members(extension: dict[str, Any], table: str) -> None:
    """Create the modules that the build merged into `extension`, so that their stubs, which are slow to load, are not.

    `table` has an entry `MODULE NAME=GLOBAL...` for each module, separated by semicolons.
    """
    for module_name, *exports in map(str.split, table.split(";")):
        if module_name not in sys.modules:
            module = ModuleType(module_name)
            module.__file__, module.__spec__ = extension["__file__"], type(extension["__spec__"])(module_name, None)
            for name, _, global_name in (export.partition("=") for export in exports):
                setattr(module, name, extension[global_name])
            package, _, attribute = module_name.rpartition(".")
            setattr(import_module(package), attribute, sys.modules.setdefault(module_name, module))


def use_huge_pages() -> None:
    """Once compiled with glibc, allocate this process's further Python objects in huge pages."""


def wrap_i64(value: int) -> i64:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def as_chars(text: Text) -> Chars:
    return text


def as_words(storage: bytearray) -> Words:
    return memoryview(storage).cast("q")


def find_byte(chars: Chars, byte: i64, start: i64, end: i64) -> i64:
    """Return the offset of the first `byte` in `chars[start:end]`, relative to `chars`, or -1."""
    return chars.find(bytes([byte]), start, end)


def count_byte(chars: Chars, byte: i64, start: i64, end: i64) -> i64:
    return chars[start:end].count(byte)


def has_common_bits(left: int, right: int) -> bool:
    """Once compiled, this allocates no result for two long non-negative integers."""
    return left & right != 0


def prefetch_item(items: list[Any], index: i64) -> None:
    """Once compiled, start to load `items[index]` into the processor's cache. An index out of range is ignored."""


def load_word(chars: Chars | Buffer, offset: i64) -> i64:
    """Load a little-endian 64-bit integer, which must be in bounds. The result is signed only in compiled code."""
    return int.from_bytes(chars[offset : offset + 8], "little")


def store_word(buffer: Buffer, offset: i64, value: i64) -> None:
    buffer[offset : offset + 8] = (value % (1 << 64)).to_bytes(8, "little")


def slice_bytes(chars: Chars | Buffer, start: i64, end: i64) -> bytes:
    return bytes(chars[start:end])


def copy_bytes(buffer: Buffer, offset: i64, chars: Chars, start: i64, length: i64) -> None:
    buffer[offset : offset + length] = chars[start : start + length]


def has_bytes_at(chars: Chars, start: i64, other: Chars, length: i64) -> bool:
    """Return whether `chars` contains `other` at offset `start`. `length` must equal `len(other)`."""
    return chars[start : start + length] == other


def load_dword(chars: Chars | Buffer, offset: i64) -> i64:
    """Load a little-endian unsigned 32-bit integer."""
    return int.from_bytes(chars[offset : offset + 4], "little")


def store_dword(buffer: Buffer, offset: i64, value: i64) -> None:
    buffer[offset : offset + 4] = value.to_bytes(4, "little")
