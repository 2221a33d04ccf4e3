"""Keyword options. Their defaults and checks are the library's; a TypedDict gives their types."""

import inspect
import reprlib
from collections.abc import Callable, Mapping
from typing import Any, TypedDict, TypeVar

from ._errors import Error

Native = TypeVar("Native")
Function = TypeVar("Function", bound=Callable[..., Any])


class DeviceOptions(TypedDict, total=False):
    device: str
    threads: int


def configure(
    native: Native, options: Mapping[str, object], **converters: Callable[[Any], object]
) -> Native:
    """Set the options on the extension's struct, each through its converter if it has one.

    None leaves an option at its default.
    """
    known = [name for name in dir(native) if not name.startswith("_")]
    for name, value in options.items():
        if name not in known:
            raise TypeError(f"there is no option {name!r}; the options are {', '.join(known)}")
        if value is None:
            continue
        try:
            setattr(native, name, converters[name](value) if name in converters else value)
        except Error:
            raise
        except (TypeError, ValueError):
            found = f"the {type(value).__name__} {reprlib.repr(value)}"
            raise TypeError(f"{name} cannot be {found}") from None
    return native


def shows_options(keywords: type, defaults: object) -> Callable[[Function], Function]:
    """Make help() list the keywords of a function's **options, with the library's defaults."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(defaults, name))
            for name in keywords.__annotations__
        ]
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        return function

    return decorate
