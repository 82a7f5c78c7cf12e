"""The host and the site that a URL belongs to."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from tldextract import TLDExtract

from netharvest.files.lines import join

# Each subdomain of these is its own site. The Public Suffix List adds github.io and many more.
SHARED_HOSTS = frozenset(
    "bearblog.dev blog-city.com blogdrive.com blogs.com blogspot.com dreamwidth.org "  # noqa: SIM905
    "ghost.io hashnode.dev hatenablog.com livejournal.com medium.com micro.blog neocities.org "
    "over-blog.com squarespace.com substack.com tripod.com tumblr.com typepad.com weebly.com "
    "wordpress.com".split()
)
_IPV4 = r"\d+\.\d+\.\d+\.\d+"
# Without a scheme only a dotted name counts as a host, so that `C#` and `AS/400` have none.
_URL = (
    r"(?is)^\s*(?:(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#]*@)?(?P<host>\[[^\]]*\]|[^/?#:\s]+?)"
    rf"|(?P<bare>(?:[\pL\pN_-]+\.)+\pL[\pL\pN-]+|{_IPV4}))"
    r"\.?(?P<rest>(?::\d*)?(?:[/?#].*?)?)\s*$"
)


def hosts(names: pa.Array) -> pa.Array:
    """The host of each name in lower case, or null where a name is no URL."""
    return _host(pc.extract_regex(names, _URL))


def pages(names: pa.Array) -> pa.Array:
    """Each name without what leaves the page the same: scheme, host case and a last slash."""
    parts = pc.extract_regex(names, _URL)
    rest = pc.utf8_rtrim(pc.struct_field(parts, "rest"), "/")
    return pc.coalesce(join(_host(parts), rest), names)


def site(host: str, shared_hosts: Collection[str] = SHARED_HOSTS) -> str:
    """The registered domain of `host`, or on a shared host the subdomain.

    >>> site("news.bbc.co.uk"), site("www.ann.wordpress.com"), site("192.0.2.7")
    ('bbc.co.uk', 'ann.wordpress.com', '192.0.2.7')
    """
    if host.startswith("[") or re.fullmatch(_IPV4, host):
        return host
    if not host.isascii():
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    labels = host.removeprefix("www.").split(".")
    parts = _suffix_list()(host)
    # An ending that the list does not know is one label long. Blogspot has a host in each country.
    shared = parts.suffix.count(".") + 1 + (parts.domain == "blogspot" and not parts.is_private)
    for length in range(shared + 1, len(labels)):
        if ".".join(labels[-length:]) in shared_hosts:
            shared = length
    return ".".join(labels[-shared - 1 :])


def _host(parts: pa.Array) -> pa.Array:
    return pc.utf8_lower(join(pc.struct_field(parts, "host"), pc.struct_field(parts, "bare")))


@cache
def _suffix_list() -> TLDExtract:
    """The copy that comes with tldextract, which would otherwise fetch one."""
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
