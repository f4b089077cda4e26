"""What a command can need that a server of an older release lacks."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum

from .errors import UnsupportedFeatureError


class Feature(Enum):
    """Each has its name in the protocol, and completes "this server is too old to"."""

    enum_renames = "rename an enum's values"
    expect_values = "check that a value is unchanged"
    field_attributes = "keep the attributes of fields"
    insert = "insert into a collection"
    not_before = "wait for a position"
    past = "read the past over the wire"
    queries = "take parameters, or to order, aggregate or explain a query"
    relations = "find what would be despawned with an entity"
    restore = "restore an entity"
    rewatch = "change a watch's parameters"
    sampled = "sample a component"
    unmark = "drop a mark"
    watch_order = "order a watch"


def check_features(needed: Iterable[Feature], offered: frozenset[str]) -> None:
    """An older server would refuse too, but could not say what to do about it."""
    for feature in needed:
        if feature.name not in offered:
            raise UnsupportedFeatureError(
                f"this server is too old to {feature.value}; upgrade ecsd first"
            )
