"""The solver object. C cannot see the shapes of arrays, so they are checked here."""

import math
from ctypes import byref, c_char_p, c_double
from typing import Any, Literal, NamedTuple, NoReturn, TypeAlias

import numpy as np

from mfsolve import library
from mfsolve.arrays import (
    COMPLEX,
    INDEX,
    NUMPY,
    Array,
    Dtype,
    columns,
    family_of,
    output,
    packed,
    vector,
)
from mfsolve.errors import BadInputError, InaccurateError, SingularError
from mfsolve.handle import Handle, Listener
from mfsolve.matrices import Entries, Matrix, Pattern, ValueOrder, elements_of, entries_of

Operation: TypeAlias = Literal["N", "T", "H"]
_OPERATIONS = {"N": 0, "T": library.TRANSPOSED, "H": library.ADJOINT}
_FRONT = np.dtype([("parent", INDEX), ("pivots", INDEX), ("border", INDEX)])


class _Analysis(NamedTuple):
    n: int
    dtype: Dtype
    kept: int
    entries: int
    order: ValueOrder | None


def _solve_flags(trans: Operation) -> int:
    if trans not in _OPERATIONS:
        raise BadInputError(f'trans must be "N", "T" or "H", not {trans!r}')
    return _OPERATIONS[trans]


def _symmetry_flags(symmetric: bool, hermitian: bool) -> int:
    return library.SYMMETRIC * bool(symmetric) | library.HERMITIAN * bool(hermitian)


def _count(vectors: Array) -> int:
    return int(vectors.shape[1]) if vectors.ndim == 2 else 1


