"""Lets the page store each value once, and name it by a number."""

from collections.abc import Hashable
from typing import TypeVar

_Key = TypeVar("_Key", bound=Hashable)


class Index(dict[_Key, int]):
    """Numbers its keys from 0, in the order in which they are first looked up."""

    def __missing__(self, key: _Key) -> int:
        self[key] = len(self)
        return self[key]
