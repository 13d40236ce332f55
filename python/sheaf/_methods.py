"""The members of `usm_ndarray` that are written in Python. Importing this module adds them to the class."""

import importlib
import operator
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from . import _algebra, _core, _creation, _exchange, _manipulation, _reductions
from ._core import Queue, usm_ndarray
from ._exchange import DeviceLike, asnumpy

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12")


def _printed(x: usm_ndarray, separator: str, prefix: str) -> str:
    """Of a large array, only the edges that NumPy would print are fetched, and one element to stand for the rest."""
    options = np.get_printoptions()
    is_summary, edge = x.size > options["threshold"], options["edgeitems"]
    for axis, length in enumerate(x.shape):
        if is_summary and length > 2 * edge:
            before = (slice(None),) * axis
            x = _manipulation.concat(
                [x[(*before, slice(edge + 1))], x[(*before, slice(length - edge, None))]], axis=axis
            )
    return np.array2string(asnumpy(x), separator=separator, prefix=prefix, threshold=0 if is_summary else None)


def _repr(x: usm_ndarray) -> str:
    prefix = "usm_ndarray("
    elements = _printed(x, ", ", prefix)
    shape = f"shape={x.shape}, " if "..." in elements or (x.size == 0 and x.ndim > 1) else ""
    usm_type = "" if x.usm_type == "device" else f", usm_type='{x.usm_type}'"
    return f"{prefix}{elements}, {shape}dtype={x.dtype}, device='{x.device}'{usm_type})"


def _format(x: usm_ndarray, spec: str) -> str:
    return format(x.item(), spec) if spec and x.ndim == 0 else object.__format__(x, spec)


def _len(x: usm_ndarray) -> int:
    if x.ndim == 0:
        raise TypeError("an array of no dimensions has no length, and cannot be iterated")
    return x.shape[0]


def _iter(x: usm_ndarray) -> Iterator[usm_ndarray]:
    return map(x.__getitem__, range(len(x)))


def _converter(convert: Callable[[Any], object]) -> Callable[[usm_ndarray], object]:
    def method(x: usm_ndarray) -> object:
        if x.size != 1:
            raise TypeError(f"an array of shape {x.shape} is not one number")
        return convert(x.item())

    return method


def _index(x: usm_ndarray) -> int:
    if x.ndim != 0 or x.dtype.kind not in "iu":
        raise TypeError(f"only one integer can be an index, not an array of {x.dtype} with the shape {x.shape}")
    return operator.index(x.item())


def _matmul_in_place(x: usm_ndarray, other: usm_ndarray) -> usm_ndarray:
    product = _algebra.matmul(x, other)
    if product.shape != x.shape:
        raise ValueError(f"the shape {product.shape} of the result is not the array's, {x.shape}")
    if not np.can_cast(product.dtype, x.dtype, "same_kind"):
        raise TypeError(f"the {product.dtype} result of matmul cannot be stored in {x.dtype}")
    x[...] = product
    return x


def _refuse_numpy(x: usm_ndarray, dtype: object = None, copy: object = None) -> NoReturn:
    """NumPy asks for a buffer first, so it comes here only for device memory."""
    raise TypeError("the host cannot use device memory; sheaf.asnumpy copies it")


def _namespace(x: usm_ndarray, /, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"{api_version!r} is not one of the Array API's versions {API_VERSIONS}")
    return importlib.import_module("sheaf")


def _to_device(x: usm_ndarray, device: DeviceLike, /, *, stream: Queue | None = None) -> usm_ndarray:
    """The array itself if it is on that device or queue, and else a copy that is."""
    return _creation.asarray(x, device=device, queue=stream)


def _reshape(x: usm_ndarray, *shape: Any, copy: bool | None = None) -> usm_ndarray:
    """As `sheaf.reshape`. The lengths may be separate arguments."""
    return _manipulation.reshape(x, shape[0] if len(shape) == 1 else shape, copy=copy)


def _transpose(x: usm_ndarray, *axes: Any) -> usm_ndarray:
    """A view with the axes in the given order, or reversed."""
    if not axes:
        return x.T
    return _manipulation.permute_dims(x, axes[0] if isinstance(axes[0], Sequence) else axes)


def _copy(x: usm_ndarray) -> usm_ndarray:
    """A C-contiguous copy on the same queue."""
    return _core.converted(x, x.dtype)


def _unpickle(host: object, device: str, usm_type: str) -> usm_ndarray:
    return _creation.asarray(host, device=device, usm_type=usm_type)


_MEMBERS: dict[str, object] = {
    "__module__": "sheaf",
    "__hash__": None,
    "__repr__": _repr,
    "__str__": lambda x: _printed(x, " ", ""),
    "__format__": _format,
    "__len__": _len,
    "__iter__": _iter,
    "__bool__": lambda x: bool(x.item()),
    "__int__": _converter(int),
    "__float__": _converter(float),
    "__complex__": _converter(complex),
    "__index__": _index,
    "__matmul__": _algebra.matmul,
    "__imatmul__": _matmul_in_place,
    "__copy__": _copy,
    "__deepcopy__": lambda x, memo: _copy(x),
    "__reduce__": lambda x: (_unpickle, (asnumpy(x), str(x.device), x.usm_type)),
    "__array__": _refuse_numpy,
    "__array_ufunc__": None,  # So NumPy's scalars leave an operator to the array.
    "__array_namespace__": _namespace,
    "__dlpack__": _exchange.to_dlpack,
    "__dlpack_device__": _exchange.dlpack_device,
    "__cuda_array_interface__": property(_exchange.cuda_interface),
    "__sycl_usm_array_interface__": property(_exchange.sycl_interface),
    "mT": property(_manipulation.matrix_transpose),
    "real": property(_algebra.real),
    "imag": property(_algebra.imag),
    "astype": _creation.astype,
    "copy": _copy,
    "reshape": _reshape,
    "to_device": _to_device,
    "tolist": lambda x: asnumpy(x).tolist(),
    "transpose": _transpose,
    **{name: getattr(_reductions, name) for name in ("all", "any", "max", "mean", "min", "prod", "sum")},
}

for _name, _member in _MEMBERS.items():
    setattr(usm_ndarray, _name, _member)
