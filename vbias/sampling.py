"""Samples that are nested: a smaller one is the start of a larger one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def balanced(items: Iterable[T], category: Callable[[T], Hashable]) -> list[T]:
    """All the items, taking one from each category in turn, so that every start is balanced."""
    groups = defaultdict(list)
    for item in items:
        groups[category(item)].append(item)
    return [item for turn in zip_longest(*groups.values()) for item in turn if item is not None]