class Solver:
    """Analyse once for a pattern, factor for each set of values, solve for each right-hand side.

    Any array may be NumPy's, CuPy's or PyTorch's. Calls release the GIL, and threads take turns on
    one solver. `trans` chooses A ("N"), its transpose ("T") or its conjugate transpose ("H").
    """

    def __init__(self, **options: str | float) -> None:
        self._handle = Handle()
        self._turn, self._call = self._handle.turn, self._handle.call
        self._known: _Analysis | None = None
        self._pattern: Pattern | None = None
        self._kept = self._members = 0
        self._home = NUMPY  # of the last values
        self.set(**options)

    def close(self) -> None:
        """Frees the factor and all other memory now, rather than at garbage collection."""
        with self._turn:
            self._handle.close()
            self._pattern = None

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Solver cannot be copied or pickled, but another can share its analysis")

    def set(self, **options: str | float) -> None:
        """Sets options; mfsolve.options() lists them."""
        with self._turn:
            for name, value in options.items():
                text = {"False": "off", "True": "on"}.get(str(value), str(value))
                self._call("mfs_set", name.encode(), text.encode())

    def set_progress(self, listener: Listener | None) -> None:
        """Long calls report to listener(stage, fraction). It cancels by returning True."""
        with self._turn:
            self._handle.listen(listener)

    def set_ordering(self, order: Array | None) -> None:
        """In later analyses, order[k] is the unknown eliminated k-th. None withdraws it."""
        n = 0 if order is None else len(order)
        order = None if order is None else vector("order", order, INDEX, n)
        with self._turn:
            self._call("mfs_set_ordering", n, order, 0)
            self._pattern = None

    def set_schur(self, unknowns: Array) -> None:
        """Later analyses keep these unknowns, for `schur`, `condense` and `expand`."""
        kept = vector("unknowns", unknowns, INDEX, len(unknowns))
        with self._turn:
            self._call("mfs_set_schur", len(kept), kept, 0)
            self._kept, self._pattern = len(kept), None

    def analyse(self, a: Matrix, *, symmetric: bool = False, hermitian: bool = False) -> None:
        """Analyses a matrix. One that is called symmetric or Hermitian may hold one triangle."""
        form, n, major, minor, values, _ = entries = entries_of(a)
        flags = _symmetry_flags(symmetric, hermitian) | library.BY_COLUMNS * (form == "csc")
        order = ValueOrder(entries)
        if form == "coo":
            self._analyse("mfs_analyse_coo", n, (len(minor), major, minor), values, flags, order)
        else:
            function = "mfs_analyse64" if major.itemsize == 8 else "mfs_analyse"
            self._analyse(function, n, (major, minor), values, flags, order)

    def analyse_elements(
        self,
        n: int,
        unknowns: Array,
        values: Array,
        *,
        starts: Array | None = None,
        symmetric: bool = False,
        hermitian: bool = False,
        triangles: bool = False,
    ) -> None:
        """Analyses a sum of element matrices: unknowns is (elements, k), values (elements, k, k).

        A negative unknown is fixed. For mixed sizes both are flat, and element e has
        unknowns[starts[e]:starts[e + 1]]. With `triangles`, values has only the upper ones.
        """
        starts, unknowns, values = elements_of(n, unknowns, values, starts, triangles)
        flags = _symmetry_flags(symmetric, hermitian) | library.PACKED * bool(triangles)
        pattern = (len(starts) - 1, starts, unknowns)
        self._analyse("mfs_analyse_elements", n, pattern, values, flags, None)

    def _analyse(
        self,
        function: str,
        n: int,
        pattern: Any,
        values: Array,
        flags: int,
        order: ValueOrder | None,
    ) -> None:
        dtype = family_of(values).dtype(values)
        flags |= library.COMPLEX * (dtype == COMPLEX)
        with self._turn:
            self._forget()
            self._call(function, int(n), *pattern, values, flags)
            self._known = _Analysis(int(n), dtype, self._kept, len(values), order)

    def share_analysis(self, source: "Solver") -> None:
        """Takes the analysis of another solver without copying it. The two stay independent."""
        first, second = sorted((self, source), key=id)
        with first._turn, second._turn:
            source._handle.require_idle()
            known = source._analysis()
            self._forget()
            self._call("mfs_share_analysis", source._handle.pointer)
            self._known = known

    def _forget(self) -> None:
        self._handle.require_idle()
        self._known = self._pattern = None

    def _analysis(self) -> _Analysis:
        if self._known is None:
            raise BadInputError("there is no analysis: analyse must succeed first")
        return self._known

    def ordering(self) -> Array:
        """The elimination order of the analysis."""
        with self._turn:
            order = np.empty(self._analysis().n, INDEX)
            self._call("mfs_get_ordering", order, 0)
        return order

    def tree(self) -> Array:
        """The fronts, each before its parent: records of parent (or -1), pivots and border."""
        with self._turn:
            fronts = np.empty(self.stat("fronts") or 0, _FRONT)
            self._call("mfs_get_tree", fronts)
        return fronts

    def factor(self, values: Array) -> None:
        """Factors the analysed matrix with these values: its `data`, or new ones in that order."""
        with self._turn:
            values, entries = self._values(values), self._analysis().entries
            if math.prod(values.shape) != entries:
                raise BadInputError(f"values has the shape {tuple(values.shape)}, not ({entries},)")
            self._home = family_of(values)
            self._call("mfs_factor", values)

    def _values(self, values: Array | Entries) -> Array:
        """Entries come from this package, which has seen that they are on the analysed pattern."""
        if isinstance(values, Entries):
            return values.data
        if hasattr(values, "format"):
            raise BadInputError("factor takes a matrix's data; update takes the matrix")
        known = self._analysis()
        if known.order:
            known.order.require()
        return packed("values", values, known.dtype)

    def update(self, a: Matrix, *, symmetric: bool = False, hermitian: bool = False) -> None:
        """Factors a matrix, and analyses it first unless the last update had the same pattern."""
        entries, flags = entries_of(a), _symmetry_flags(symmetric, hermitian)
        with self._turn:
            if not (self._pattern and self._pattern.matches(entries, flags)):
                self.analyse(entries, symmetric=symmetric, hermitian=hermitian)
                self._pattern = Pattern(entries, flags)
            self.factor(entries)

    def solve(self, b: Array, out: Array | None = None, *, trans: Operation = "N") -> Array:
        """Solves for a vector or for several columns. The result lies where b does, or in out."""
        with self._turn:
            n, dtype, *_ = self._analysis()
            b = columns("b", b, dtype, n)
            x = output(out, b, b.shape, dtype, "F")
            self._call("mfs_solve_many", _count(b), b, n, x, n, _solve_flags(trans))
        return x

    def factor_batch(self, values: Array) -> None:
        """Factors many matrices of the analysed pattern: values[m] are those of member m."""
        with self._turn:
            values, entries = self._values(values), self._analysis().entries
            if values.ndim < 2 or math.prod(values.shape[1:]) != entries:
                shape = tuple(values.shape)
                raise BadInputError(f"values has the shape {shape}, not (members, {entries})")
            self._members = 0
            self._call("mfs_factor_batch", len(values), values)
            self._members = len(values)

    def solve_batch(self, b: Array, *, trans: Operation = "N", skip: bool = False) -> Array:
        """Solves for b of shape (members, n) or (count, members, n).

        A singular or inaccurate member raises; with `skip`, its solutions are NaN instead.
        """
        with self._turn:
            (n, dtype, *_), members = self._analysis(), self._members
            if not members:
                raise BadInputError("there is no batch: factor_batch must succeed first")
            b = packed("b", b, dtype)
            if b.ndim > 3 or b.shape[-2:] != (members, n):
                raise BadInputError(f"b has the shape {tuple(b.shape)}, not ({members}, {n})")
            x, verdicts = output(None, b, b.shape, dtype, "C"), np.zeros(members, np.intc)
            count = len(b) if b.ndim == 3 else 1
            try:
                self._call("mfs_solve_batch", count, b, x, verdicts, _solve_flags(trans))
            except (SingularError, InaccurateError):
                if not (skip and verdicts.any()):
                    raise
                x[..., np.flatnonzero(verdicts).tolist(), :] = math.nan
        return x

    def schur(self) -> Array:
        """The Schur complement on the kept unknowns. It lies where the factored values did."""
        with self._turn:
            _, dtype, kept, *_ = self._analysis()
            complement = self._home.empty((kept, kept), dtype, "F")
            self._call("mfs_get_schur", complement, kept)
        return complement

    def condense(self, b: Array, *, trans: Operation = "N") -> Array:
        """The right-hand side g of the condensed system S y = g."""
        with self._turn:
            n, dtype, kept, *_ = self._analysis()
            b = columns("b", b, dtype, n)
            g = output(None, b, (kept, *b.shape[1:]), dtype, "F")
            self._call("mfs_condense", _count(b), b, n, g, kept, _solve_flags(trans))
        return g

    def expand(self, b: Array, y: Array, *, trans: Operation = "N") -> Array:
        """The whole solution for b, from its part y on the kept unknowns."""
        with self._turn:
            n, dtype, kept, *_ = self._analysis()
            b, y = columns("b", b, dtype, n), columns("y", y, dtype, kept)
            if _count(y) != _count(b):
                raise BadInputError(f"y has {_count(y)} columns, but b has {_count(b)}")
            x = output(None, b, b.shape, dtype, "F")
            self._call("mfs_expand", _count(b), b, n, y, kept, x, n, _solve_flags(trans))
        return x

    def null_space(self, *, trans: Operation = "N") -> Array:
        """Orthonormal columns z with A z = 0, under the option singular="allow"."""
        with self._turn:
            (n, dtype, *_), rank = self._analysis(), self.stat("rank")
            basis = self._home.empty((n, 0 if rank is None else n - rank), dtype, "F")
            self._call("mfs_null_space", basis, n, _solve_flags(trans))
        return basis

    def slogdet(self) -> tuple[Any, float]:
        """The determinant as its sign and the logarithm of its modulus, as NumPy gives it."""
        with self._turn:
            sign, logarithm = np.zeros((), self._analysis().dtype), c_double()
            self._call("mfs_determinant", sign, byref(logarithm))
        return sign.item(), logarithm.value

    def condition(self) -> float:
        """An estimate of the condition number in the 1-norm."""
        estimate = c_double()
        with self._turn:
            self._call("mfs_condition", byref(estimate), None)
        return estimate.value

    def forward_error(self) -> float:
        """A bound on the relative error of the last solve, in the maximum norm."""
        bound = c_double()
        with self._turn:
            self._call("mfs_condition", None, byref(bound))
        return bound.value

    def stat(self, name: str) -> Any:
        """A statistic, or None while it has no value; mfsolve.statistics() lists them."""
        field = library.statistics().get(name)
        with self._turn:
            if field and field.type is str:
                text = c_char_p()
                self._call("mfs_stat_text", name.encode(), byref(text))
                return text.value.decode() if text.value else None
            number = c_double()
            self._call("mfs_stat", name.encode(), byref(number))
        return field.type(number.value) if field and not math.isnan(number.value) else None
