"""The Python package, with NumPy's arrays and, where installed, with CuPy's and PyTorch's."""

import copy
import ctypes
import multiprocessing
import re
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from operator import methodcaller
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as scipy_linalg
from numpy.testing import assert_allclose, assert_array_equal

import mfsolve

N = 60
X = np.random.default_rng(1).random((N, 3)) + 1
torch = import_module("torch") if find_spec("torch") else None


def matrix(below: complex, above: complex) -> sp.csr_matrix:
    return sp.diags([below, 4.0, above], [-3, 0, 3], (N, N), format="csr")


def cube(side: int) -> sp.csr_matrix:
    line = sp.diags([-1, 2.0, -1], [-1, 0, 1], (side, side))
    return sp.kronsum(sp.kronsum(line, line), line, format="csr")


def factored(a: Any, **flags: bool) -> mfsolve.Solver:
    solver = mfsolve.Solver()
    solver.update(a, **flags)
    return solver


class Features(unittest.TestCase):
    """Subclasses place the arrays elsewhere, and `back` checks that results lie there too."""

    def put(self, array: np.ndarray) -> Any:
        return array

    def put_matrix(self, a: Any) -> Any:
        return a

    def back(self, array: Any) -> np.ndarray:
        self.assertIsInstance(array, np.ndarray)
        return array

    def assert_near(self, result: Any, expected: np.ndarray) -> None:
        assert_allclose(self.back(result), expected, 1e-11, 1e-13)

    def test_every_form_of_matrix(self) -> None:
        general, symmetric, hermitian = matrix(1, -2), matrix(1j, 1j), matrix(1j, -1j)
        for a, given, flags in (
            (general, general, {}),
            (general, general.tocsc(), {}),
            (general, general.tocoo(), {}),
            (general, general.astype(np.float32), {}),
            (symmetric, sp.tril(symmetric, format="csr"), {"symmetric": True}),
            (hermitian, sp.triu(hermitian, format="csc"), {"hermitian": True}),
        ):
            self.assert_near(factored(self.put_matrix(given), **flags).solve(self.put(a @ X)), X)
        self.assert_near(mfsolve.spsolve(self.put(general.toarray()), self.put(general @ X)), X)

    def test_refactoring_and_solving_in_place(self) -> None:
        a = matrix(1, -2)
        solver, b = factored(self.put_matrix(a)), self.put(a @ X[:, 0])
        solver.factor(self.put(2 * a.data))
        self.assertIs(solver.solve(b, out=b), b)
        self.assert_near(b, X[:, 0] / 2)

    def test_update_follows_a_changed_pattern(self) -> None:
        solver, moved = mfsolve.Solver(), matrix(1, -2).tolil()
        moved[0, 3], moved[0, 7] = 0, 1
        orderings = []
        for a in (matrix(1, -2), matrix(2, 1), moved.tocsr(), 1j * moved.tocsr()):
            solver.update(self.put_matrix(a))
            self.assert_near(solver.solve(self.put(a @ X)), X)
            orderings.append(solver.stat("ordering") == "natural")
            solver.set(ordering="natural")  # shows at the next analysis
        self.assertEqual(orderings, [False, False, True, True])

    def test_transposes_determinant_and_condition(self) -> None:
        a = matrix(1j, -2)
        solver = factored(self.put_matrix(a))
        self.assert_near(solver.solve(self.put(a.T @ X), trans="T"), X)
        self.assert_near(solver.solve(self.put(a.T @ X).conj(), trans="H"), X)
        assert_allclose(solver.slogdet(), np.linalg.slogdet(a.toarray()), 1e-12)
        self.assertTrue(0.3 < solver.condition() / np.linalg.cond(a.toarray(), 1).real < 1.001)
        self.assertLess(solver.forward_error(), 1e-12)

    def test_real_matrix_and_complex_right_hand_side(self) -> None:
        a = matrix(1, -2)
        self.assert_near(mfsolve.spsolve(self.put_matrix(a), self.put(a @ X * 1j)), X * 1j)

    def test_elements(self) -> None:
        unknowns = np.c_[np.arange(N) - 1, np.arange(N)]  # a chain, fixed at its start
        values = np.tile([[2.0, -1], [-0.5, 2]], (N, 1, 1))
        a = sp.diags([-0.5, np.r_[[4.0] * (N - 1), 2], -1], [-1, 0, 1], (N, N))
        solver = mfsolve.Solver()
        solver.analyse_elements(N, self.put(unknowns), self.put(values))
        solver.factor(self.put(values))
        self.assert_near(solver.solve(self.put(a @ X)), X)

        starts, mixed, upper = np.array([0, 2, 3]), np.array([0, 1, 1]), np.array([2.0, 1, 1, 2])
        solver.analyse_elements(
            2,
            *map(self.put, (mixed, upper)),
            starts=self.put(starts),
            symmetric=True,
            triangles=True,
        )
        solver.factor(self.put(upper))
        self.assert_near(solver.solve(self.put(np.array([4.0, 7]))), np.array([1, 2]))

    def test_batches_and_shared_analyses(self) -> None:
        a, source, solver = matrix(1, -2), mfsolve.Solver(), mfsolve.Solver()
        source.analyse(self.put_matrix(a))
        solver.share_analysis(source)
        source.close()
        b = self.put(np.array([a @ X[:, 0]] * 3))
        solver.factor_batch(self.put(np.outer([1, 2, 4], a.data)))
        self.assert_near(solver.solve_batch(b), np.outer([1, 0.5, 0.25], X[:, 0]))
        solver.factor_batch(self.put(np.outer([1, 0, 4], a.data)))
        self.assertRaises(mfsolve.SingularError, solver.solve_batch, b)
        expected = np.outer([1, np.nan, 0.25], X[:, 0])
        self.assert_near(solver.solve_batch(b[None], skip=True), expected[None])

    def test_schur_complement(self) -> None:
        a, kept, solver = matrix(1, -2), np.array([7, 4, 30]), mfsolve.Solver()
        solver.set_schur(self.put(kept))
        solver.update(self.put_matrix(a))
        complement, b = (
            np.linalg.inv(np.linalg.inv(a.toarray())[np.ix_(kept, kept)]),
            self.put(a @ X),
        )
        self.assert_near(solver.schur(), complement)
        self.assert_near(solver.condense(b), complement @ X[kept])
        self.assert_near(solver.expand(b, self.put(X[kept])), X)

    def test_null_space(self) -> None:
        free = sp.diags([-1, np.r_[1.0, [2] * (N - 2), 1], -1], [-1, 0, 1], (N, N), format="csr")
        solver = mfsolve.Solver(singular="allow")
        solver.update(self.put_matrix(free))
        self.assert_near(abs(solver.null_space()), np.full((N, 1), N**-0.5))


