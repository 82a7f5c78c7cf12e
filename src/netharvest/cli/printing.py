"""A command's result, as JSON or as aligned text."""

import json
import re
from typing import Any

from netharvest.cli.ticker import stop_ticking

_LIST_ENDS = 4


def show(result: dict[str, Any], as_json: bool) -> None:
    stop_ticking()
    print(json.dumps(result, allow_nan=False) if as_json else "\n".join(_lines(result)))


def _lines(result: dict[str, Any]) -> list[str]:
    facts, tables = [], []
    for key, value in result.items():
        if isinstance(value, dict) and value and all(isinstance(v, dict) for v in value.values()):
            tables += ["", *_table(key, value)]
        elif value is not None:
            facts.append([_text(key).replace("_", " "), _text(value)])
    return _aligned(facts) + tables


def _table(title: str, rows: dict[str, dict[str, Any]]) -> list[str]:
    # A column of zeros says nothing to a reader.
    columns = [key for key in next(iter(rows.values())) if any(row[key] for row in rows.values())]
    body = [[_text(name), *(_text(row[key]) for key in columns)] for name, row in rows.items()]
    return _aligned([[title, *(key.replace("_", " ") for key in columns)], *body])


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, dict):
        return ", ".join(f"{key.replace('_', ' ')} {_text(each)}" for key, each in value.items())
    if isinstance(value, list):
        if len(value) > 2 * _LIST_ENDS:
            value = [*value[:_LIST_ENDS], "…", *value[-_LIST_ENDS:]]
        return " ".join(map(_text, value))
    # Names may come from strangers, and a terminal would act on their control characters.
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], str(value))
