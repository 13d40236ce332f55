"""The standard's functions that rearrange arrays. Those that can return a view do."""

import math
import operator
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core
from ._core import usm_ndarray
from ._dtypes import result_type
from ._exchange import require_array

Axes: TypeAlias = int | tuple[int, ...]


def axes_of(x: usm_ndarray, axis: Axes | None) -> tuple[int, ...]:
    """The axes that the argument names, counted from the front. None names them all."""
    return tuple(range(require_array(x).ndim)) if axis is None else normalize_axis_tuple(axis, require_array(x).ndim)


def _strides_for(x: usm_ndarray, shape: tuple[int, ...]) -> list[int] | None:
    """The strides with which the array's elements have the new shape, if there are any."""
    old = [(length, stride) for length, stride in zip(x.shape, x.strides, strict=True) if length != 1]
    strides: list[int] = []
    left, stride = 1, 1  # What the new axes have not used of the old ones that were taken, and its stride.
    for length in reversed(shape):
        while left % length:
            more, next_stride = old.pop()
            if left == 1:
                stride = next_stride
            elif next_stride != stride * left:
                return None
            left *= more
        strides.append(stride)
        left, stride = left // length, stride * length
    return strides[::-1]


def reshape(x: usm_ndarray, /, shape: int | Sequence[int], *, copy: bool | None = None) -> usm_ndarray:
    """The elements, in C's order, with another shape. One length may be -1."""
    lengths = wanted = _core.as_shape(shape)
    size = require_array(x).size
    if wanted.count(-1) == 1 and (known := -math.prod(wanted)) > 0:
        lengths = tuple(size // known if length == -1 else length for length in wanted)
    if math.prod(lengths) != size or min(lengths, default=0) < 0:
        raise ValueError(f"an array of shape {x.shape} cannot be reshaped to {wanted}")
    if not copy:
        if x.is_c_contiguous:
            return _core.view(x, lengths, None)
        if (strides := _strides_for(x, lengths)) is not None:
            return _core.view(x, lengths, strides)
        if copy is False:
            raise ValueError(f"copy=False, but the strides {x.strides} need a copy to be reshaped to {wanted}")
    return _core.view(_core.converted(x, x.dtype), lengths, None)


def _with_axes(x: usm_ndarray, axes: Sequence[int]) -> usm_ndarray:
    shape, strides = x.shape, x.strides
    return _core.view(x, [shape[axis] for axis in axes], [strides[axis] for axis in axes])


def permute_dims(x: usm_ndarray, /, axes: Sequence[int]) -> usm_ndarray:
    """A view with the axes in another order."""
    order = axes_of(x, tuple(axes))
    if len(order) != x.ndim:
        raise ValueError(f"{tuple(axes)} is not an order of all {x.ndim} axes")
    return _with_axes(x, order)


def matrix_transpose(x: usm_ndarray, /) -> usm_ndarray:
    """A view with the last two axes swapped."""
    if require_array(x).ndim < 2:
        raise ValueError(f"a matrix has at least two dimensions, and the shape is {x.shape}")
    return _with_axes(x, [*range(x.ndim - 2), -1, -2])


def moveaxis(x: usm_ndarray, source: Axes, destination: Axes, /) -> usm_ndarray:
    """A view with some axes moved, and the others in their order."""
    moved, places = axes_of(x, source), axes_of(x, destination)
    if len(moved) != len(places):
        raise ValueError("source and destination must name as many axes as each other")
    order = [axis for axis in range(x.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return _with_axes(x, order)


def expand_dims(x: usm_ndarray, /, axis: Axes = 0) -> usm_ndarray:
    """A view with new axes of length 1."""
    count = require_array(x).ndim + (len(axis) if isinstance(axis, tuple) else 1)
    added = normalize_axis_tuple(axis, count)
    return x[tuple(None if each in added else slice(None) for each in range(count))]


def squeeze(x: usm_ndarray, /, axis: Axes) -> usm_ndarray:
    """A view without some axes of length 1."""
    dropped = axes_of(x, axis)
    if any(x.shape[each] != 1 for each in dropped):
        raise ValueError(f"only axes of length 1 can be squeezed, and the shape is {x.shape}")
    return _with_axes(x, [each for each in range(x.ndim) if each not in dropped])


def flip(x: usm_ndarray, /, *, axis: Axes | None = None) -> usm_ndarray:
    """A view that runs backwards along some axes."""
    flipped = axes_of(x, axis)
    return x[tuple(slice(None, None, -1 if each in flipped else 1) for each in range(x.ndim))]


def broadcast_to(x: usm_ndarray, /, shape: Sequence[int]) -> usm_ndarray:
    """A view that repeats the elements. It is read-only if it does repeat any."""
    lengths = _core.as_shape(shape)
    added = len(lengths) - require_array(x).ndim
    if added < 0 or any(own not in (1, length) for own, length in zip(x.shape, lengths[added:], strict=True)):
        raise ValueError(f"the shape {x.shape} does not broadcast to {lengths}")
    strides = [0] * added + [0 if own == 1 else stride for own, stride in zip(x.shape, x.strides, strict=True)]
    return _core.view(x, lengths, strides, math.prod(lengths) <= x.size)


def broadcast_arrays(*arrays: usm_ndarray) -> list[usm_ndarray]:
    """Views of the arrays that all have one shape."""
    shape = np.broadcast_shapes(*(require_array(x).shape for x in arrays))
    return [broadcast_to(x, shape) for x in arrays]


def concat(arrays: Sequence[usm_ndarray], /, *, axis: int | None = 0) -> usm_ndarray:
    """The arrays one after another along an axis, or flattened if that is None."""
    parts = [reshape(x, -1) if axis is None else require_array(x) for x in arrays]
    if not parts:
        raise ValueError("there are no arrays to join")
    first = parts[0]
    axis = normalize_axis_index(axis or 0, first.ndim)
    before, after = first.shape[:axis], first.shape[axis + 1 :]
    for x in parts:
        if x.ndim != first.ndim or (x.shape[:axis], x.shape[axis + 1 :]) != (before, after):
            raise ValueError(f"the shapes {first.shape} and {x.shape} cannot be joined along axis {axis}")
    shape = (*before, sum(x.shape[axis] for x in parts), *after)
    usm_type = min((x.usm_type for x in parts), key=("device", "shared", "host").index)
    result = usm_ndarray(shape, result_type(*{x.dtype for x in parts}), queue=first.queue, usm_type=usm_type)
    start = 0
    for x in parts:
        result[(slice(None),) * axis + (slice(start, start + x.shape[axis]),)] = x
        start += x.shape[axis]
    return result


def stack(arrays: Sequence[usm_ndarray], /, *, axis: int = 0) -> usm_ndarray:
    """Arrays of one shape, side by side along a new axis."""
    return concat([expand_dims(x, axis) for x in arrays], axis=axis)


def unstack(x: usm_ndarray, /, *, axis: int = 0) -> tuple[usm_ndarray, ...]:
    """A view for each position along an axis."""
    return tuple(moveaxis(x, axis, 0))


def roll(x: usm_ndarray, /, shift: Axes, *, axis: Axes | None = None) -> usm_ndarray:
    """The elements moved along some axes, or along the flattened array; those that fall off come round."""
    if axis is None:
        return reshape(roll(reshape(x, -1), shift, axis=0), x.shape)
    result = require_array(x)
    for distance, each in np.broadcast(shift, axis):
        own = normalize_axis_index(each, x.ndim)
        cut = -operator.index(distance) % max(x.shape[own], 1)
        halves = [result[(slice(None),) * own + (part,)] for part in (slice(cut, None), slice(cut))]
        result = concat(halves, axis=own)
    return _core.converted(x, x.dtype) if result is x else result
