"""Checking YAML against Pydantic models, with messages that a person can act on."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from netharvest.errors import InputError, require, suggestion

Checked = TypeVar("Checked")
MAX_YAML_BYTES = 1 << 20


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
    require(path.stat().st_size <= MAX_YAML_BYTES, f"{path} is over the limit of 1 MiB")

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            """PyYAML would keep the last of a repeated key, and so lose the other in silence."""
            node, seen = super().compose_mapping_node(anchor), set()
            for key, _ in node.value:
                name, line = str(key.value), key.start_mark.line + 1
                require(name not in seen, f"{path}, line {line}: the key '{name}' stands twice")
                seen.add(name)
            return node

    try:
        with path.open("rb") as file:
            return yaml.load(file, Loader)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
