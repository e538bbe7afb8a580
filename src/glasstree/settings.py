"""The settings of one run, checked once at the edge."""

import re
from numbers import Integral
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import PydanticCustomError

from glasstree.errors import GlasstreeError

_USUAL_CONDITIONS = 4


class Checked(BaseModel):
    """Options whose faults are worded for the user."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    @classmethod
    def checked(cls, **given: Any) -> Self:
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in given.items()}
        try:
            return cls(**plain)
        except ValidationError as error:
            first = error.errors()[0]
            wanted = re.sub(r"^\w+ should", "must", first["msg"])
            raise GlasstreeError(f"{first['loc'][0]} {wanted}, not {first['input']!r}.") from None


def whole_number(name: str, value: object, *, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise GlasstreeError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


class Settings(Checked):
    shape: Literal["tree", "list"] | None = None
    max_conditions: Annotated[int, Field(ge=1, le=16)] = _USUAL_CONDITIONS
    max_rules: Annotated[int, Field(ge=1)] | None = 256
    max_depth: Annotated[int, Field(ge=0)] | None = None
    min_rows: Annotated[int, Field(ge=1)] | None = None
    holdout: Annotated[float, Field(ge=0, lt=1)] = 0.2
    queries: Annotated[int, Field(ge=0, le=10_000_000)] | None = None
    search: Literal["thorough", "greedy"] = "thorough"
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.5
    imitate: Literal["class", "score"] | None = None
    focus: bool | int | float | str | None = None
    miss_cost: Annotated[float, Field(ge=1e-6, le=1e6)] | None = None
    tolerance: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    level: Annotated[float, Field(gt=0, le=1)] = 0.9
    min_category_rows: Annotated[int, Field(ge=1)] = 10
    # It never changes a result, so it is never saved.
    threads: Annotated[int | None, Field(ge=1, le=1024, exclude=True)] = None

    @field_validator("focus", mode="before")
    @classmethod
    def _one_class(cls, focus: Any) -> Any:
        if not isinstance(focus, bool | int | float | str | None):
            raise PydanticCustomError("one_class", "Input should be one class")
        return focus

    def settled(self, imitate: Literal["class", "score"]) -> Self:
        """With what is left to the model's answers filled in. Refuses options that clash."""
        focused = self.focus is not None and imitate == "class"
        shape = self.shape or ("list" if focused else "tree")
        clashes = {
            'A list imitates classes, and this is a score. Use shape="tree".': (
                shape == "list" and imitate == "score"
            ),
            'focus on a class gives a list, so it cannot go with shape="tree". For a tree of the '
            'class\'s probability, pass imitate="score".': focused and shape == "tree",
            "miss_cost is for a list with focus on a class, and not for other rules.": (
                self.miss_cost is not None and not focused
            ),
            "max_depth is for a tree. Limit a list with max_conditions.": (
                shape == "list" and self.max_depth is not None
            ),
            'max_conditions is for a list. Pass shape="list", or limit a tree with max_depth.': (
                shape == "tree" and self.max_conditions != _USUAL_CONDITIONS
            ),
        }
        if faults := [message for message, applies in clashes.items() if applies]:
            raise GlasstreeError(faults[0])
        return self.model_copy(update={"imitate": imitate, "shape": shape})
