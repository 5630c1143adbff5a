"""What a file is, from its first bytes and then its name."""

import codecs
import re
from collections.abc import Collection

HEAD_BYTES = 1024

TABLE_KINDS = ("delimited", "excel", "parquet", "spss", "stata", "sas", "json")
OTHER_KINDS = {
    "pdf": "a PDF document",
    "document": "a document",
    "image": "an image",
    "markup": "XML or HTML",
    "archive": "an archive other than zip or gzip",
    "catalogue": "a SAS catalogue",
}

SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "excel": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x08\x15-\x1f]",
    "spss": rb"\$FL[23]|.{40}ASCII SPSS PORT FILE",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas": rb"HEADER RECORD\*{7}LIB|\0{12}\xc2\xea\x81\x60",
    "catalogue": rb"\0{12}\xc2\xea\x81\x63",
    "pdf": rb"%PDF-",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "archive": rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]",
}
OPENINGS = {
    "json": r'\s*(\[\s*)*\{\s*["}]|\s*\[\s*[\["\]]',
    "markup": r"(?i)\s*<(\?xml|!doctype|html|table)",
}
NAMES = {
    "json": r".*\.(json|ndjson|jsonl)(\.gz)?",
    "document": r".*\.(md|rst|rtf|docx?)|(readme|licen[cs]e|sha\d+sums)(\.txt)?",
}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def kind_of(head: bytes, name: str) -> str:
    for kind, signature in SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    text = head.decode(marked_encoding(head), errors="ignore")
    by_content = (kind for kind, opening in OPENINGS.items() if re.match(opening, text))
    by_name = (kind for kind, pattern in NAMES.items() if re.fullmatch(pattern, name.lower()))
    return next(by_content, None) or next(by_name, "delimited")


def kind_of_zip(members: Collection[str]) -> str:
    """Office files are zip archives too."""
    if WORKBOOK_PARTS.intersection(members):
        return "excel"
    return "document" if "[Content_Types].xml" in members else "zip"


def marked_encoding(head: bytes) -> str:
    """The codec that removes the file's byte-order mark, if it has one."""
    return "utf_16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf_8_sig"
