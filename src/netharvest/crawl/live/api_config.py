"""The YAML file that describes a JSON API. docs/live.md describes each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import jmespath
from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from netharvest.errors import InputError, require
from netharvest.schema import Strict, check, read_yaml
from netharvest.web.client import Token

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("apis").glob("*.yaml"))}


def _expression(text: str) -> str:
    try:
        jmespath.compile(text)
    except jmespath.exceptions.JMESPathError:
        raise InputError(f"'{text}' is not a JMESPath expression, such as items[].id") from None
    return text


Expression = Annotated[str, AfterValidator(_expression)]


class Endpoint(Strict):
    url: str
    neighbours: Expression
    degree: Expression | None = None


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


class ApiConfig(Strict):
    base_url: str = ""
    directed: bool = True
    outgoing: Endpoint
    incoming: Endpoint | None = None
    paging: Paging | None = None
    name: Expression | None = None
    ignore_case: bool = False
    missing: Missing = Missing()
    retry_when: Expression | None = None
    error: Expression | None = None
    token: Token | None = None
    headers: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(
        default_factory=dict
    )
    rate: Rate = Rate()

    @model_validator(mode="after")
    def _usable(self) -> Self:
        require(self.directed or not self.incoming, "an undirected API has only `outgoing`")
        hosts = set()
        for endpoint in self.endpoints.values():
            parts = urlsplit(self.template(endpoint))
            require(parts.scheme in ("http", "https") and parts.netloc, "URLs must start with http")
            require("{node}" in parts.path + parts.query, "put {node} in each URL's path or query")
            require("{" not in parts.netloc, "{node} may not choose the host")
            hosts.add((parts.scheme, parts.netloc))
        require(len(hosts) == 1, "both URLs must be on one host")
        return self

    @property
    def endpoints(self) -> dict[str, Endpoint]:
        return {"out": self.outgoing, **({"in": self.incoming} if self.incoming else {})}

    def template(self, endpoint: Endpoint) -> str:
        return self.base_url.rstrip("/") + endpoint.url


def read_api_config(config: str | Path | dict[str, Any], base_url: str | None = None) -> ApiConfig:
    """From a file, a mapping, or the name of a shipped config."""
    given, name = config, "the API's config"
    if not isinstance(config, dict):
        path, name = Path(config), str(config)
        require(
            path.is_file() or name in SHIPPED,
            f"{name}: no such file. The configs that need none are {', '.join(SHIPPED)}.",
        )
        given = read_yaml(path if path.is_file() else SHIPPED[name])
    if base_url and isinstance(given, dict):
        given = given | {"base_url": base_url}
    return check(ApiConfig, given, name)
