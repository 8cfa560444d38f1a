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
        new = [blob for blob in blobs if blob.id not in self._seen]
        self._seen.update(blob.id for blob in new)
        return any(len(encode_blob(blob)) > MAX_LINE_BYTES for blob in new)
