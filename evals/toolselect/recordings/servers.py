"""Tells apart the servers that an environment variable has named, without recording any address."""

import os

from toolselect.core.model import Model
from toolselect.recordings.keys import digest


def server_id(model: Model) -> str | None:
    """A short hash of where the environment sends this model's requests. None where the suite gives the address."""
    if model.base_url:
        return None
    address = os.environ.get(model.host.url_env or "", "").strip().rstrip("/")
    return digest(address)[:6]
