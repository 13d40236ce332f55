"""The standard's functions that make arrays. Each takes `device`, `queue` and `usm_type`."""

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

import numpy as np
import numpy.typing as npt

from . import _core, _exchange
from ._core import Queue, usm_ndarray
from ._dtypes import Number, bool as bool_, complex128, float64, int64
from ._exchange import DeviceLike, require_array
from ._manipulation import broadcast_arrays, reshape

if TYPE_CHECKING:
    from typing_extensions import Unpack

Shape: TypeAlias = int | Sequence[int]


class Place(TypedDict, total=False):
    """Where a new array goes: by default, in device memory on the default device's default queue."""

    device: DeviceLike
    queue: Queue | None
    usm_type: str | None


def _place_like(x: usm_ndarray, place: Place) -> Place:
    """The array's own place, but for what `place` says."""
    result = place.copy()
    device = place.get("device")
    if (
        place.get("queue") is None
        and not isinstance(device, Queue)
        and (device is None or _core.Device(device) == x.device)
    ):
        result["queue"] = x.queue
    if place.get("usm_type") is None:
        result["usm_type"] = x.usm_type
    return result


def _on_host(source: object) -> object:
    if isinstance(source, list | tuple):
        return [_on_host(each) for each in source]
    return _exchange.asnumpy(source) if isinstance(source, usm_ndarray) else source


def _host_array(source: object, dtype: object, copy: bool | None) -> npt.NDArray[Any]:
    wanted = None if dtype is None else _core.as_dtype(dtype)
    if hasattr(source, "__dlpack__") and not hasattr(source, "__array__"):
        source = np.from_dlpack(source)  # type: ignore[arg-type, unused-ignore]
    elif isinstance(source, bytes):
        source = memoryview(source)
    try:
        host = np.asarray(source, wanted, copy=False if copy is False else None)
    except TypeError:
        host = np.asarray(_on_host(source), wanted)  # A list may hold arrays that are on a device.
    return host if host.dtype.isnative or copy is False else host.astype(host.dtype.newbyteorder("="))


def asarray(
    obj: object,
    /,
    *,
    dtype: object = None,
    device: DeviceLike = None,
    copy: bool | None = None,
    queue: Queue | None = None,
    usm_type: str | None = None,
) -> usm_ndarray:
    """An array from numbers, nested sequences, a buffer or another library's array.

    What is on a device is shared if it can be. What is on the host is copied, unless `copy` is False.
    """
    wanted = None if device is None and queue is None else _core.choose_queue(device, queue)
    view = _exchange.view_of_device_memory(obj, wanted)
    if view is None:
        host = _host_array(obj, dtype, copy)
        if copy is not False:
            return _exchange.upload(host, _core.choose_queue(None, wanted), usm_type)
        view = _exchange.view_of_host_memory(host, wanted)
    place = _place_like(view, {"device": device, "queue": queue, "usm_type": usm_type})
    target = _core.choose_queue(device, place["queue"])
    return _exchange.placed(
        view, view.dtype if dtype is None else _core.as_dtype(dtype), target, place["usm_type"], copy
    )


def astype(x: usm_ndarray, dtype: object, /, *, copy: bool = True, device: DeviceLike = None) -> usm_ndarray:
    """The elements as another type. A complex type cannot become a real one."""
    if copy and device is None:
        return _core.converted(x, dtype)
    return asarray(require_array(x), dtype=dtype, device=device, copy=copy or None)


def empty(shape: Shape, *, dtype: object = None, **place: "Unpack[Place]") -> usm_ndarray:
    """An array whose elements are unset."""
    return usm_ndarray(shape, dtype, **place)


def full(
    shape: Shape, fill_value: Number | usm_ndarray, *, dtype: object = None, **place: "Unpack[Place]"
) -> usm_ndarray:
    """An array with one value everywhere."""
    if dtype is None:
        defaults = {bool: bool_, int: int64, complex: complex128}
        dtype = getattr(fill_value, "dtype", defaults.get(type(fill_value), float64))
    result = usm_ndarray(shape, dtype, **place)
    result[...] = fill_value
    return result


def zeros(shape: Shape, *, dtype: object = None, **place: "Unpack[Place]") -> usm_ndarray:
    """An array of zeros."""
    return full(shape, 0.0, dtype=dtype, **place)


def ones(shape: Shape, *, dtype: object = None, **place: "Unpack[Place]") -> usm_ndarray:
    """An array of ones."""
    return full(shape, 1.0, dtype=dtype, **place)