@unittest.skipUnless(find_spec("cupy"), "needs CuPy")
class FeaturesWithCuPy(Features):
    def setUp(self) -> None:
        self.cupy = import_module("cupy")
        stream = self.cupy.cuda.Stream(non_blocking=True).__enter__()
        self.addCleanup(stream.__exit__, None, None, None)

    def put(self, array: np.ndarray) -> Any:
        return self.cupy.asarray(array)

    def put_matrix(self, a: Any) -> Any:
        return getattr(import_module("cupyx.scipy.sparse"), f"{a.format}_matrix")(a)

    def back(self, array: Any) -> np.ndarray:
        return array.get()


@unittest.skipUnless(torch, "needs PyTorch")
class FeaturesWithTorch(Features):
    device = "cpu"

    def put(self, array: np.ndarray) -> Any:
        return torch.as_tensor(array, device=self.device)

    def put_matrix(self, a: Any) -> Any:
        return self.put(a.toarray()).to_sparse(layout=getattr(torch, f"sparse_{a.format}"))

    def back(self, array: Any) -> np.ndarray:
        self.assertEqual(array.device.type, self.device)
        return array.cpu().numpy()

    def test_values_that_coalescing_has_reordered_are_refused(self) -> None:
        values, solver = self.put(np.array([1.0, 2])), mfsolve.Solver()
        solver.analyse(torch.sparse_coo_tensor(self.put(np.array([[1, 0], [1, 0]])), values))
        self.assertRaisesRegex(ValueError, "converted", solver.factor, values)

    def test_gradients_are_not_dropped_silently(self) -> None:
        b = self.put(X).requires_grad_()
        self.assertRaisesRegex(ValueError, "gradient", factored(matrix(1, 1)).solve, b)


@unittest.skipUnless(torch and torch.cuda.is_available(), "needs PyTorch and a GPU")
class FeaturesWithTorchOnGpu(FeaturesWithTorch):
    device = "cuda"

    def setUp(self) -> None:
        torch.cuda.set_stream(torch.cuda.Stream())
        self.addCleanup(torch.cuda.set_stream, torch.cuda.default_stream())

    def test_the_solve_waits_for_the_current_stream(self) -> None:
        a = matrix(1, -2)
        solver, b = factored(self.put_matrix(a)), self.put(a @ X[:, 0])
        torch.cuda._sleep(50_000_000)
        self.assert_near(solver.solve(b.mul_(2)), 2 * X[:, 0])


