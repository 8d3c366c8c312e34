"""Command parameters, declared once in annotations and parsed either by typer or by a fast path.

Importing typer and building a command takes longer than most runs. So `parse_without_typer` parses valid command lines,
and typer handles the rest: help, shell completion and usage errors.
"""

from collections.abc import Callable, Collection, Iterator
from functools import wraps
from types import FunctionType, GenericAlias
from typing import Annotated, Any, Literal
lazy import inspect

lazy import typer


class CliOption:
    """The arguments of a deferred call to `typer.Option`. `choices` restricts the values of a string."""

    def __init__(self, *flags: str, choices: Collection[str] = (), **settings: Any) -> None:
        self.flags = flags
        self.choices = choices
        self.settings = settings


class CliArgument(CliOption):
    """The arguments of a deferred call to `typer.Argument`."""


type SourceTargetOption = Annotated[
    str | None, CliOption("--target", "-t", metavar="ID", help="The target ID, such as gfx90a or gfx942:xnack-.")
]
type SourceWaveOption = Annotated[
    int | None, CliOption(metavar="32|64", help="The wave size. Default: from the kernel descriptor.")
]
type IncludeDirsOption = Annotated[
    list[str] | None, CliOption("-I", metavar="DIR", help="Add a directory to the include search path.")
]
type DefinesOption = Annotated[list[str] | None, CliOption("-D", metavar="NAME=VALUE", help="Define a symbol.")]

type _Parameter = tuple[str, Any, CliOption]
"""The name, value type and declaration of a command parameter."""
_VALUE_FORMAT = 1
"""`annotationlib.Format.VALUE`."""


class _AnnotatedAsTuple:
    def __class_getitem__(cls, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return arguments


def _iterate_parameters(command: Any) -> Iterator[_Parameter]:
    for name, annotation in _evaluate_annotations(command.__annotate__).items():
        if name != "return":
            is_alias = not isinstance(annotation, tuple)
            yield name, *(_evaluate_annotations(annotation.evaluate_value) if is_alias else annotation)


def _evaluate_annotations(evaluate: FunctionType) -> Any:
    """Call `evaluate` with a tuple for each `Annotated`, because importing `typing` takes a tenth of a short run."""
    return FunctionType(evaluate.__code__, evaluate.__globals__ | {"Annotated": _AnnotatedAsTuple})(_VALUE_FORMAT)


def wrap_for_typer(command: Callable[..., None]) -> Callable[..., None]:
    """Return a wrapper of `command` whose annotations use `typer.Option` and `typer.Argument`."""

    @wraps(command)
    def run_command(**values: Any) -> None:
        command(**values)

    annotations: dict[str, Any] = {}
    for name, value_type, declaration in _iterate_parameters(command):
        typer_factory: Any = typer.Argument if isinstance(declaration, CliArgument) else typer.Option
        if declaration.choices:
            value_type = Literal[tuple(declaration.choices)] | None
        annotations[name] = Annotated[value_type, typer_factory(*declaration.flags, **declaration.settings)]
    parameters = inspect.signature(command).parameters.values()
    run_command.__annotations__ = annotations
    run_command.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(annotation=annotations[parameter.name]) for parameter in parameters]
    )
    return run_command


def parse_without_typer(command: Callable[..., Any], arguments: list[str]) -> dict[str, Any] | None:
    """Return the keyword arguments for `command`, or None if typer must parse `arguments`."""
    options_by_flag: dict[str, _Parameter] = {}
    positionals: list[_Parameter] = []
    values: dict[str, Any] = {}
    for name, value_type, declaration in _iterate_parameters(command):
        members: Any = getattr(value_type, "__args__", ())
        parameter = name, members[0] if type(None) in members else value_type, declaration
        if isinstance(declaration, CliArgument):
            positionals.append(parameter)
        else:
            options_by_flag |= dict.fromkeys(declaration.flags or ["--" + name.replace("_", "-")], parameter)
    remaining_arguments = iter(arguments)
    accepts_options = True
    try:
        for argument in remaining_arguments:
            if argument == "--" and accepts_options:
                accepts_options = False
                continue
            if not accepts_options or argument == "-" or not argument.startswith("-"):
                # A list parameter consumes all the remaining positional arguments.
                name, value_type, declaration = positionals[0] if _is_list(positionals[0][1]) else positionals.pop(0)
                value_text: str | None = argument
            else:
                flag, value_text = _split_option(argument)
                name, value_type, declaration = options_by_flag[flag]
            if value_text is None:
                value_text = "" if value_type is bool else next(remaining_arguments)
            if _is_list(value_type):
                values.setdefault(name, []).append(value_text)
            else:
                values[name] = _convert_value(value_text, value_type, declaration)
    except LookupError, StopIteration, ValueError:
        return None
    code = command.__code__
    required_names = code.co_varnames[: code.co_argcount - len(command.__defaults__ or ())]
    return values if values.keys() >= set(required_names) else None


def _is_list(value_type: Any) -> bool:
    return isinstance(value_type, GenericAlias)


def _split_option(argument: str) -> tuple[str, str | None]:
    """Split `--flag=VALUE` or `-fVALUE`. The value is None if `argument` is only a flag."""
    if argument.startswith("--"):
        flag, separator, value_text = argument.partition("=")
        return flag, value_text if separator else None
    return argument[:2], argument[2:] or None


def _convert_value(text: str, value_type: Any, declaration: CliOption) -> Any:
    if value_type is bool and not text:
        return True
    if value_type is int and int(text) >= declaration.settings.get("min", 0):
        return int(text)
    if value_type is str and (text in declaration.choices or not declaration.choices):
        return text
    raise ValueError(text)
