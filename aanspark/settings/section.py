"""The base class of every group of settings, and the types of value that several groups use."""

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


def _split_names(value: object) -> object:
    return (value or "").replace(",", " ").split() if isinstance(value, str | None) else value


def as_list(value: object) -> object:
    """Let a single string stand for a list of one."""
    return [value] if isinstance(value, str) else value


def split_at_commas(value: object) -> object:
    """Let a list be typed as `a, b`. Its items may contain spaces."""
    if isinstance(value, str | None):
        return [item.strip() for item in (value or "").split(",") if item.strip()]
    return value


Names = Annotated[list[str], BeforeValidator(_split_names)]
"""A list that may be typed as `a,b` or `a b`."""
OutsideFile = Annotated[str, AfterValidator(_absolute)]
"""The path of a file outside the study. It is made absolute, because the file is read again when
the study is refreshed, perhaps from another working folder."""


class Section(BaseModel):
    """A table of the settings file. A field's docstring is its entry in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_stray_booleans(cls, value: Any, info: ValidationInfo) -> Any:
        """Refuse `true` and `false` for settings that are not booleans. Pydantic reads them as
        numbers."""
        annotation = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and bool not in (annotation, *get_args(annotation)):
            raise ValueError("It is not a true-or-false setting")
        return value
