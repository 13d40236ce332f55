"""The standard's reductions over axes."""

import builtins
import math
import operator
from collections.abc import Callable

from . import _core
from ._core import usm_ndarray
from ._creation import arange, astype
from ._dtypes import bool as bool_, float16, float32, float64
from ._exchange import require_array
from ._manipulation import Axes, axes_of, reshape

_Fold = Callable[[usm_ndarray, Axes | None, bool], usm_ndarray]


def _accumulate(fold: _Fold, x: usm_ndarray, axis: Axes | None, dtype: object, keepdims: bool) -> usm_ndarray:
    return astype(fold(astype(x, dtype, copy=False), axis, keepdims), dtype, copy=False)


def sum(x: usm_ndarray, /, *, axis: Axes | None = None, dtype: object = None, keepdims: bool = False) -> usm_ndarray:
    """The sums along some axes. Those of integers have 64 bits unless `dtype` says otherwise."""
    if dtype is None:
        return _core.fold_sum(x, axis, keepdims)
    return _accumulate(_core.fold_sum, x, axis, dtype, keepdims)


def prod(x: usm_ndarray, /, *, axis: Axes | None = None, dtype: object = None, keepdims: bool = False) -> usm_ndarray:
    """The products along some axes. Those of integers have 64 bits unless `dtype` says otherwise."""
    if dtype is None:
        return _core.fold_prod(x, axis, keepdims)
    return _accumulate(_core.fold_prod, x, axis, dtype, keepdims)


def max(x: usm_ndarray, /, *, axis: Axes | None = None, keepdims: bool = False) -> usm_ndarray:
    """The greatest elements along some axes, or NaN where there is one."""
    return _core.fold_max(x, axis, keepdims)


def min(x: usm_ndarray, /, *, axis: Axes | None = None, keepdims: bool = False) -> usm_ndarray:
    """The least elements along some axes, or NaN where there is one."""
    return _core.fold_min(x, axis, keepdims)


def _truth(x: usm_ndarray) -> usm_ndarray:
    return x if require_array(x).dtype == bool_ else _core.converted(x, bool_)


def any(x: usm_ndarray, /, *, axis: Axes | None = None, keepdims: bool = False) -> usm_ndarray:
    """Whether any element along some axes is not zero."""
    return _truth((_core.fold_max if require_array(x).size else _core.fold_sum)(_truth(x), axis, keepdims))


def all(x: usm_ndarray, /, *, axis: Axes | None = None, keepdims: bool = False) -> usm_ndarray:
    """Whether no element along some axes is zero."""
    return _truth((_core.fold_min if require_array(x).size else _core.fold_prod)(_truth(x), axis, keepdims))


def count_nonzero(x: usm_ndarray, /, *, axis: Axes | None = None, keepdims: bool = False) -> usm_ndarray:
    """How many elements along some axes are not zero."""
    return _core.fold_sum(_truth(x), axis, keepdims)


def _count(x: usm_ndarray, axis: Axes | None) -> int:
    return math.prod(x.shape[each] for each in axes_of(x, axis))


def _in_working_precision(x: usm_ndarray) -> usm_ndarray:
    if require_array(x).dtype.kind not in "fc":
        return _core.converted(x, float64)
    return _core.converted(x, float32) if x.dtype == float16 else x


def _in_precision_of(x: usm_ndarray, result: usm_ndarray) -> usm_ndarray:
    return _core.converted(result, float16) if x.dtype == float16 else result


def mean(x: usm_ndarray, /, *, axis: Axes | None = None, keepdims: bool = False) -> usm_ndarray:
    """The arithmetic means along some axes."""
    return _in_precision_of(x, _core.fold_sum(_in_working_precision(x), axis, keepdims) / _count(x, axis))


def _variance(x: usm_ndarray, axis: Axes | None, correction: float, keepdims: bool) -> usm_ndarray:
    values = _in_working_precision(x)
    deviations = values - mean(values, axis=axis, keepdims=True)
    squares = _core.square(abs(deviations) if x.dtype.kind == "c" else deviations)
    return _core.fold_sum(squares, axis, keepdims) / float(builtins.max(_count(x, axis) - correction, 0))


def var(x: usm_ndarray, /, *, axis: Axes | None = None, correction: float = 0.0, keepdims: bool = False) -> usm_ndarray:
    """The variances along some axes. The divisor is the number of elements less `correction`."""
    return _in_precision_of(x, _variance(x, axis, correction, keepdims))


def std(x: usm_ndarray, /, *, axis: Axes | None = None, correction: float = 0.0, keepdims: bool = False) -> usm_ndarray:
    """The square roots of what `var` gives."""
    return _in_precision_of(x, _core.sqrt(_variance(x, axis, correction, keepdims)))


def _first_position(fold: _Fold, x: usm_ndarray, axis: int | None, keepdims: bool) -> usm_ndarray:
    if axis is None:
        return reshape(_first_position(fold, reshape(x, -1), 0, False), (1,) * x.ndim if keepdims else ())
    (axis,) = axes_of(x, operator.index(axis))
    is_extreme = x == fold(x, axis, True)
    if x.dtype.kind == "f":
        is_extreme |= _core.isnan(x)
    length = x.shape[axis]
    narrow = "uint32" if length < 2**32 else "int64"
    positions = arange(length, dtype=narrow, queue=x.queue, usm_type=x.usm_type)[(...,) + (None,) * (x.ndim - 1 - axis)]
    return _core.converted(_core.fold_min(_core.where(is_extreme, positions, length), axis, keepdims), "int64")


def argmax(x: usm_ndarray, /, *, axis: int | None = None, keepdims: bool = False) -> usm_ndarray:
    """The position of the first greatest element, or NaN, along an axis or in the flattened array."""
    return _first_position(_core.fold_max, x, axis, keepdims)


def argmin(x: usm_ndarray, /, *, axis: int | None = None, keepdims: bool = False) -> usm_ndarray:
    """The position of the first least element, or NaN, along an axis or in the flattened array."""
    return _first_position(_core.fold_min, x, axis, keepdims)
