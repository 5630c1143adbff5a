"""Bytes to text, and a refusal for files that are not delimited text at all."""

import re

from charset_normalizer import from_bytes

from stats_engine import InputError

BINARY_FORMATS = {
    b"PK\x03\x04": "an Excel workbook (xlsx) or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (xls)",
    b"\x1f\x8b": "a gzip archive",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF document",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
}
TEXT_FORMATS = {
    r'\s*(\[\s*)*\{\s*["}]|\s*\[\s*[\["\]]': "JSON",
    r"(?i)\s*<(\?xml|!doctype|html|table)": "XML or HTML",
}
SAVE_AS_TEXT = (
    'Save the table as CSV in UTF-8, or name its encoding in `read.encoding`, such as "utf-16-le".'
)


def decode(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The file as UTF-8 with every line ended by LF or CRLF, and the encoding that it came in."""
    for signature, kind in BINARY_FORMATS.items():
        if content.startswith(signature):
            raise _other_format(kind)
    text, encoding = _detected(content) if encoding is None else _declared(content, encoding)
    text = text.removeprefix("\ufeff").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise InputError(f"Line {line} has a NUL character, which text does not. {SAVE_AS_TEXT}")
    if not text or text.isspace():
        raise InputError("The file is empty. It needs a row of column names, then the data.")
    for opening, kind in TEXT_FORMATS.items():
        if re.match(opening, text[:200]):
            raise _other_format(kind)
    if "\r" in text:
        text = re.sub("\r(?!\n)", "\n", text)
    return text.encode(errors="replace"), encoding


def _detected(content: bytes) -> tuple[str, str]:
    # The smallest sample makes the first encoding that decodes the whole file win. Judged on how
    # much it resembles prose, sound UTF-8 with a few "≥" or "−" can lose to Windows-1252.
    match = from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, steps=1, chunk_size=1
    ).best()
    if match is None:
        raise InputError(f"This is not text in UTF-8, UTF-16 or Windows-1252. {SAVE_AS_TEXT}")
    return str(match), match.encoding


def _declared(content: bytes, encoding: str) -> tuple[str, str]:
    try:
        return content.decode(encoding), encoding
    except UnicodeError:
        raise InputError(
            f'It is not written in "{encoding}". Correct `read.encoding`, or leave it out.'
        ) from None


def _other_format(kind: str) -> InputError:
    return InputError(f"This is {kind}, and only CSV and TSV are read. Save the table as CSV.")