def empty_like(x: usm_ndarray, /, *, dtype: object = None, **place: "Unpack[Place]") -> usm_ndarray:
    """As `empty`, with the shape, the type and the place of another array."""
    return usm_ndarray(require_array(x).shape, x.dtype if dtype is None else dtype, **_place_like(x, place))


def full_like(x: usm_ndarray, /, fill_value: Number, *, dtype: object = None, **place: "Unpack[Place]") -> usm_ndarray:
    """As `full`, with the shape, the type and the place of another array."""
    result = empty_like(x, dtype=dtype, **place)
    result[...] = fill_value
    return result


def zeros_like(x: usm_ndarray, /, *, dtype: object = None, **place: "Unpack[Place]") -> usm_ndarray:
    """As `zeros`, with the shape, the type and the place of another array."""
    return full_like(x, 0, dtype=dtype, **place)


def ones_like(x: usm_ndarray, /, *, dtype: object = None, **place: "Unpack[Place]") -> usm_ndarray:
    """As `ones`, with the shape, the type and the place of another array."""
    return full_like(x, 1, dtype=dtype, **place)


def _real_number(value: Any) -> float:
    return operator.index(value) if isinstance(value, int | np.integer) else float(value)


def arange(
    start: float, /, stop: float | None = None, step: float = 1, *, dtype: object = None, **place: "Unpack[Place]"
) -> usm_ndarray:
    """Numbers that are `step` apart, from `start` up to but without `stop`."""
    start, stop, step = map(_real_number, (0, start, step) if stop is None else (start, stop, step))
    if step == 0 or not all(map(math.isfinite, (start, stop, step))):
        raise ValueError("arange needs finite bounds and a step that is not zero")
    is_whole = all(isinstance(each, int) for each in (start, stop, step))
    length = -int((start - stop) // step) if is_whole else math.ceil((stop - start) / step)
    result = usm_ndarray(max(length, 0), int64 if dtype is None and is_whole else dtype, **place)
    _core.count_up(result, start, step if length > 1 else 0)
    return result


def linspace(
    start: complex, stop: complex, /, num: int, *, dtype: object = None, endpoint: bool = True, **place: "Unpack[Place]"
) -> usm_ndarray:
    """`num` numbers that are evenly spaced from `start` to `stop`."""
    if np.iscomplexobj(start) or np.iscomplexobj(stop):
        result = usm_ndarray(num, complex128 if dtype is None else dtype, **place)
        if result.dtype.kind != "c":
            raise TypeError(f"complex bounds need a complex dtype, not {result.dtype}")
        parts = [(_core.part(result, 0), start.real, stop.real), (_core.part(result, 1), start.imag, stop.imag)]
        for part, first, last in parts:
            part[...] = linspace(first, last, num, endpoint=endpoint, queue=result.queue)
        return result
    result = usm_ndarray(operator.index(num), dtype, **place)
    first, last = float(start.real), float(stop.real)
    _core.count_up(result, first, (last - first) / max(num - bool(endpoint), 1))
    if endpoint and num > 1:
        result[-1] = last
    return result


def eye(
    n_rows: int, n_cols: int | None = None, /, *, k: int = 0, dtype: object = None, **place: "Unpack[Place]"
) -> usm_ndarray:
    """A matrix with ones on its `k`th diagonal, and zeros elsewhere."""
    result = zeros((n_rows, n_rows if n_cols is None else n_cols), dtype=dtype, **place)
    corner = result[max(-k, 0) :, max(k, 0) :]
    _core.view(corner, min(corner.shape), sum(corner.strides))[...] = 1
    return result


def _diagonal_numbers(x: usm_ndarray) -> usm_ndarray:
    if require_array(x).ndim < 2:
        raise ValueError(f"a triangle needs at least two dimensions, and the shape is {x.shape}")
    rows, columns = (arange(length, queue=x.queue, usm_type=x.usm_type) for length in x.shape[-2:])
    return columns - rows[:, None]


def tril(x: usm_ndarray, /, *, k: int = 0) -> usm_ndarray:
    """The matrices with zeros above their `k`th diagonal."""
    return _core.where(_diagonal_numbers(x) <= k, x, False)


def triu(x: usm_ndarray, /, *, k: int = 0) -> usm_ndarray:
    """The matrices with zeros below their `k`th diagonal."""
    return _core.where(_diagonal_numbers(x) >= k, x, False)


def meshgrid(*arrays: usm_ndarray, indexing: str = "xy") -> list[usm_ndarray]:
    """The coordinates of a grid, from its axes."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing is 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    lines = (reshape(x, (-1,) + (1,) * (len(axes) - 1 - axis)) for x, axis in zip(arrays, axes, strict=True))
    return [_core.converted(grid, grid.dtype) for grid in broadcast_arrays(*lines)]