class LikeSciPy(unittest.TestCase):
    def test_spsolve_gives_the_same_types_and_shapes(self) -> None:
        a, wide = matrix(1, -2), matrix(1, -2)
        wide.indptr, wide.indices = wide.indptr.astype(np.int64), wide.indices.astype(np.int64)
        for b in (X, X[:, 0], X[:, :1], X[::-1, 1], sp.csc_array(X), sp.csc_matrix(X[:, :1])):
            for given in (a, wide, sp.csr_array(a), a.tolil(), a.todia(), a.astype(np.int16)):
                same = given if given.format == "csr" else given.tocsc()
                x, expected = mfsolve.spsolve(given, b), scipy_linalg.spsolve(same * 1.0, b)
                self.assertEqual((type(x), x.shape), (type(expected), expected.shape))
                self.assertLess(abs(x - expected).max(), 1e-13)

    def test_splu_and_factorized(self) -> None:
        a = matrix(1j, -2).tocsc()
        ours, theirs = mfsolve.splu(a, "NATURAL", diag_pivot_thresh=0), scipy_linalg.splu(a)
        for trans in "NTH":
            assert_allclose(ours.solve(X, trans), theirs.solve(X + 0j, trans), 1e-12)
        self.assertEqual((ours.shape, ours.solver.stat("ordering")), (a.shape, "natural"))
        self.assertGreaterEqual(ours.nnz, a.nnz)
        assert_allclose(mfsolve.factorized(a)(list(a @ X[:, 0])), X[:, 0], 1e-12)

    def test_a_singular_matrix_raises(self) -> None:
        ones = sp.csc_matrix(np.ones((2, 2)))
        self.assertRaises(RuntimeError, mfsolve.splu, ones)
        self.assertRaises(np.linalg.LinAlgError, mfsolve.spsolve, ones, [1, 2])


