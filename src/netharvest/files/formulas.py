"""Text that a spreadsheet would run as a formula, if it stood in a CSV file as it is.

It is written behind an apostrophe, which marks text there, and read back without.
"""

import pyarrow as pa
import pyarrow.compute as pc

# After + - or @, only a formula that computes, calls or links matters: `@ann` and `-5` stay.
_FORMULA = r"('*\s*(?:=.|[-+@].*[(|!]|[-+]\d.*[-+*/^]))"
_MAY_START_ONE = pa.array(list("'=+-@ \t\r\n"), pa.large_string())


def guarded(text: pa.Array) -> pa.Array:
    if not pc.any(pc.is_in(pc.utf8_slice_codeunits(text, 0, 1), _MAY_START_ONE)).as_py():
        return text
    return pc.replace_substring_regex(text, f"(?s)^{_FORMULA}", r"'\1")


def unguarded(text: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, f"(?s)^'{_FORMULA}", r"\1")
