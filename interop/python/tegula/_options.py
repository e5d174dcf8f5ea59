"""From keyword arguments to the library's structs."""

from enum import Enum
from typing import Any, TypeVar

from . import _core
from ._errors import InvalidArgument

Tile = int | tuple[int, int] | None
Grid = tuple[int, int] | None
E = TypeVar("E", bound=Enum)


def choice(kind: type[E], name: str, value: object) -> E:
    value = "automatic" if value == "auto" else value  # As on the command line.
    if not isinstance(value, str) or value not in kind.__members__:
        raise InvalidArgument(f"{name} is {value!r}, but must be one of {', '.join(kind.__members__)}")
    return kind[value]


def filled(kind: Any, **values: Any) -> Any:
    """None leaves the default."""
    options = kind()
    for name, given in values.items():
        if given is None:
            continue
        default = getattr(options, name)
        value = choice(type(default), name, given) if isinstance(default, Enum) else given
        try:
            if name == "tile":
                value = _core.TileSize(*(given if isinstance(given, tuple | list) else (given, given)))
            elif name == "grid":
                value = _core.Grid(*given)
            setattr(options, name, bool(value) if isinstance(default, bool) else value)
        except TypeError:
            raise InvalidArgument(f"{name} cannot be {given!r}") from None
    return options


def triangle(lower: bool) -> str:
    return "lower" if lower else "upper"
