"""What the YAML files of all JSON APIs have in common. docs/live.md describes each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import jmespath
from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from netharvest.errors import InputError, require
from netharvest.schema import Strict, check, read_yaml
from netharvest.web.client import Token


def _expression(text: str) -> str:
    try:
        jmespath.compile(text)
    except jmespath.exceptions.JMESPathError:
        raise InputError(f"'{text}' is not a JMESPath expression, such as items[].id") from None
    return text


Expression = Annotated[str, AfterValidator(_expression)]


class Paging(Strict):
    style: Literal["page", "offset", "cursor", "link"]
    size: PositiveInt
    param: str | None = None
    first: int | None = None
    next: Expression | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        require(self.style != "cursor" or self.next, "say under `next` where the cursor is")
        return self


class Missing(Strict):
    statuses: list[int] = Field(default_factory=lambda: [404, 410, 451])
    when: Expression | None = None


class Rate(Strict):
    requests: PositiveFloat = 1
    seconds: PositiveFloat = 1


class ServiceConfig(Strict):
    base_url: str = ""
    paging: Paging | None = None
    retry_when: Expression | None = None
    error: Expression | None = None
    token: Token | None = None
    headers: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(
        default_factory=dict
    )
    rate: Rate = Rate()


Config = TypeVar("Config", bound=ServiceConfig)


def read_service_config(
    kind: type[Config],
    shipped: dict[str, Path],
    config: str | Path | dict[str, Any],
    base_url: str | None,
) -> Config:
    """From a file, a mapping, or the name of a shipped config."""
    given, name = config, "the API's config"
    if not isinstance(config, dict):
        path, name = Path(config), str(config)
        require(
            path.is_file() or name in shipped,
            f"{name}: no such file. The configs that need none are {', '.join(shipped)}.",
        )
        given = read_yaml(path if path.is_file() else shipped[name])
    if base_url and isinstance(given, dict):
        given = given | {"base_url": base_url}
    return check(kind, given, name)
