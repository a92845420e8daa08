"""The past papers around each question, at several distances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.literature.nearness import FieldPapers, nearest

CORE, WIDE, FAR = 10, 160, 640
# The rim reaches down to this share of the radius.
RIM = 0.9


@dataclass(frozen=True)
class Neighbourhoods:
    """Each matrix has a row a question, with a one for each of its papers. Only `own` holds source papers."""

    own: sparse.csr_array
    core: sparse.csr_array
    near: sparse.csr_array
    wide: sparse.csr_array
    far: sparse.csr_array
    wide_radius: np.ndarray
    within_rim: np.ndarray


def membership(positions: Sequence[np.ndarray], columns: int) -> sparse.csr_array:
    # With wider indices than the papers' matrix, a product would first copy all of that.
    starts, cells = np.cumsum([0, *map(len, positions)], dtype=np.int32), np.concatenate(positions).astype(np.int32)
    return sparse.csr_array((np.ones(starts[-1]), cells, starts), (len(positions), columns))


def neighbourhoods(radii: pl.DataFrame, sources: pl.DataFrame, past: FieldPapers) -> Neighbourhoods:
    """Of one or more questions, each with a radius."""
    own = past.positions(radii, sources)
    core, near, wide, far, wide_radius, within_rim = [], [], [], [], [], []
    each = past.similarities(radii["terms"], past.weights)
    for similarities, radius, left_out in zip(each, radii["radius"], own, strict=True):
        similarities[left_out] = 0
        around = nearest(similarities, FAR)
        found = similarities[around]
        widely = nearest(found, WIDE)
        core.append(around[nearest(found, CORE)])
        near.append(around[found >= radius])
        wide.append(around[widely])
        far.append(around)
        wide_radius.append(found[widely].min())
        within_rim.append(np.count_nonzero(found >= RIM * radius))
    return Neighbourhoods(
        own=membership(own, len(past)),
        core=membership(core, len(past)),
        near=membership(near, len(past)),
        wide=membership(wide, len(past)),
        far=membership(far, len(past)),
        wide_radius=np.array(wide_radius),
        within_rim=np.array(within_rim),
    )
