"""Results agree with NumPy's, over types, shapes, strides, empty arrays and NaN, on the default device.

Hypothesis draws the shapes and a seed, from which the elements and the strides come: drawing each would be slow.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import hypothesis.extra.numpy as hnp
import numpy as np
import numpy.typing as npt
import pytest
from hypothesis import given, settings, strategies as st

import sheaf

Host: TypeAlias = npt.NDArray[Any]
Pair: TypeAlias = tuple[Host, sheaf.usm_ndarray]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
seeded = settings(max_examples=150, derandomize=True, database=None, deadline=None)

DTYPES = [np.dtype(code) for code in "?bBhHiIlLefdFD"]
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, 3.0, np.inf, -np.inf, np.nan]
ELEMENTWISE = [name for name in sheaf.__all__ if "elementwise function of" in (getattr(sheaf, name).__doc__ or "")]
# Where NumPy has no answer or departs from the standard, the kinds that are left out.
UNSPECIFIED = {"reciprocal": "biu", "conj": "b", "round": "b", "maximum": "c", "minimum": "c"}
UNSPECIFIED |= dict.fromkeys(["less", "less_equal", "greater", "greater_equal"], "c")

dtypes = st.sampled_from(DTYPES)
generators = st.integers(0, 2**32).map(np.random.default_rng)
shapes = hnp.array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=4) | hnp.array_shapes(max_dims=2, max_side=70)


def elements(rng: np.random.Generator, dtype: Any, shape: Any, special: bool = True) -> Host:
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        return np.array(rng.normal(size=shape) + 1j * rng.normal(size=shape), dtype)
    if dtype.kind == "f":
        usual, rare = rng.normal(size=shape) * 2, rng.choice(SPECIAL, shape)
    else:
        usual = rng.integers(-9 if dtype.kind == "i" else 0, 2 if dtype.kind == "b" else 70, shape).astype(dtype)
        rare = (
            usual
            if dtype.kind == "b"
            else rng.choice(np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype), shape)
        )
    return np.array(np.where(rng.random(shape) < 0.2 * special, rare, usual), dtype)


def pair(rng: np.random.Generator, dtype: Any, shape: tuple[int, ...], special: bool = True) -> Pair:
    """The same elements in both libraries. Often they are permuted, and often they skip or run backwards."""
    order = rng.permutation(len(shape)) if rng.random() < 0.5 else np.arange(len(shape))
    steps = rng.choice([1, 1, 2, -1, -3], len(shape)) if rng.random() < 0.5 else np.ones(len(shape), int)
    host = elements(rng, dtype, [shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)], special)
    key: Any = (..., *(slice(None, None, step) for step in steps))
    back = np.argsort(order).tolist()
    return host[key].transpose(back), sheaf.permute_dims(sheaf.asarray(host)[key], back)


def agree(ours: sheaf.usm_ndarray, expected: Any, ulps: float = 0, scale: float = 0, label: str = "") -> None:
    expected = np.asarray(expected)
    if ulps and expected.dtype.kind in "fc":
        tolerance = ulps * float(np.finfo(expected.dtype).eps)
        floor = tolerance * scale + float(np.finfo(expected.dtype).tiny)
        np.testing.assert_allclose(sheaf.asnumpy(ours), expected, tolerance, floor, err_msg=label, strict=True)
    else:
        np.testing.assert_array_equal(sheaf.asnumpy(ours), expected, err_msg=label, strict=True)


def agree_or_both_refuse(ours: Callable[[], Any], theirs: Callable[[], Any], **tolerance: Any) -> None:
    try:
        expected = theirs()
    except (TypeError, ValueError, OverflowError) as error:
        with pytest.raises(next(kind for kind in (TypeError, ValueError, OverflowError) if isinstance(error, kind))):
            ours()
    else:
        agree(ours(), expected, **tolerance)


def check_elementwise(name: str, operands: list[Pair]) -> None:
    hosts, arrays = zip(*operands, strict=True)
    dtype = np.result_type(*hosts)
    if dtype.kind in UNSPECIFIED.get(name, "") or (name == "nextafter" and np.result_type(dtype, "e") == "e"):
        return
    if name == "pow" and dtype.kind == "i":
        hosts, arrays = (hosts[0], hosts[1] % 8), (arrays[0], arrays[1] % 8)
    if dtype.kind == "c" and not all(host.dtype.kind == "c" or np.all(abs(host.astype(float)) < 9) for host in hosts):
        return  # The standard leaves complex arithmetic on infinities open.
    is_exact = dtype.kind != "c" and name in ("add", "subtract", "multiply", "divide", "sqrt", "remainder")
    ulps = 0 if is_exact else 64 if dtype.kind == "c" else 6
    scale = 1 if dtype.kind == "c" or name == "logaddexp" else 0
    ours, theirs = getattr(sheaf, name), getattr(np, name)
    agree_or_both_refuse(lambda: ours(*arrays), lambda: theirs(*hosts), ulps=ulps, scale=scale, label=f"{name} {dtype}")


def operand_count(name: str) -> int:
    return getattr(getattr(np, name), "nin", 1)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_elementwise_function_agrees_on_every_type(dtype: np.dtype[Any]) -> None:
    rng = np.random.default_rng(1)
    operands = [(host, sheaf.asarray(host)) for host in elements(rng, dtype, (2, 2500))]
    assert len(ELEMENTWISE) > 60
    for name in ELEMENTWISE:
        check_elementwise(name, operands[: operand_count(name)])


@settings(seeded, max_examples=500)
@given(
    st.sampled_from(ELEMENTWISE),
    dtypes,
    dtypes,
    hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=6, min_side=0, max_side=3),
    generators,
)
def test_elementwise_functions_promote_and_broadcast(name: str, one: Any, other: Any, both: Any, rng: Any) -> None:
    operands = [pair(rng, dtype, shape) for dtype, shape in zip((one, other), both.input_shapes, strict=True)]
    check_elementwise(name, operands[: operand_count(name)])


def test_every_pair_of_types_promotes_compares_and_casts() -> None:
    rng = np.random.default_rng(2)
    for one in DTYPES:
        for other in DTYPES:
            operands = [pair(rng, one, (40,)), pair(rng, other, (40,))]
            for name in ("add", "less", "greater_equal", "not_equal"):
                check_elementwise(name, operands)
            host = operands[0][0]
            if one.kind == "f" and other.kind in "iu":
                host = np.nan_to_num(abs(host), posinf=100)
            if one.kind != "c" or other.kind in "bc":
                agree(sheaf.astype(sheaf.asarray(host), other), host.astype(other))


OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and_", "or_", "xor", "lshift", "rshift"]
NUMBERS = [True, 0, 2, -3, 300, 2**63, -(2**70), 0.1, 2.0, np.float32(1.5), np.float64(0.1), np.int8(-2), np.uint64(3)]


@settings(seeded, max_examples=600)
@given(
    st.sampled_from([*OPERATORS, "eq", "ne", "lt", "ge"]),
    st.sampled_from(DTYPES[:-2]),
    st.sampled_from(NUMBERS),
    st.booleans(),
    generators,
)
def test_operators_take_numbers_on_either_side(name: str, dtype: Any, number: Any, is_first: bool, rng: Any) -> None:
    host = elements(rng, dtype, 20)
    if name == "pow" and dtype.kind == "i":
        host %= 8
    if dtype.kind == "b" and (name == "pow" or abs(number) >= 2**63):
        return  # NumPy's own answers depend on its version.

    def evaluate(x: Any) -> Any:
        return getattr(operator, name)(*((number, x) if is_first else (x, number)))

    agree_or_both_refuse(lambda: evaluate(sheaf.asarray(host)), lambda: evaluate(host), ulps=6)


@seeded
@given(st.sampled_from(["iadd", "isub", "imul", "itruediv", "ixor"]), dtypes, dtypes, shapes, st.booleans(), generators)
def test_operators_work_in_place(name: str, one: Any, other: Any, shape: Any, overlaps: bool, rng: Any) -> None:
    host, array = pair(rng, one, shape, special=False)
    right = (np.flip(host), sheaf.flip(array)) if overlaps else pair(rng, other, shape[1:], special=False)
    update = getattr(operator, name)
    agree_or_both_refuse(lambda: update(array, right[1]), lambda: update(host, right[0]), ulps=4)
    agree(array, host, ulps=4)


@seeded
@given(dtypes, dtypes, hnp.mutually_broadcastable_shapes(num_shapes=3, max_dims=5, min_side=0, max_side=3), generators)
def test_where_chooses(one: Any, other: Any, three: Any, rng: Any) -> None:
    operands = [pair(rng, *each) for each in zip((bool, one, other), three.input_shapes, strict=True)]
    hosts, arrays = zip(*operands, strict=True)
    agree(sheaf.where(*arrays), np.where(*hosts))
    agree(sheaf.where(arrays[0], 1, arrays[2]), np.where(hosts[0], 1, hosts[2]))


@seeded
@given(dtypes, shapes, generators, st.data())
def test_subscripts_read_and_write_views(dtype: Any, shape: Any, rng: Any, data: Any) -> None:
    host, array = pair(rng, dtype, shape)
    key = data.draw(hnp.basic_indices(shape, allow_newaxis=True))
    agree(array[key], host[key])
    source = pair(rng, dtype if rng.random() < 0.5 else "int8", np.shape(host[key])[rng.integers(2) :])
    host[key], array[key] = source
    agree(array, host)
    host[key] = array[key] = 1
    host[...], array[...] = np.flip(host), sheaf.flip(array)
    agree(array, host)


@seeded
@given(dtypes, shapes, generators)
def test_rearrangements_agree_and_copy_only_when_numpy_does(dtype: Any, shape: Any, rng: Any) -> None:
    host, array = pair(rng, dtype, shape)
    for new in [(-1,), shape[::-1], (1, *shape, 1), (*shape[:-2], int(np.prod(shape[-2:]))), (2, -1, 2), (-1, -1)]:
        for copy in (None, False):
            agree_or_both_refuse(lambda: array.reshape(new, copy=copy), lambda: host.reshape(new, copy=copy))  # noqa: B023
    calls: list[Callable[[Any, Any], Any]] = [
        lambda xp, x: xp.concat([x, x[::-1]], axis=-1) if x.ndim else x.T,
        lambda xp, x: xp.stack([x, xp.ones_like(x, dtype="int8")], axis=1),
        lambda xp, x: xp.squeeze(xp.expand_dims(x, axis=-2), -2),
        lambda xp, x: xp.moveaxis(x, 0, -1),
        lambda xp, x: xp.roll(x, 3),
        lambda xp, x: xp.roll(x, (1, -5), axis=(0, -1)),
        lambda xp, x: xp.broadcast_to(x, (2, *shape)),
        lambda xp, x: xp.triu(x.mT, k=-1).mT + xp.tril(x, k=1),
        lambda xp, x: xp.real(x) - xp.imag(x),
        lambda xp, x: xp.clip(xp.real(x), 1, 3),
    ]
    for call in calls:
        agree_or_both_refuse(lambda: call(sheaf, array), lambda: call(np, host))  # noqa: B023


REDUCTIONS = ["sum", "prod", "min", "max", "any", "all", "count_nonzero", "mean", "var", "std", "argmin", "argmax"]


@settings(seeded, max_examples=600)
@given(st.sampled_from(REDUCTIONS), dtypes, shapes, st.booleans(), generators)
def test_reductions_agree_over_axes(name: str, dtype: Any, shape: Any, keepdims: bool, rng: Any) -> None:
    if name == "prod" and dtype.kind in "fc":
        shape, dtype = tuple(min(length, 2) for length in shape), np.result_type(dtype, "f")
    if dtype.kind == "c" and name.endswith(("min", "max")):
        return
    host, array = pair(rng, dtype, shape, special=rng.random() < 0.3 and name not in ("mean", "var", "std"))
    axes = [axis - len(shape) * int(rng.integers(2)) for axis in range(len(shape)) if rng.random() < 0.5]
    axis = None if rng.random() < 0.3 else next(iter(axes), None) if name.startswith("arg") else tuple(axes)

    def expected() -> Any:
        result = getattr(np, name)(host.astype("f") if dtype == "e" else host, axis=axis, keepdims=keepdims)
        return result.astype("e") if dtype == "e" and np.asarray(result).dtype == "f" else result

    scale = np.sqrt(host.size) if name == "sum" else 1
    agree_or_both_refuse(
        lambda: getattr(sheaf, name)(array, axis=axis, keepdims=keepdims), expected, ulps=32, scale=scale
    )


@pytest.mark.parametrize("shape", [(1_000_003,), (70_001, 3), (5, 4099, 7), (1025, 130), (300, 1031)], ids=str)
def test_reductions_of_several_passes_are_exact(shape: tuple[int, ...]) -> None:
    host = np.random.default_rng(3).integers(-(2**31), 2**31, shape, dtype=np.int32)
    for axis in (None, *range(len(shape))):
        for name in ("sum", "max", "argmin"):
            agree(getattr(sheaf, name)(sheaf.asarray(host), axis=axis), getattr(np, name)(host, axis=axis))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_sums_of_many_long_rows_are_exact(dtype: str) -> None:
    host = np.random.default_rng(4).integers(-1000, 1000, (300, 2500)).astype(dtype)
    assert np.array_equal(sheaf.asnumpy(sheaf.sum(sheaf.asarray(host), axis=1)), host.sum(axis=1))


def test_long_sums_stay_accurate_and_take_a_dtype() -> None:
    assert float(sheaf.sum(sheaf.full(2**25, 0.1, dtype="float32"))) == pytest.approx(2**25 * 0.1, rel=1e-5)
    agree(sheaf.sum(sheaf.full(3, 100), dtype="int8"), np.int8(44))


@seeded
@given(
    dtypes,
    dtypes,
    hnp.mutually_broadcastable_shapes(signature=np.matmul.signature, min_side=0, max_side=19, max_dims=2),
    generators,
)
def test_matmul_agrees(one: Any, other: Any, both: Any, rng: Any) -> None:
    left, right = (pair(rng, *each, special=False) for each in zip((one, other), both.input_shapes, strict=True))
    scale = float(np.abs(left[0]).max(initial=1)) * float(np.abs(right[0]).max(initial=1))
    agree(left[1] @ right[1], left[0] @ right[0], ulps=16, scale=scale)


def test_creation_functions_agree() -> None:
    calls: list[Callable[[Any], Any]] = [
        lambda xp: xp.arange(5),
        lambda xp: xp.arange(9, -8, -3, dtype="int8"),
        lambda xp: xp.arange(0.5, 3, 0.3),
        lambda xp: xp.arange(3, 1),
        lambda xp: xp.arange(2**63 - 2, 2**63 + 2, dtype="uint64"),
        lambda xp: xp.linspace(-1, 2, 7, dtype="float32"),
        lambda xp: xp.linspace(1j, 2, 4, endpoint=False),
        lambda xp: xp.linspace(1, 2, 0),
        lambda xp: xp.eye(3, 5, k=3, dtype="bool"),
        lambda xp: xp.eye(4, k=-1),
        lambda xp: xp.zeros((2, 0, 3), dtype="complex64"),
        lambda xp: xp.ones((), dtype="float16"),
        lambda xp: xp.full(3, True),
        lambda xp: xp.full_like(xp.asarray([[1, 2]]), 2.9),
        lambda xp: xp.asarray([xp.asarray(1), xp.asarray(2.5)]),
        lambda xp: xp.stack(xp.meshgrid(xp.arange(2), xp.arange(3), xp.arange(4))),
        lambda xp: xp.vecdot(xp.asarray([[1j, 2], [3, 4]]), xp.asarray([1, 1j])),
    ]
    for index, call in enumerate(calls):
        agree(call(sheaf), call(np), ulps=4, label=f"call {index}")
