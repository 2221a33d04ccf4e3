"""What all results share."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from . import _core

_STATUS_NAMES = np.array(_core.status_names())


@dataclass(repr=False, eq=False)
class Result:
    """A table whose columns are array attributes that broadcast against each other."""

    # In the order of the command's CSV.
    COLUMNS: ClassVar[tuple[str, ...]]

    def columns(self) -> dict[str, NDArray[Any]]:
        """The table with one row for each result, as `pandas.DataFrame` takes it."""
        arrays = np.broadcast_arrays(*(self._column(name) for name in self.COLUMNS))
        return {name: array.flatten() for name, array in zip(self.COLUMNS, arrays, strict=True)}

    def _column(self, name: str) -> NDArray[Any]:
        return np.asarray(getattr(self, name))

    def __repr__(self) -> str:
        shown = (
            f"{field.name}={_brief(getattr(self, field.name))}"
            for field in fields(self)
            if field.repr
        )
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(repr=False, eq=False)
class ResultWithStatus(Result):
    """A table in which each result says how far it can be trusted."""

    # The numbers that result files store; 0 is "ok".
    status_code: NDArray[np.uint8]

    @cached_property
    def status(self) -> NDArray[np.str_]:
        """Each result's status by name: "ok", "flat", "invalid", "edge", "weak" and so on."""
        names: NDArray[np.str_] = _STATUS_NAMES[self.status_code]
        return names

    @property
    def ok(self) -> NDArray[np.bool_]:
        """Where the status is "ok"."""
        return np.asarray(self.status_code == 0)


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype}[{', '.join(map(str, value.shape))}]"
    return repr(value)
