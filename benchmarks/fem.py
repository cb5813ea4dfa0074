"""The benchmark suite: twelve finite-element problems.

    fem.py                 list the problems
    fem.py NAME OUT.mtx    write one as Matrix Market

Grids have unit spacing and are numbered with the last axis fastest; the unknowns of a node are
adjacent. Fixed nodes are left out. Entries that cancel stay stored, as they do after assembly.
"""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce, wraps
from typing import Any, TypeAlias

import numpy as np
import scipy.io
import scipy.sparse as sp
from numpy.polynomial import Polynomial
from scipy.spatial import Delaunay

Matrix: TypeAlias = sp.csr_matrix


def lagrange(degree: int) -> list[Polynomial]:
    nodes = np.linspace(0, 1, degree + 1)
    shapes = [Polynomial.fromroots(np.delete(nodes, i)) for i in range(degree + 1)]
    return [p / p(x) for p, x in zip(shapes, nodes, strict=True)]


def line(cells: int, test: tuple[int, int], trial: tuple[int, int]) -> Matrix:
    """1D matrix of the integrals test * trial, each given as (degree, derivative)."""
    local = np.array(
        [
            [(u.deriv(test[1]) * v.deriv(trial[1])).integ()(1.0) for v in lagrange(trial[0])]
            for u in lagrange(test[0])
        ]
    )
    cell, i, j = np.meshgrid(np.arange(cells), *map(np.arange, local.shape), indexing="ij")
    rows, cols = cell * test[0] + i, cell * trial[0] + j
    return sp.coo_matrix((local[i, j].ravel(), (rows.ravel(), cols.ravel()))).tocsr()


def kron(factors: Sequence[Matrix]) -> Matrix:
    return reduce(lambda a, b: sp.kron(a, b, format="coo"), factors).tocsr()


def q1(
    nodes: Sequence[int], test: int | None = None, trial: int | None = None, fixed: int = 1
) -> Matrix:
    """Q1 integrals, differentiated along the axes `test` and `trial`; 1 or 0 faces are fixed."""
    lines = [
        line(n - 1 + fixed * (axis == 0), (1, int(axis == test)), (1, int(axis == trial)))
        for axis, n in enumerate(nodes)
    ]
    lines[0] = lines[0][fixed:, fixed:]
    return kron(lines)


def combine(terms: Sequence[tuple[complex, Matrix]]) -> Matrix:
    """Weighted sum of matrices that share one pattern, keeping that pattern."""
    first = terms[0][1]
    values = sum(weight * matrix.data for weight, matrix in terms)
    return sp.csr_matrix((values, first.indices, first.indptr), first.shape)


def layered(assemble: Callable[..., Matrix]) -> Callable[..., Matrix]:
    """All inner layers of a grid along its first axis are alike: assemble one, and repeat it."""

    @wraps(assemble)
    def repeat(layers: int, *nodes: int, **constants: float) -> Matrix:
        thin = assemble(min(layers, 3), *nodes, **constants)
        if layers <= 3:
            return thin
        rows = thin.shape[0] // 3
        kinds = [thin[k * rows : (k + 1) * rows] for k in range(3)]
        stack = [kinds[0], *[kinds[1]] * (layers - 2), kinds[2]]
        a = sp.vstack(stack, format="csr")
        a.resize(layers * rows, layers * rows)
        for k in range(2, layers):
            a.indices[a.indptr[k * rows] : a.indptr[(k + 1) * rows]] += (
                min(k - 1, layers - 3) * rows
            )
        return a

    return repeat


@layered
def poisson(*nodes: int) -> Matrix:
    return combine([(1, q1(nodes, a, a)) for a in range(len(nodes))])


def isotropic(gradients: Sequence[Sequence[Matrix]], nu: float) -> Matrix:
    """Elasticity with E = 1 from gradients[a][b], the integrals of d_a(test) * d_b(trial)."""
    lam, mu, dim = nu / ((1 + nu) * (1 - 2 * nu)), 1 / (2 * (1 + nu)), len(gradients)
    first, laplace = gradients[0][0], sum(gradients[a][a].data for a in range(dim))
    blocks = np.empty((first.nnz, dim, dim))
    for a, b in np.ndindex(dim, dim):
        blocks[:, a, b] = (
            lam * gradients[a][b].data + mu * gradients[b][a].data + (a == b) * mu * laplace
        )
    return sp.bsr_matrix((blocks, first.indices, first.indptr)).tocsr()


