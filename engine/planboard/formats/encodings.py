"""The encodings that a person chooses among, for a file that is not Unicode."""

import re
from contextlib import suppress
from itertools import islice

from .encoding import WrongEncoding, as_unicode

ENCODINGS = {
    "windows-1252": "Western European",
    "gb18030": "Simplified Chinese, GBK",
    "cp950": "Traditional Chinese, Big5",
    "cp932": "Japanese, Shift JIS",
    "cp949": "Korean",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "windows-1258": "Vietnamese",
    "cp874": "Thai",
    "mac-roman": "Western European, Mac",
}
"""Those in which Excel saves a plain CSV file. The file does not say which, so a person chooses."""
_BEYOND_ASCII = re.compile(r"[^\r\n]{0,20}[^\x00-\x7f][^\r\n]{0,40}")


def previews(data: bytes) -> dict[str, str]:
    """For each encoding that fits the file, a few of the places where encodings differ."""
    found = {}
    for encoding in ENCODINGS:
        with suppress(WrongEncoding):
            found[encoding] = " … ".join(
                each[0] for each in islice(_BEYOND_ASCII.finditer(as_unicode(data, encoding)), 3)
            )
    return found
