"""NumPy's, CuPy's and PyTorch's arrays, treated alike and left where they lie.

CuPy and PyTorch are imported only once one of their arrays appears.
"""

from importlib import import_module
from types import ModuleType
from typing import Any, Literal, TypeAlias

import numpy as np

from mfsolve.errors import BadInputError

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
Layout: TypeAlias = Literal["C", "F"]
Dtype: TypeAlias = np.dtype[Any]

INDEX, WIDE_INDEX = np.dtype(np.int32), np.dtype(np.int64)
REAL, COMPLEX = np.dtype(np.float64), np.dtype(np.complex128)


class Family:
    """What the binding needs of an array library. This one is NumPy."""

    module: ModuleType = np

    def adopt(self, array: Array) -> Array:
        return self.module.asarray(array)

    def dtype(self, array: Array) -> Dtype:
        return array.dtype  # type: ignore[no-any-return]

    def is_packed(self, array: Array, dtype: Dtype, layout: Layout) -> bool:
        return bool(array.dtype == dtype and array.flags[layout] and array.flags.aligned)

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.writeable)

    def copy(self, array: Array, dtype: Dtype, layout: Layout) -> Array:
        return array.astype(dtype, order=layout)

    def empty(self, shape: Shape, dtype: Dtype, layout: Layout) -> Array:
        return self.module.empty(shape, dtype, layout)

    def address(self, array: Array) -> int:
        return array.ctypes.data  # type: ignore[no-any-return]

    def stream(self) -> int:
        """The stream that the library queues its work on now; 0 is the legacy default one."""
        return 0


class CuPy(Family):
    def __init__(self) -> None:
        self.module = import_module("cupy")

    def is_packed(self, array: Array, dtype: Dtype, layout: Layout) -> bool:
        is_contiguous = array.flags.c_contiguous if layout == "C" else array.flags.f_contiguous
        return bool(array.dtype == dtype and is_contiguous)

    def is_writable(self, array: Array) -> bool:
        return True

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def stream(self) -> int:
        return int(self.module.cuda.get_current_stream().ptr)


class Torch(Family):
    def __init__(self, device: Any) -> None:
        self.module = torch = import_module("torch")
        self.device, self.gpu = device, device.index if device.type == "cuda" else None
        if device.type not in ("cpu", "cuda"):
            raise BadInputError(f"a tensor lies on {device}, but must lie on cpu or cuda")
        self.types = {d: getattr(torch, d.name) for d in (INDEX, WIDE_INDEX, REAL, COMPLEX)}
        self.dtypes = {theirs: ours for ours, theirs in self.types.items()}

    def adopt(self, array: Array) -> Array:
        if array.requires_grad and self.module.is_grad_enabled():
            raise BadInputError("no gradient flows through mfsolve: call .detach() on the tensor")
        if array.layout is not self.module.strided:
            raise BadInputError("a tensor is sparse, but must be dense: call .to_dense() on it")
        return array

    def dtype(self, array: Array) -> Dtype:
        """NumPy lacks some of PyTorch's types, so the widest of the same kind stands for them."""
        kind = array.dtype
        return self.dtypes.get(
            kind, COMPLEX if kind.is_complex else REAL if kind.is_floating_point else WIDE_INDEX
        )

    def is_packed(self, array: Array, dtype: Dtype, layout: Layout) -> bool:
        rows = array if layout == "C" or array.ndim < 2 else array.mT
        is_lazy = array.is_conj() or array.is_neg()  # its memory holds other values
        return bool(array.dtype is self.types[dtype] and rows.is_contiguous() and not is_lazy)

    def is_writable(self, array: Array) -> bool:
        return True

    def copy(self, array: Array, dtype: Dtype, layout: Layout) -> Array:
        return self.empty(array.shape, dtype, layout).copy_(array)

    def empty(self, shape: Shape, dtype: Dtype, layout: Layout) -> Array:
        if layout == "F" and len(shape) == 2:
            return self.empty(shape[::-1], dtype, "C").mT
        return self.module.empty(size=shape, dtype=self.types[dtype], device=self.device)

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def stream(self) -> int:
        """torch.cuda.current_stream takes ten microseconds; Triton too calls what lies below."""
        return self.module._C._cuda_getCurrentRawStream(self.gpu) if self.gpu is not None else 0


NUMPY = Family()
_families: dict[object, Family] = {np.ndarray: NUMPY}  # by type, or by a tensor's device


def family_of(array: Array) -> Family:
    """Any other array on a GPU counts as CuPy's, and any other on the host as NumPy's."""
    if known := _families.get(type(array)):
        return known
    if hasattr(array, "data_ptr"):
        key = array.device
        return _families.get(key) or _families.setdefault(key, Torch(key))
    if hasattr(array, "__cuda_array_interface__"):
        return _families.setdefault(type(array), CuPy())
    return NUMPY


def is_on_gpu(array: Array) -> bool:
    return hasattr(array, "__cuda_array_interface__")


def module_of(array: Array) -> ModuleType:
    return family_of(array).module


def address(array: Array) -> int:
    return family_of(array).address(array)


def scalar_of(array: Array) -> Dtype:
    """The type in which the library holds these values."""
    family = family_of(array)
    return COMPLEX if family.dtype(family.adopt(array)).kind == "c" else REAL


def packed(name: str, array: Array, dtype: Dtype, layout: Layout = "C") -> Array:
    """The array in this type and layout, where it lies; a copy only if needed."""
    family = family_of(array)
    array = family.adopt(array)
    if family.is_packed(array, dtype, layout):
        return array
    given, is_empty = family.dtype(array), 0 in array.shape
    if dtype == INDEX and str(array.dtype).endswith("bool"):
        raise BadInputError(f"{name} is a mask, but must hold indices")
    if not (is_empty or np.can_cast(given, dtype, "same_kind")):
        raise BadInputError(f"{name} holds {array.dtype}, but must hold {dtype}")
    may_overflow = dtype == INDEX and not is_empty and not np.can_cast(given, dtype)
    if may_overflow and not -(2**31) <= int(array.min()) <= int(array.max()) < 2**31:
        raise BadInputError(f"{name} holds an index beyond the range of {dtype}")
    return family.copy(array, dtype, layout)


def vector(name: str, array: Array, dtype: Dtype, length: int) -> Array:
    """As `packed`. C cannot see an array's length, so it is checked here."""
    result = packed(name, array, dtype)
    if result.shape != (length,):
        raise BadInputError(f"{name} has the shape {tuple(result.shape)}, not ({length},)")
    return result


def columns(name: str, array: Array, dtype: Dtype, rows: int) -> Array:
    """One vector or several, with this many rows."""
    result = packed(name, array, dtype, "F")
    if result.ndim not in (1, 2) or result.shape[0] != rows:
        raise BadInputError(f"{name} has the shape {tuple(result.shape)}, but needs {rows} rows")
    return result


def output(out: Array | None, like: Array, shape: Shape, dtype: Dtype, layout: Layout) -> Array:
    """The caller's array if it is fit to take a result, or a new one where `like` lies."""
    if out is None:
        return family_of(like).empty(shape, dtype, layout)
    family = family_of(out)
    is_fit = family.adopt(out) is out and out.shape == shape and family.is_writable(out)
    if not (is_fit and family.is_packed(out, dtype, layout)):
        raise BadInputError(f"out must be a writable {dtype} {tuple(shape)} in {layout} order")
    return out
