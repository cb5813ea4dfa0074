"""The sparse matrices of SciPy, CuPy and PyTorch, as the arrays that the C API takes."""

import math
import weakref
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mfsolve.arrays import INDEX, WIDE_INDEX, Array, family_of, module_of, packed, scalar_of, vector
from mfsolve.errors import BadInputError

Matrix: TypeAlias = Any


class Entries(NamedTuple):
    """`major` holds the starts of rows (csr) or of columns (csc), or each entry's row (coo)."""

    format: str
    n: int
    major: Array
    minor: Array
    data: Array
    owner: Matrix | None  # the matrix that stores its entries in this order; None if converted


_Arrays: TypeAlias = tuple[str, Array, Array, Array, bool]  # as above, and whether converted


def _arrays_of_tensor(a: Matrix) -> _Arrays:
    if a.dense_dim() == 0 and str(a.layout) == "torch.sparse_csr":
        return "csr", a.crow_indices(), a.col_indices(), a.values(), False
    if a.dense_dim() == 0 and str(a.layout) == "torch.sparse_csc":
        return "csc", a.ccol_indices(), a.row_indices(), a.values(), False
    is_converted = not (a.is_sparse and a.is_coalesced())
    a = a.to_sparse_coo().coalesce()
    return "coo", a.indices()[0], a.indices()[1], a.values(), is_converted


def _arrays_of(a: Matrix) -> _Arrays:
    if hasattr(a, "crow_indices"):
        return _arrays_of_tensor(a)
    if not hasattr(a, "format"):
        row, column = a.nonzero()
        return "coo", row, column, a[row, column], True
    if a.format == "coo":
        return "coo", a.row, a.col, a.data, False
    compressed = a if a.format in ("csr", "csc") else a.tocsr()
    arrays = compressed.indptr, compressed.indices, compressed.data
    return compressed.format, *arrays, compressed is not a


def entries_of(a: Matrix) -> Entries:
    """Compressed and coordinate matrices keep their order; others are converted."""
    if isinstance(a, Entries):
        return a
    if not hasattr(a, "format") and not hasattr(a, "crow_indices"):
        a = family_of(a).adopt(a)
    shape = tuple(a.shape)
    if len(shape) != 2 or shape[0] != shape[1] or shape[0] >= 2**31:
        raise BadInputError(f"the matrix must be square and of order below 2^31, not {shape}")
    form, major, minor, values, is_converted = _arrays_of(a)
    if form == "coo":
        major = packed("row", major, INDEX)
        count = len(major)
    else:
        major = vector("indptr", major, WIDE_INDEX if major.itemsize == 8 else INDEX, shape[0] + 1)
        count = int(major[-1])
    minor = vector("indices", minor, INDEX, count)
    values = vector("data", values, scalar_of(values), count)
    return Entries(form, shape[0], major, minor, values, None if is_converted else a)


def elements_of(
    n: int, unknowns: Array, values: Array, starts: Array | None, triangles: bool
) -> tuple[Array, Array, Array]:
    """The flat starts, unknowns and values of a list of elements."""
    unknowns = packed("unknowns", unknowns, INDEX)
    if not 0 <= n < 2**31 or math.prod(unknowns.shape) >= 2**31:
        raise BadInputError("n and the length of unknowns must lie between 0 and 2^31")
    if unknowns.ndim != (2 if starts is None else 1):
        raise BadInputError("unknowns must have a row for each element, or be flat with starts")
    if starts is None:
        elements, size = unknowns.shape
        starts = np.arange(elements + 1, dtype=INDEX) * size
        count = elements * _entries_of_element(size, triangles)
    else:
        starts = vector("starts", starts, INDEX, max(len(starts), 1))
        unknowns = vector("unknowns", unknowns, INDEX, int(starts[-1]))
        sizes = packed("starts", starts[1:] - starts[:-1], WIDE_INDEX)
        count = int(_entries_of_element(sizes, triangles).sum())
    values = packed("values", values, scalar_of(values))
    if math.prod(values.shape) != count:
        shape = tuple(values.shape)
        raise BadInputError(f"values has the shape {shape}, but the elements have {count} entries")
    return starts, unknowns.reshape(-1), values.reshape(-1)


def _entries_of_element(size: Any, triangles: bool) -> Any:
    return size * (size + 1) // 2 if triangles else size * size


def _indices_of(a: Matrix) -> tuple[Array, ...]:
    return (a.row, a.col) if a.format == "coo" else (a.indices,)


def _descents(a: Entries) -> list[int]:
    """For each order that a sort could give the entries, a place whose successor precedes it."""
    if len(a.minor) < 2:
        return []
    falls = a.minor[1:] < a.minor[:-1]
    if a.format == "coo":
        drops = a.major[1:] < a.major[:-1]
        by_rows = drops | (falls & (a.major[1:] == a.major[:-1]))
        orders = [by_rows, falls | (drops & (a.minor[1:] == a.minor[:-1]))]
    else:
        falls[a.major[(a.major > 0) & (a.major < len(a.minor))] - 1] = False
        orders = [falls]
    return [int(order.argmax()) for order in orders if order.any()]


class ValueOrder:
    """Refuses bare values if the analysed matrix does not store its own in the analysed order.

    SciPy and CuPy sort a matrix in place on many occasions, `abs(a)` for one. A sort that moves
    anything changes each pair that was out of order, so one such pair is watched. On the host a
    sample of the indices also shows most other changes.
    """

    _SAMPLE = np.sort(np.arange(256) * math.sqrt(2) % 1)  # in step with no length of rows

    def __init__(self, a: Entries) -> None:
        self._is_converted, self._watched = a.owner is None, None
        if not hasattr(a.owner, "sum_duplicates") or len(a.minor) == 0:
            return
        pairs = [place + step for place in _descents(a) for step in (0, 1)]
        sample = self._SAMPLE * len(a.minor) if isinstance(a.minor, np.ndarray) else np.empty(0)
        self._places = module_of(a.minor).asarray(np.r_[pairs, sample].astype(np.intp))
        if len(self._places) == 0:
            return
        self._watched, self._count = weakref.ref(a.owner), len(a.minor)
        self._seen = self._look_at(a.owner)
        # A temporary such as a.T shares its arrays with a matrix that may yet be sorted.
        self._kept_alive = a.owner if pairs and a.format != "coo" else None

    def _look_at(self, a: Matrix) -> list[bytes]:
        return [x.take(self._places).tobytes() for x in _indices_of(a) if len(x) == self._count]

    def require(self) -> None:
        if self._is_converted:
            raise BadInputError(
                "the analysed matrix was converted, which reorders its values: "
                "use update, or analyse it as CSR"
            )
        a = self._watched and self._watched()
        if a is not None and self._look_at(a) != self._seen:
            raise BadInputError(
                "the analysed matrix's entries have moved, as when SciPy sorts them in place: "
                "use update, or analyse it again"
            )


class Pattern:
    """A copy of where a matrix has entries, to recognize the same places again."""

    def __init__(self, a: Entries, flags: int) -> None:
        self._key = self._key_of(a, flags)
        self._arrays = [x + 0 for x in (a.major, a.minor)]

    @staticmethod
    def _key_of(a: Entries, flags: int) -> tuple[object, ...]:
        return a.format, a.n, len(a.minor), family_of(a.minor), scalar_of(a.data), flags

    def matches(self, a: Entries, flags: int) -> bool:
        return self._key == self._key_of(a, flags) and all(
            (x == y).all() for x, y in zip(self._arrays, (a.major, a.minor), strict=True)
        )
