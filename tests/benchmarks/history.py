"""Gives a recorded suite the dead recordings of many edits, without sending their requests."""

import json
import secrets

from toolselect.recordings import file_format, keys


def add_dead_recordings(folder, edits):
    """Each is a copy of the first recorded file, as if it had been made with another system prompt."""
    path = min(folder.glob("recordings/*/*.jsonl"))
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for number in range(edits):
        system = keys.system_blob(f"The prompt of edit {number}.")
        new_ids = {}
        written = [file_format.encode_blob(system)]
        for line in lines:
            if line["kind"] == "answer":
                changes = {"id": secrets.token_hex(10), "request": new_ids[line["request"]]}
                written.append(file_format.encode("answer", line | changes))
            elif line["kind"] == "request" and "system" in line["value"]:
                request = keys.blob_of("request", line["value"] | {"system": system.id})
                new_ids[line["id"]] = request.id
                written.append(file_format.encode_blob(request))
        path.with_name(f"20260101-{number:06}-000000000000.jsonl").write_bytes(b"".join(written))
