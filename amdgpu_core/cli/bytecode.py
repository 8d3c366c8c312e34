"""Removes from a module's cached bytecode what no command reads. Unmarshalling is a sixth of a short run."""

from functools import cache
from types import CodeType

_UNREAD_ANNOTATION_PACKAGES = ("amdgpu_core.", "amdgpu_common.", "amdgpu_bundled.")
_COMMAND_PACKAGE = "amdgpu_core.cli."
"""The annotations of its functions declare the commands' parameters."""
_CO_NEWLOCALS = 2
"""The flag of a function's code, which a class body lacks."""


def shrink_module(name: str, code: CodeType) -> CodeType:
    if not name.startswith(_UNREAD_ANNOTATION_PACKAGES) or name.startswith(_COMMAND_PACKAGE):
        return code
    return _remove_function_annotations(code)


def _remove_function_annotations(code: CodeType) -> CodeType:
    """Each annotated function has a second code object. Replace those by shared stubs, which marshal writes once."""
    children = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    annotation_names = {f"{child.co_qualname}.__annotate__" for child in children if child.co_flags & _CO_NEWLOCALS}

    def replace_constant(constant: object) -> object:
        if not isinstance(constant, CodeType):
            return constant
        if constant.co_qualname not in annotation_names:
            return _remove_function_annotations(constant)
        return _compile_stub(len(constant.co_freevars))

    return code.replace(co_consts=tuple(map(replace_constant, code.co_consts)))


@cache
def _compile_stub(closure_size: int) -> CodeType:
    """Return the code of an `__annotate__` function that has no annotations."""
    names = "".join(f"_{index}, " for index in range(closure_size))
    create_stub = eval(f"lambda {names}: lambda format, /: ({names}{{}},)[-1]")
    stub: CodeType = create_stub(*range(closure_size)).__code__
    return stub
