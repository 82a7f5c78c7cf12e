"""Record types, which give compiled code named fields in one array."""

from typing import Any

import numpy as np


def record_type(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)
