"""The built-in functions of expressions, and the calling convention that target functions share with them."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
lazy import inspect

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support.native import wrap_i64


def _align_to(value: int, alignment: int) -> int:
    if alignment <= 0:
        raise Rejected(f"alignto needs a positive alignment, not {alignment}", code="expression")
    return -(-value // alignment) * alignment


def wrap_function(name: str, function: Callable[..., int]) -> Callable[[Sequence[int]], int]:
    """Adapt `function` to take a list of arguments, check their count, and wrap its result to 64 bits."""

    def call_function(arguments: Sequence[int]) -> int:
        try:
            return wrap_i64(function(*arguments))
        except TypeError:
            parameters = inspect.signature(function).parameters
            if len(parameters) == len(arguments):
                raise
            message = f"{name} takes {len(parameters)} arguments, not {len(arguments)}"
            raise Rejected(message, f"the signature is {name}({', '.join(parameters)})", code="expression") from None

    return call_function


BUILTIN_FUNCTIONS: dict[str, Callable[[Sequence[int]], int]] = {
    "max": max,
    "min": min,
    "or": partial(reduce, operator.or_),
    "alignto": wrap_function("alignto", _align_to),
}
