"""One seed convention: every random stream is named, so none depends on what ran before it."""

import hashlib


def derive_seed(seed: int, *names: object) -> int:
    """A 63-bit seed for the stream that `names` identify under the user's `seed`."""
    text = "\x1f".join(str(part) for part in (seed, *names))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
