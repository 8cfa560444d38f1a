"""How extra HTTP headers are written, and which of them hold secrets."""

import re

VARIABLE = re.compile(r"\$\{(\w+)\}")
NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
# These say where a request goes and how its bytes are read.
RESERVED = frozenset(
    {"host", "connection", "upgrade", "expect", "te", "trailer", "transfer-encoding"}
    | {"content-length", "content-type", "content-encoding", "accept-encoding"}
)

_SECRET_NAME = re.compile(
    r"(^|[-_])(auth|authorization|authentication|(api|access)?key|[a-z]*(token|secret|password)|credentials?|cookie|jwt)"
    r"($|[-_])"
)
_SCHEME = re.compile(r"^(bearer|basic|token) +", re.IGNORECASE)


def is_secret(name: str, value: str) -> bool:
    """Whether a suite's header takes a variable, or is named like a credential."""
    return bool(VARIABLE.search(value) or has_secret_name(name))


def has_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name.lower()))


def is_sendable(value: str) -> bool:
    return value.isascii() and value.isprintable()


def without_scheme(value: str) -> str:
    """The secret itself, which a server may echo without the `Bearer` before it."""
    return _SCHEME.sub("", value)


def parse_lines(text: str) -> dict[str, str]:
    """Reads lines of `Name: value`. As in the vendors' SDKs, a line with no colon is passed over."""
    headers = {}
    for line in text.split("\n"):
        name, colon, value = line.partition(":")
        if colon:
            headers[name.strip().lower()] = value.strip()
    return headers


def bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}
