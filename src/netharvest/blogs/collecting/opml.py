"""The entries of an OPML document, well-formed or not.

Exports hold bare `&`, `<` and quotes. An XML parser that recovers from those drops parts of URLs
and titles without a word, so the few tags that matter are scanned for instead. No DTD is read.
"""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from html.entities import html5
from operator import itemgetter
from typing import Any

from netharvest.blogs.collecting.feeds import Entry, is_web, typed_url
from netharvest.blogs.collecting.markup import one_line
from netharvest.errors import require

MAX_DEPTH = 256

# Each pattern takes linear time: none can fail after a long scan, and none backtracks.
_IGNORED = re.compile(r"<!--.*?(?:-->|\Z)|<(?<![\"']<)!\[CDATA\[.*?(?:\]\]>|\Z)", re.S)
_TAG = re.compile(r"<(/?)(?:\w{1,20}:)?(outline|opml|body|html)(?![^\s/>])", re.I)
# A quote ends a value only before another attribute or the end of the tag.
_INNER = r"""(?!\s*+(?:/?>|[\w:.-]++\s*+=|\Z))"""
_ATTRIBUTE = re.compile(
    rf"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+"""
    rf"""(?:"((?:[^"]++|"{_INNER})*+)"?|'((?:[^']++|'{_INNER})*+)'?|((?:[^\s/>]++|/(?!>))*+))"""
    r"""|(/?>)"""
)
_REFERENCE = re.compile(r"&(?:#(\d{1,8})|#[xX]([\da-fA-F]{1,8})|(\w{1,32}));", re.A)
_REGULAR = re.compile(r'(?:\s++[\w:.-]++=")*+\s*+(/?)>\s*+')
_WANTED = ("type", "xmlurl", "htmlurl", "url", "text", "title", "iscomment")


@dataclass
class Opml:
    entries: list[Entry] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    """Other OPML documents that are part of this one."""
    lacks_start: bool = False

    @cached_property
    def unresolved(self) -> set[str]:
        """The feeds' addresses that are neither URLs nor relative to one."""
        return {feed for feed, _, _ in self.entries if feed and ":" not in feed}


def is_opml(text: str) -> bool:
    first = _TAG.search(_IGNORED.sub("", text))
    return bool(first and first[2].lower() in ("opml", "outline"))


def parse_opml(text: str, name: str, base: str = "") -> Opml:
    """`name` stands in messages, and `base` is the document's own URL, if it has one."""
    require(text.strip(), f"{name} is empty")
    start, *pieces = _TAG.split(_IGNORED.sub("", text))
    first = pieces[1].lower() if pieces else ""
    require(first not in ("html", "body"), f"{name} is a web page, not OPML")
    require(first, f"{name} is not OPML: it has no <opml> or <outline>")
    require("<!ENTITY" not in start, f"{name} declares XML entities, which are never expanded")
    found, ended = Opml(lacks_start=first != "opml"), False
    commented: list[bool] = []  # For each outline that is open.
    for slash, tag, rest in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if tag.lower() != "outline":
            ended = bool(slash) or rest.lstrip().startswith("/>")
            commented.clear()
        elif slash:
            del commented[-1:]
        else:
            values, closed = _values(rest)
            hidden, ended = values[-1] == "true" or bool(commented and commented[-1]), False
            if not closed:
                commented.append(hidden)
                require(
                    len(commented) <= MAX_DEPTH,
                    f"{name} has outlines nested more than {MAX_DEPTH} deep, or never closed",
                )
            listed = None if hidden else _listed(values, base)
            if isinstance(listed, Entry):
                found.entries.append(listed)
            elif listed:
                found.includes.append(listed)
    require(ended, f"{name} is cut short: it has no closing </opml>")
    return found


def _values(rest: str) -> tuple[tuple[str, ...], bool]:
    """The `_WANTED` attributes of the tag with which `rest` begins, and whether it is closed."""
    parts = rest.split('"')
    if len(parts) % 2 and (layout := _layout('"'.join(parts[::2]))):
        parts[0] = ""
        return layout[0](parts), layout[1]
    attributes: dict[str, str] = {}
    closed, in_markup = rest.rstrip().endswith("/>"), False
    for name, double, single, bare, end in _ATTRIBUTE.findall(rest):
        if not end:
            value = double or single or bare
            attributes.setdefault(name.lower(), value)
            # In `description="<a href="x">…"`, the first `>` is not the outline's own.
            in_markup = in_markup or "<" in value
        elif not in_markup:
            closed = end == "/>"
            break
    return tuple(attributes.get(name, "") for name in _WANTED), closed


@lru_cache(256)
def _layout(skeleton: str) -> tuple[Callable[[list[str]], Any], bool] | None:
    """For a regular tag less its values: what picks them from its parts, and whether it closes.

    An exporter writes all its tags alike, so this saves scanning each one.
    """
    if not (regular := _REGULAR.fullmatch(skeleton)):
        return None
    names = [name.strip().lower() for name in skeleton.split('="')]
    places = [2 * names.index(name) + 1 if name in names else 0 for name in _WANTED]
    return itemgetter(*places), bool(regular[1])


@lru_cache(1 << 17)
def _listed(values: tuple[str, ...], base: str) -> Entry | str | None:
    """An entry, the address of an included list, or nothing for a folder."""
    if "&" in "".join(values):
        values = tuple(_unescape(value) if "&" in value else value for value in values)
    kind, written, site, link, text, title, _ = map(str.strip, values)
    kind = kind.lower()
    if kind == "vfolder":  # Liferea's saved searches.
        return None
    if not written and (kind == "include" or link.lower().endswith(".opml")):
        return typed_url(link, base) or link
    if kind != "link":
        written = written or link
    site = typed_url(site or ("" if written else link), base, is_site=True)
    feed = written and typed_url(written, site or base)
    if written and not feed:
        # A broken URL must not pass for one that has been checked.
        feed = one_line(written).replace("://", ":", is_web(written))
    return Entry(feed, site, one_line(text or title)) if feed or site else None


def _unescape(value: str) -> str:
    """Only a reference that ends in a semicolon counts, so that `&copy=3` stays as it is."""

    def character(reference: re.Match[str]) -> str:
        if reference[3]:
            return html5.get(f"{reference[3]};", reference[0])
        code = int(reference[1]) if reference[1] else int(reference[2], 16)
        # Some exporters write an emoji as its two UTF-16 halves.
        return chr(code) if 0xD800 <= code <= 0xDFFF else html.unescape(reference[0])

    halves = _REFERENCE.sub(character, value).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")
