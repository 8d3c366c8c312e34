"""`Record`: the equivalent of `typing.NamedTuple`, at a fraction of the cost of declaring one.

A run declares dozens of records, and `NamedTuple` invokes the compiler and evaluates the annotations for each.
Records with the same field count share one compiled constructor, and only rename its parameters.
"""

from collections import _tuplegetter  # type: ignore[attr-defined]
from collections.abc import Iterable, Iterator
from types import CellType, FunctionType
lazy import annotationlib
lazy from typing import Any, Self

lazy from amdgpu_core.support.field_docs import format_class_doc

TYPE_CHECKING = False  # importing `typing` takes a tenth of a short run
__all__ = ["CLASS_DOC", "Record"]
_VALUE_FORMAT = 1


class _Placeholder:
    """A namespace in which every name is the placeholder itself, as is the result of each operator on types."""

    def _return_self(self, *_arguments: object, **_keywords: object) -> Self:
        return self

    __getitem__ = __getattr__ = __call__ = __or__ = __ror__ = _return_self

    def __iter__(self) -> Iterator[Self]:
        return iter(())


_PLACEHOLDER_CELL = CellType(_Placeholder())


def _get_field_names(namespace: dict[str, Any]) -> tuple[str, ...]:
    """Return the annotated names of a class body, without resolving any name that the annotations use.

    Every format of `annotationlib` tries the real names first, which is slow and would trigger lazy imports.
    """
    annotate: Any = namespace.get("__annotate_func__")  # `annotationlib` takes a tenth of a link to import
    if annotate is None:  # the module is compiled, or has `from __future__ import annotations`
        return tuple(namespace.get("__annotations__", ()))
    # An annotation looks each name up in the class namespace first, through the `__classdict__` cell.
    cells = list(annotate.__closure__)
    cells[annotate.__code__.co_freevars.index("__classdict__")] = _PLACEHOLDER_CELL
    try:
        return tuple(FunctionType(annotate.__code__, {}, closure=tuple(cells))(_VALUE_FORMAT))
    except TypeError:  # another operator, as in the metadata of `Annotated`
        return tuple(annotationlib.call_annotate_function(annotate, annotationlib.Format.STRING))


class _RecordBase(tuple[object, ...]):
    """The methods of a named tuple."""

    __slots__ = ()
    _fields: tuple[str, ...]

    @classmethod
    def _make(cls, values: Iterable[object]) -> Self:
        record = tuple.__new__(cls, values)
        if len(record) != len(cls._fields):
            raise TypeError(f"{cls.__name__} has {len(cls._fields)} fields, not {len(record)}")
        return record

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __replace__(self, /, **changes: object) -> Self:
        record = tuple.__new__(type(self), map(changes.pop, self._fields, self, strict=True))
        if changes:
            raise ValueError(f"{type(self).__name__} has no field {', '.join(changes)}")
        return record

    _replace = __replace__

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"


class _ClassDoc:
    """A `__doc__` that appends the documentation of the class's fields to its `__docstring__`."""

    def __get__(self, instance: object, owner: type) -> str | None:
        return format_class_doc(owner, vars(owner)["__docstring__"])


CLASS_DOC = _ClassDoc()


_new = tuple.__new__
# By field count. They are written out, because compiling them takes a thirtieth of a short run.
_constructors: dict[int, Any] = {
    0: lambda cls: _new(cls, ()),
    1: lambda cls, a: _new(cls, (a,)),
    2: lambda cls, a, b: _new(cls, (a, b)),
    3: lambda cls, a, b, c: _new(cls, (a, b, c)),
    4: lambda cls, a, b, c, d: _new(cls, (a, b, c, d)),
    5: lambda cls, a, b, c, d, e: _new(cls, (a, b, c, d, e)),
    6: lambda cls, a, b, c, d, e, f: _new(cls, (a, b, c, d, e, f)),
    7: lambda cls, a, b, c, d, e, f, g: _new(cls, (a, b, c, d, e, f, g)),
    8: lambda cls, a, b, c, d, e, f, g, h: _new(cls, (a, b, c, d, e, f, g, h)),
    9: lambda cls, a, b, c, d, e, f, g, h, i: _new(cls, (a, b, c, d, e, f, g, h, i)),
    10: lambda cls, a, b, c, d, e, f, g, h, i, j: _new(cls, (a, b, c, d, e, f, g, h, i, j)),
}


def _construct_from_locals(cls: type[tuple[object, ...]]) -> tuple[object, ...]:
    """A slower constructor for any field count. Its code stays valid if parameters are appended."""
    return _new(cls, [*locals().values()][1:])


def _create_record_class(name: str, namespace: dict[str, Any]) -> type:
    fields = _get_field_names(namespace)
    defaults = {field: namespace[field] for field in fields if field in namespace}
    if tuple(defaults) != fields[len(fields) - len(defaults) :]:
        raise TypeError(f"in {name}, a field without a default follows one with a default")
    template = _constructors.get(len(fields), _construct_from_locals)
    parameters = ("_cls", *fields)
    code = template.__code__.replace(co_varnames=parameters, co_argcount=len(parameters), co_nlocals=len(parameters))
    constructor = FunctionType(code, template.__globals__, "__new__", tuple(defaults.values()))
    constructor.__qualname__ = f"{name}.__new__"
    getters = {field: _tuplegetter(index, None) for index, field in enumerate(fields)}
    members = {"__slots__": (), "__new__": constructor, "__match_args__": fields, "_fields": fields}
    members |= {"__doc__": CLASS_DOC, "__docstring__": namespace.get("__doc__")}
    return type(name, (_RecordBase,), {**namespace, **getters, **members, "_field_defaults": defaults})


class _RecordMeta(type):
    """A class statement with `Record` as its base creates an ordinary class: a metaclass would slow `isinstance`."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        return _create_record_class(name, namespace)


if TYPE_CHECKING:
    from typing import NamedTuple as Record
else:
    Record = type.__new__(_RecordMeta, "Record", (), {})
