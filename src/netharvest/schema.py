"""Checking YAML against Pydantic models, with messages that a person can act on."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from netharvest.errors import InputError, require, suggestion

Checked = TypeVar("Checked")


class Strict(BaseModel):
    """A model that refuses keys it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise InputError(f"unknown key '{key}'. {suggestion(str(key), cls.model_fields)}")
        return given


def check(kind: type[Checked], given: Any, source: str) -> Checked:
    try:
        return TypeAdapter(kind).validate_python(given)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(str(part) for part in problem["loc"] if part != "[key]")
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            message += f", not {problem['input']!r:.60}"
        raise InputError(f"{source}{f', at {place}' if place else ''}: {message}") from None


def read_yaml(path: Path) -> Any:
    import yaml

    require(path.is_file(), f"{path}: no such file")
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