class Calls(unittest.TestCase):
    def test_python_and_fortran_reach_every_function_of_the_header(self) -> None:
        root = Path(__file__).resolve().parents[1]
        declared = re.findall(
            r"^\w.*\b(mfs_\w+)\(\w", (root / "include/mfsolve.h").read_text(), re.M
        )
        for language, files, unneeded in (
            ("python", "mfsolve/*.py", {"mfs_solve", "mfs_set_error"}),
            ("fortran", "*.f90", {"mfs_solve", "mfs_option", "mfs_statistic"}),
        ):
            text = "".join(map(Path.read_text, (root / "src/bindings" / language).glob(files)))
            self.assertEqual(set(declared) - set(re.findall(r"mfs_\w+", text)), unneeded)

    def test_options_statistics_orderings_and_tree(self) -> None:
        solver = mfsolve.Solver(backend="cpu", threads=1, profile=False)
        self.assertIsNone(solver.stat("n"))
        solver.set_ordering(np.arange(N)[::-1])
        solver.analyse(matrix(1, 1))
        self.assertEqual([solver.stat(s) for s in ("n", "threads", "ordering")], [N, 1, "given"])
        assert_array_equal(np.sort(solver.ordering()), np.arange(N))
        self.assertEqual(solver.tree()["pivots"].sum(), N)
        self.assertEqual(mfsolve.options()["backend"].default, "auto")
        self.assertIs(mfsolve.statistics()["flops"].type, float)

    def test_bad_arguments_raise_and_leave_the_solver_usable(self) -> None:
        a = matrix(1, 1)
        solver, b = factored(a), np.ones(N)
        for message, call in (
            ("unknown option", lambda: solver.set(colour="red")),
            ("unknown statistic", lambda: solver.stat("colour")),
            ("square", lambda: solver.analyse(a[1:])),
            ("beyond the range", lambda: solver.set_ordering(np.arange(N) + 2**32)),
            ("mask", lambda: solver.set_schur(np.arange(N) < 3)),
            ("values has the shape", lambda: solver.factor(a.data[1:])),
            ("values has the shape", lambda: solver.factor_batch(a.data)),
            ("elements have 4", lambda: solver.analyse_elements(2, [[0, 1]], [1.0, 2, 3])),
            ("update takes", lambda: solver.factor(a)),
            ("b has the shape", lambda: solver.solve(b[1:])),
            ("complex", lambda: solver.solve(1j * b)),
            ("trans must", lambda: solver.solve(b, trans="C")),
            ("out must", lambda: solver.solve(X, out=X)),
            ("no batch", lambda: solver.solve_batch(b[None])),
            ("no analysis", lambda: mfsolve.Solver().factor(a.data)),
        ):
            with self.assertRaisesRegex(mfsolve.BadInputError, message):
                call()
        assert_allclose(a @ solver.solve(b), b, 1e-13)
        self.assertRaises(TypeError, copy.copy, solver)
        solver.close()
        self.assertRaisesRegex(ValueError, "closed", solver.solve, b)

    def test_values_in_another_order_than_the_analysed_one_are_refused(self) -> None:
        a, solver = matrix(1, -2), mfsolve.Solver()
        blocks = a.tobsr((3, 3))
        solver.update(blocks)
        assert_allclose(solver.solve(a @ X), X, 1e-11)
        self.assertRaisesRegex(ValueError, "converted", solver.factor, blocks.data)
        for unsorted in (a @ a, (a @ a).tocoo()):
            solver.analyse(unsorted)
            solver.factor(unsorted.data)
            unsorted.sum_duplicates()
            self.assertRaisesRegex(ValueError, "moved", solver.factor, unsorted.data)
            self.assertRaisesRegex(ValueError, "moved", solver.factor_batch, unsorted.data[None])

    def test_a_sort_that_moves_two_entries_of_many_is_noticed(self) -> None:
        solver = mfsolve.Solver()
        for form in ("csr", "transposed", "coo"):
            a = cube(12)
            if form == "coo":
                a = a.tocoo()
                a.has_canonical_format = False
                a.sum_duplicates()
            for array in (a.row, a.col, a.data) if form == "coo" else (a.indices, a.data):
                array[[5, 6]] = array[[6, 5]]
            a.has_sorted_indices = a.has_canonical_format = False
            solver.analyse(a.T if form == "transposed" else a)
            solver.factor(a.data)
            a.sum_duplicates()
            self.assertRaisesRegex(ValueError, "moved", solver.factor, a.data)

    def test_threads_take_turns_on_one_solver(self) -> None:
        a = matrix(1, -2)
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(factored(a).solve, [a @ X * k for k in range(40)]))
        assert_allclose(results, [X * k for k in range(40)], 1e-11)

    def test_a_forked_child_solves_after_its_parent(self) -> None:
        problem, options = (cube(12), np.ones(12**3)), {"backend": "cpu", "threads": 2}
        x = mfsolve.spsolve(*problem, **options)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert_array_equal(pool.apply_async(mfsolve.spsolve, problem, options).get(120), x)


class Interruption(unittest.TestCase):
    def setUp(self) -> None:
        self.a, self.solver = matrix(1, -2), mfsolve.Solver(progress_interval=0)
        self.solver.analyse(self.a)

    def tearDown(self) -> None:
        self.solver.set_progress(None)
        self.solver.update(self.a)
        assert_allclose(self.solver.solve(self.a @ X), X, 1e-11)

    def test_a_listener_hears_and_cancels(self) -> None:
        heard = []
        self.solver.set_progress(lambda stage, fraction: heard.append((stage, 0 <= fraction <= 1)))
        self.solver.factor(self.a.data)
        self.assertEqual(set(heard), {("factor", True)})
        self.solver.set_progress(lambda stage, fraction: True)
        self.assertRaises(mfsolve.CancelledError, self.solver.factor, self.a.data)

    def test_a_listeners_exception_comes_out(self) -> None:
        self.solver.set_progress(lambda stage, fraction: self.solver.close())
        for _ in range(2):
            self.assertRaisesRegex(ValueError, "in use", self.solver.factor, self.a.data)

    def test_ctrl_c_stops_a_call_that_has_no_listener(self) -> None:
        """No Python code runs between the signal and the solve, so the first report meets it."""
        library, x = mfsolve.library.load(), np.zeros(N)
        solve, send_signal = library.mfs_solve_many, ctypes.CDLL(None)["raise"]

        def interrupted_solve(*arguments: Any) -> int:
            calls = partial(send_signal, signal.SIGINT), partial(solve, *arguments)
            return list(map(methodcaller("__call__"), calls))[-1]

        self.solver.factor(self.a.data)
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with mock.patch.object(library, "mfs_solve_many", interrupted_solve):
            self.assertRaises(KeyboardInterrupt, self.solver.solve, np.ones(N), out=x)
        self.assertFalse(x.any())
        self.assertNotIsInstance(library, ctypes.PyDLL)  # which would keep the GIL


if __name__ == "__main__":
    unittest.main()
