"""Finds the requests that are too large to record. Their answers would be paid for, and then lost."""

from collections.abc import Hashable

from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.file_format import MAX_LINE_BYTES, encode_blob
from toolselect.recordings.keys import Blob

TOO_LARGE = (
    f"A prompt, tool or conversation of this request passes the limit of {MAX_LINE_BYTES >> 20} MB for a line of a "
    "recording. Shorten it."
)


class SizeCheck:
    """Measures each part once, however many requests share it."""

    def __init__(self) -> None:
        self._seen: set[Hashable] = set()

    def adds_too_large_a_part(self, request: Request, key: Blob) -> bool:
        blobs = [key]
        prefix = (request.system, request.toolset, request.context)
        if prefix not in self._seen:
            self._seen.add(prefix)
            blobs += keys.shared_blobs(request)
        return any(map(_is_too_large, blobs))


def _is_too_large(blob: Blob) -> bool:
    # Its text is never shorter than its value in a line, so most need not be encoded.
    return 2 * len(blob.text) > MAX_LINE_BYTES and len(encode_blob(blob)) > MAX_LINE_BYTES
