"""The YAML file that describes a JSON API. docs/live.md describes each key."""

from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import model_validator

from netharvest.errors import require
from netharvest.schema import Strict
from netharvest.web.service_config import Expression, Missing, ServiceConfig, read_service_config

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("apis").glob("*.yaml"))}


class Endpoint(Strict):
    url: str
    neighbours: Expression
    degree: Expression | None = None


class ApiConfig(ServiceConfig):
    directed: bool = True
    outgoing: Endpoint
    incoming: Endpoint | None = None
    name: Expression | None = None
    ignore_case: bool = False
    missing: Missing = Missing()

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
    return read_service_config(ApiConfig, SHIPPED, config, base_url)
