"""Pairs wanted things with things on hand, where one thing may fit several wants."""

from collections import deque
from collections.abc import Sequence


def can_assign_all(fits: Sequence[Sequence[int]]) -> bool:
    """Whether each want can have an item of its own. `fits` lists, for each want, the items that would do.

    This is bipartite matching by augmenting paths. Taking the first fit could use up the only item of a later want.
    """
    owners: dict[int, int] = {}
    return all(_assign(want, fits, owners) for want in range(len(fits)))


def _assign(want: int, fits: Sequence[Sequence[int]], owners: dict[int, int]) -> bool:
    """Finds an item for `want`, and moves earlier wants to other items where that frees one."""
    # Each entry holds a want that needs an item, and the moves that wait for it to get one.
    queue: deque[tuple[int, dict[int, int]]] = deque([(want, {})])
    seen = set()
    while queue:
        seeker, moves = queue.popleft()
        for item in fits[seeker]:
            if item not in owners:
                owners.update(moves | {item: seeker})
                return True
            if item not in seen:
                seen.add(item)
                queue.append((owners[item], moves | {item: seeker}))
    return False