@layered
def elasticity(*nodes: int, nu: float = 0.3, fixed: int = 1) -> Matrix:
    axes = range(len(nodes))
    return isotropic([[q1(nodes, a, b, fixed) for b in axes] for a in axes], nu)


def tetrahedra(points: int, seed: int = 1) -> Matrix:
    """P1 elasticity on a random Delaunay mesh of an L-shaped block, numbered at random."""
    xyz = np.random.default_rng(seed).random((points * 4 // 3, 3)) * (2, 2, 1)
    xyz = xyz[(xyz[:, 0] <= 1) | (xyz[:, 1] <= 1)]
    cells = Delaunay(xyz).simplices

    def shapes(cells: Any) -> tuple[Any, Any, Any]:
        """Of the cells that span no gap: corners, gradients of the shape functions, volume."""
        edges = xyz[cells[:, 1:]] - xyz[cells[:, :1]]
        short = np.linalg.norm(edges, axis=2).max(axis=1) < 4 * (3 / points) ** (1 / 3)
        grad = np.linalg.inv(edges[short]).transpose(0, 2, 1)
        grad = np.concatenate([-grad.sum(axis=1, keepdims=True), grad], axis=1)
        return cells[short], grad, np.abs(np.linalg.det(edges[short]))[:, None, None] / 6

    with ThreadPoolExecutor() as threads:
        pieces = threads.map(shapes, np.array_split(cells, 64))
    cells, grad, volume = map(np.concatenate, zip(*pieces, strict=True))
    where = (np.repeat(cells, 4, axis=1).ravel(), np.tile(cells, 4).ravel())
    free = np.flatnonzero((xyz[:, 0] > 0.05) & (np.bincount(cells.ravel(), minlength=len(xyz)) > 3))

    def integrals(axes: Any) -> Matrix:
        values = (volume * grad[:, :, None, axes[0]] * grad[:, None, :, axes[1]]).ravel()
        return sp.coo_matrix((values, where), (len(xyz),) * 2).tocsr()[free][:, free]

    with ThreadPoolExecutor() as threads:
        parts = list(threads.map(integrals, np.ndindex(3, 3)))
    return isotropic([parts[:3], parts[3:6], parts[6:]], 0.3)


def stokes(cells: int) -> Matrix:
    """Taylor-Hood Q2-Q1 channel, no-slip except at the outlet; the pressure block is absent."""
    free = [slice(1, None), slice(1, -1), slice(1, -1)]
    laplace = combine(
        [
            (
                1,
                kron(
                    [
                        line(cells, (2, int(d == a)), (2, int(d == a)))[s, s]
                        for d, s in enumerate(free)
                    ]
                ),
            )
            for a in range(3)
        ]
    )
    div: Matrix = sum(
        sp.kron(
            kron([line(cells, (1, 0), (2, int(d == a)))[:, s] for d, s in enumerate(free)]),
            np.eye(3)[a : a + 1],
            format="csr",
        )
        for a in range(3)
    )
    return sp.bmat([[sp.kron(laplace, sp.identity(3), format="csr"), -div.T], [-div, None]]).tocsr()


@layered
def convection(*nodes: int) -> Matrix:
    """Galerkin convection-diffusion with velocity (2, 1, 0.5) and unit diffusivity."""
    return combine(
        [(1, poisson(*nodes))] + [(v, q1(nodes, None, a)) for a, v in enumerate((2, 1, 0.5))]
    )


@layered
def helmholtz(*nodes: int, damping: float = 0.0) -> Matrix:
    """Ten nodes a wavelength: indefinite, and complex symmetric when damped."""
    shift = (2 * np.pi / 10) ** 2 * (1 + 1j * damping if damping else 1)
    return combine([(1, poisson(*nodes)), (-shift, q1(nodes))])


def tied_contact(m: int, blocks: int = 4) -> Matrix:
    """Steel blocks in a row, the first one supported; Lagrange multipliers tie facing nodes."""
    held, loose = (elasticity(m, 2 * m, 2 * m, fixed=faces) for faces in (1, 0))
    k = 2e11 * sp.block_diag([held] + [loose] * (blocks - 1), format="csr")
    n, size, face = k.shape[0], held.shape[0], 12 * m * m
    ties = sp.vstack(
        [sp.eye(face, n, at - face) - sp.eye(face, n, at) for at in range(size, n, size)]
    )
    return sp.bmat([[k, ties.T], [ties, None]], format="csr")


SUITE: dict[str, tuple[str, Callable[[], Matrix]]] = {
    "solid-s": ("spd", lambda: elasticity(20, 20, 20)),
    "solid-m": ("spd", lambda: elasticity(40, 40, 40)),
    "solid-l": ("spd", lambda: elasticity(64, 64, 64)),
    "solid-xl": ("spd", lambda: elasticity(88, 88, 88)),
    "plate": ("spd", lambda: elasticity(300, 300, 3)),
    "tets": ("spd", lambda: tetrahedra(200_000)),
    "heat-2d": ("spd", lambda: poisson(1500, 1500)),
    "heat-3d": ("spd", lambda: poisson(100, 100, 100)),
    "stokes": ("symmetric", lambda: stokes(24)),
    "modal": ("symmetric", lambda: helmholtz(72, 72, 72)),
    "acoustic": ("symmetric", lambda: helmholtz(64, 64, 64, damping=0.02)),
    "transport": ("general", lambda: convection(80, 80, 80)),
}

# Outside the suite: the example in data/, and a problem that delays many pivots.
EXAMPLES: dict[str, tuple[str, Callable[[], Matrix]]] = {
    "cantilever": ("spd", lambda: elasticity(40, 6, 6)),
    "tied": ("symmetric", lambda: tied_contact(22)),
}

# One of each kind, at a size that CPU solvers finish in seconds.
MEDIUM: dict[str, tuple[str, Callable[[], Matrix]]] = {
    "heat-2d-m": ("spd", lambda: poisson(600, 600)),
    "solid-30": ("spd", lambda: elasticity(30, 30, 30)),
    "modal-m": ("symmetric", lambda: helmholtz(42, 42, 42)),
    "acoustic-m": ("symmetric", lambda: helmholtz(36, 36, 36, damping=0.02)),
    "transport-m": ("general", lambda: convection(42, 42, 42)),
}

# Other sizes and shapes, which no constant is tuned on.
OTHERS: dict[str, tuple[str, Callable[[], Matrix]]] = {
    "square-1k": ("spd", lambda: poisson(32, 32)),
    "block-1k": ("spd", lambda: elasticity(7, 7, 7)),
    "cube-2k": ("spd", lambda: poisson(13, 13, 13)),
    "square-4k": ("spd", lambda: poisson(64, 64)),
    "block-5k": ("spd", lambda: elasticity(12, 12, 12)),
    "channel-7k": ("symmetric", lambda: stokes(7)),
    "square-16k": ("spd", lambda: poisson(128, 128)),
    "flow-27k": ("general", lambda: convection(30, 30, 30)),
    "tets-30k": ("spd", lambda: tetrahedra(10_000, seed=2)),
    "sheet-80k": ("spd", lambda: elasticity(400, 100)),
    "beam-115k": ("spd", lambda: elasticity(600, 8, 8)),
    "duct-160k": ("symmetric", lambda: helmholtz(800, 200, damping=0.02)),
    "rod-200k": ("spd", lambda: poisson(200_000)),
    "strip-240k": ("spd", lambda: poisson(20_000, 12)),
    "waves-250k": ("symmetric", lambda: helmholtz(500, 500)),
    "river-400k": ("general", lambda: convection(400, 100, 10)),
}

# Likewise, and for a GPU of 80 GB.
LARGE: dict[str, tuple[str, Callable[[], Matrix]]] = {
    "cube-3m": ("spd", lambda: poisson(150, 150, 150)),
    "flow-2m": ("general", lambda: convection(160, 120, 100)),
    "square-9m": ("spd", lambda: poisson(3000, 3000)),
}

PROBLEMS = SUITE | EXAMPLES | MEDIUM | OTHERS | LARGE
GROUPS = {
    "suite": list(SUITE),
    "spd": [name for name, (kind, _) in SUITE.items() if kind == "spd"],
    "medium": list(MEDIUM),
    "others": list(OTHERS),
    "large": list(LARGE),
}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in PROBLEMS:
        sys.exit(
            "\n".join([__doc__, *(f"{name:12}{kind}" for name, (kind, _) in PROBLEMS.items())])
        )
    kind, build = PROBLEMS[sys.argv[1]]
    scipy.io.mmwrite(sys.argv[2], build(), symmetry="general" if kind == "general" else "symmetric")
