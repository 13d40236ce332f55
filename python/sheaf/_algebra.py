"""Matrix products, and the elementwise functions that are made of others."""

import math

import numpy as np

from . import _core
from ._core import usm_ndarray
from ._creation import astype, zeros_like
from ._dtypes import Number, float16, float32, result_type
from ._exchange import require_array
from ._manipulation import broadcast_to, moveaxis, reshape


def real(x: usm_ndarray, /) -> usm_ndarray:
    """A view of the real parts."""
    return _core.part(x, 0) if require_array(x).dtype.kind == "c" else x[...]


def imag(x: usm_ndarray, /) -> usm_ndarray:
    """A view of the imaginary parts, or zeros for a real array."""
    return _core.part(x, 1) if require_array(x).dtype.kind == "c" else zeros_like(x)


def clip(
    x: usm_ndarray, /, min: Number | usm_ndarray | None = None, max: Number | usm_ndarray | None = None
) -> usm_ndarray:
    """The elements, raised to `min` and lowered to `max`."""
    result = require_array(x)
    limits = np.iinfo(x.dtype) if x.dtype.kind in "iu" else None
    if min is not None and not (limits and isinstance(min, int) and min < limits.min):
        result = _core.maximum(result, min)
    if max is not None and not (limits and isinstance(max, int) and max > limits.max):
        result = _core.minimum(result, max)
    return _core.converted(x, x.dtype) if result is x else result


def _dot_last_axes(x1: usm_ndarray, x2: usm_ndarray) -> usm_ndarray:
    dtype = result_type(x1, x2)
    if dtype == float16:
        x1 = astype(x1, float32)
    return astype(_core.fold_sum(x1 * x2, -1, False), dtype, copy=False)


def vecdot(x1: usm_ndarray, x2: usm_ndarray, /, *, axis: int = -1) -> usm_ndarray:
    """The dot products along an axis, with the first operand conjugated."""
    left, right = moveaxis(x1, axis, -1), moveaxis(x2, axis, -1)
    if left.shape[-1] != right.shape[-1]:
        raise ValueError(f"the shapes {x1.shape} and {x2.shape} differ along axis {axis}")
    return _dot_last_axes(_core.conj(left) if left.dtype.kind == "c" else left, right)


def _as_stack(x: usm_ndarray, batch: tuple[int, ...], dtype: object) -> usm_ndarray:
    x, matrix = astype(x, dtype, copy=False), x.shape[-2:]
    if math.prod(x.shape[:-2]) == 1:
        return reshape(x, (1, *matrix))
    return reshape(broadcast_to(x, batch + matrix), (math.prod(batch), *matrix))


def matmul(x1: usm_ndarray, x2: usm_ndarray, /) -> usm_ndarray:
    """The products of matrices, stacks of them or vectors."""
    if require_array(x1).ndim == 0 or require_array(x2).ndim == 0:
        raise ValueError("matmul needs at least one dimension in each operand")
    left, right = x1[None] if x1.ndim == 1 else x1, x2[:, None] if x2.ndim == 1 else x2
    if left.shape[-1] != right.shape[-2]:
        raise ValueError(f"matmul: the inner lengths of the shapes {x1.shape} and {x2.shape} differ")
    batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    if right.shape[-1] == 1:
        # The matrix kernel spreads over columns, and here there is only one.
        product = _dot_last_axes(left, right.mT)
    else:
        dtype = result_type(x1, x2)
        product = _core.multiply_matrices(_as_stack(left, batch, dtype), _as_stack(right, batch, dtype))
    return reshape(product, batch + x1.shape[-2:-1] + (x2.shape[-1:] if x2.ndim > 1 else ()))
