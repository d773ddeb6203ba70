"""What all groups of settings share."""

import os
from typing import Annotated, Any, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationInfo,
    field_validator,
)


def _absolute(path: str) -> str:
    return path if "://" in path else os.path.abspath(os.path.expanduser(path))


def _split(value: object) -> object:
    return (value or "").replace(",", " ").split() if isinstance(value, str | None) else value


Names = Annotated[list[str], BeforeValidator(_split)]
"""A list that may be typed as `a,b` or `a b`."""
OutsideFile = Annotated[str, AfterValidator(_absolute)]
"""A file that is read again when a study is refreshed, perhaps from another working folder."""


class Section(BaseModel):
    """A table of the settings file. A field's docstring is its entry in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_for_a_number(cls, value: Any, info: ValidationInfo) -> Any:
        """Pydantic would take `true` for 1."""
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise ValueError("It is not a true-or-false setting")
        return value
