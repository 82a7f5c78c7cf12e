"""Links as pages write them, turned into the URL that would be sent."""

import re
from urllib.parse import urljoin

from requests.utils import requote_uri
from urllib3.util import parse_url

MAX_URL_LENGTH = 4096
# Most links need no change, and the parser is slow.
_BARE = re.compile(r"https?://[a-z0-9][a-z0-9-]*+(?:\.[a-z0-9-]+)*+")
_PLAIN = re.compile(_BARE.pattern + r"(?:/(?!\.)[\w.~-]*+)++(?:\?[\w.=&-]+)?", re.A)
_HOST = re.compile(r"\w[\w.-]*|\[[\da-f:.]+\]", re.A)
_DEFAULT_PORTS = {"http": 80, "https": 443}


def web_url(link: str, base: str = "") -> str | None:
    """An absolute HTTP URL with no password, default port or fragment; None if `link` is not one.

    >>> web_url("../é#top", "HTTP://me:secret@Example.org:80/a/b/")
    'http://example.org/a/%C3%A9'
    """
    link = link.strip()
    if len(link) > MAX_URL_LENGTH:
        return None
    if _PLAIN.fullmatch(link):
        return link
    if _BARE.fullmatch(link):
        return f"{link}/"
    try:
        parts = parse_url(urljoin(base, link))
        if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(parts.host or ""):
            return None
        port = None if parts.port == _DEFAULT_PORTS[parts.scheme] else parts.port
        parts = parts._replace(auth=None, port=port, fragment=None, path=parts.path or "/")
        # Twice, since `%2E%2E` is a step up only once it has been decoded.
        return parse_url(requote_uri(parts._replace(query=parts.query or None).url)).url
    except ValueError:
        return None


def host_of(url: str) -> str:
    """By the parser that makes the connection, so that the two cannot disagree."""
    return (parse_url(url).host or "").strip("[]").rstrip(".")
