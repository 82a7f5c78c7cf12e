"""One HTTP exchange, as every live collection makes it."""

import re
import time
from importlib.metadata import version

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

PRODUCT = "netharvest"
USER_AGENT = f"{PRODUCT}/{version(PRODUCT)}"
MAX_REDIRECTS = 5
PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524}


def new_session() -> requests.Session:
    """A session that names us, adds no credentials and leaves redirects to its caller."""
    session = requests.Session()
    session.headers["User-Agent"] = USER_AGENT
    session.auth = lambda request: request  # Or ~/.netrc would be used.
    # Otherwise requests reads a redirect's whole body, whatever its size.
    session.get_redirect_target = lambda resp: None  # type: ignore[method-assign]
    return session


def read_body(reply: requests.Response, limit: int) -> tuple[bytes, bool]:
    """At most `limit` unpacked bytes of a streamed reply, and whether that was all of it."""
    body = bytearray()
    for block in reply.iter_content(1 << 16):
        body += block
        if len(body) > limit:
            return bytes(body[:limit]), False
    return bytes(body), True


def pause_asked(reply: requests.Response) -> float | None:
    """Seconds, from `Retry-After`, or from the headers of a rate limit that is used up."""
    try:
        if "Retry-After" in reply.headers:
            asked = reply.headers["Retry-After"].strip()
            is_number = re.fullmatch(r"\d+(\.\d+)?", asked)
            return float(asked) if is_number else Retry().parse_retry_after(asked)
        for prefix in ("X-RateLimit", "RateLimit"):
            if reply.headers.get(f"{prefix}-Remaining") == "0":
                reset = float(reply.headers[f"{prefix}-Reset"])
                # Services give either seconds to wait or a Unix time, some in milliseconds.
                reset /= 1000 if reset > 1e12 else 1
                return max(reset - time.time() if reset > 1e9 else reset, 0)
    except (InvalidHeader, KeyError, OverflowError, ValueError):
        pass
    return None
