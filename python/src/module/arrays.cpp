// The class `usm_ndarray`, the elementwise functions, and the primitives that the rest of the package is written in.
// Operators are type slots, which Python calls with the least overhead. Other methods are in sheaf/_methods.py.
#include "module/module.hpp"

namespace sheaf::python {
namespace {

nb::handle array_type;

// Sequences are refused rather than left to Python, which would repeat a list or call the two unequal.
std::optional<Input> as_operand(PyObject* object) {
  std::optional<Input> input = as_input(object);
  return input || PySequence_Check(object) == 0 || PyUnicode_Check(object) ? input : input_from(object);
}

PyObject* operate(Op op, PyObject* left, PyObject* right, bool is_in_place) {
  return object_or_null([&] {
    const std::optional<Input> x = as_operand(left), y = as_operand(right);
    if (!x || !y) return nb::borrow(Py_NotImplemented);
    if (!is_in_place) return to_python(apply(op, *x, *y));
    apply_in_place(op, array_from(left), *y);
    return nb::borrow(left);
  });
}

template <Op Which>
PyObject* unary(PyObject* operand) {
  return object_or_null([&] { return to_python(apply(Which, array_from(operand), array_from(operand))); });
}

template <Op Which, bool IsInPlace>
PyObject* binary(PyObject* left, PyObject* right) {
  return operate(Which, left, right, IsInPlace);
}

template <bool IsInPlace>
PyObject* power(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? operate(Op::pow, base, exponent, IsInPlace) : Py_NewRef(Py_NotImplemented);
}

PyObject* rich_compare(PyObject* left, PyObject* right, int which) {
  constexpr Op ops[] = {Op::less, Op::less_equal, Op::equal, Op::not_equal, Op::greater, Op::greater_equal};
  return operate(ops[which], left, right, false);
}

PyObject* get_item(PyObject* self, PyObject* key) {
  return object_or_null([&] { return to_python(subscript(array_from(self), key)); });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  return or_else(-1, [&] {
    if (value == nullptr) throw WrongType("the elements of an array cannot be deleted");
    const Array target = subscript(array_from(self), key);
    if (const std::optional<Input> input = as_input(value)) return assign(target, *input), 0;
    const nb::object source = nb::module_::import_("sheaf").attr("asarray")(
        nb::handle(value), "dtype"_a = to_python(target.dtype), "queue"_a = QueueObject{target.block->queue()});
    return assign(target, array_from(source)), 0;
  });
}

template <class Function>
PyType_Slot slot(int which, Function* function) {
  return {which, reinterpret_cast<void*>(function)};
}

#define SHEAF_OPERATOR(name, op) \
  slot(Py_nb_##name, binary<Op::op, false>), slot(Py_nb_inplace_##name, binary<Op::op, true>)
const PyType_Slot slots[] = {SHEAF_OPERATOR(add, add),
                             SHEAF_OPERATOR(subtract, subtract),
                             SHEAF_OPERATOR(multiply, multiply),
                             SHEAF_OPERATOR(true_divide, divide),
                             SHEAF_OPERATOR(floor_divide, floor_divide),
                             SHEAF_OPERATOR(remainder, remainder),
                             SHEAF_OPERATOR(and, bitwise_and),
                             SHEAF_OPERATOR(or, bitwise_or),
                             SHEAF_OPERATOR(xor, bitwise_xor),
                             SHEAF_OPERATOR(lshift, bitwise_left_shift),
                             SHEAF_OPERATOR(rshift, bitwise_right_shift),
                             slot(Py_nb_power, power<false>),
                             slot(Py_nb_inplace_power, power<true>),
                             slot(Py_nb_negative, unary<Op::negative>),
                             slot(Py_nb_positive, unary<Op::positive>),
                             slot(Py_nb_absolute, unary<Op::abs>),
                             slot(Py_nb_invert, unary<Op::bitwise_invert>),
                             slot(Py_tp_richcompare, rich_compare),
                             slot(Py_mp_subscript, get_item),
                             slot(Py_mp_ass_subscript, set_item),
                             slot(Py_bf_getbuffer, get_buffer),
                             slot(Py_bf_releasebuffer, release_buffer),
                             {0, nullptr}};
#undef SHEAF_OPERATOR

Array make_empty(nb::handle shape, nb::handle dtype, nb::handle device, nb::handle queue, nb::handle usm_type) {
  const Dims dims = dims_from(shape);
  return Array::allocate(dims, dtype_from(dtype), {choose_queue(device, queue), usm_type_from(usm_type)});
}

void add_class(nb::module_& module) {
  nb::class_<Array> type(module, "usm_ndarray", nb::type_slots(slots), nb::is_final(), nb::is_weak_referenceable(),
                         nb::pooled(),
                         "An array in a device's, shared or host memory. A new one's elements are unset.");
  array_type = type;
  type.def(
      "__init__",
      [](Array* self, nb::handle shape, nb::handle dtype, nb::handle device, nb::handle queue, nb::handle usm_type) {
        new (self) Array(make_empty(shape, dtype, device, queue, usm_type));
      },
      "shape"_a, "dtype"_a.none() = nb::none(), nb::kw_only(), "device"_a.none() = nb::none(),
      "queue"_a.none() = nb::none(), "usm_type"_a.none() = nb::none());
  type.def("item", [](const Array& self) { return to_python(only_element(self)); }, "The only element, as a number.");

  using Self = const Array&;
  const auto property = [&](const char* name, nb::object (*get)(Self)) { type.def_prop_ro(name, get); };
  property("shape", [](Self self) { return to_python(self.shape); });
  property("strides", [](Self self) { return to_python(self.strides); });
  property("ndim", [](Self self) { return nb::cast(self.shape.size()); });
  property("size", [](Self self) { return nb::cast(self.size()); });
  property("itemsize", [](Self self) { return nb::cast(self.item_size()); });
  property("nbytes", [](Self self) { return nb::cast(self.size() * self.item_size()); });
  property("dtype", [](Self self) { return nb::borrow(to_python(self.dtype)); });
  property("usm_type", [](Self self) { return nb::cast(name_of(self.place().type)); });
  property("device", [](Self self) { return device_object(self.queue().device()); });
  property("queue", [](Self self) { return nb::cast(QueueObject{self.block->queue()}); });
  property("is_c_contiguous", [](Self self) { return nb::cast(self.is_contiguous()); });
  property("is_f_contiguous", [](Self self) { return nb::cast(self.is_contiguous(Order::fortran)); });
  property("is_writable", [](Self self) { return nb::cast(self.is_writable); });
  property("T", [](Self self) { return to_python(self.transposed()); });
}

void add_function(nb::module_& module, const char* name, Op op, int operands) {
  const char* doc = "The elementwise function of this name in the Array API standard.";
  const auto of_one = [op](nb::handle x) { return to_python(apply(op, input_from(x), input_from(x))); };
  const auto of_two = [op](nb::handle x, nb::handle y) { return to_python(apply(op, input_from(x), input_from(y))); };
  operands == 1 ? module.def(name, of_one, doc) : module.def(name, of_two, doc);
}

// The bits for None, an axis or a sequence of them.
std::uint32_t axes_from(nb::handle object, int dimensions) {
  if (object.is_none()) return static_cast<std::uint32_t>((std::uint64_t{1} << dimensions) - 1);
  std::uint32_t axes = 0;
  for (const std::int64_t axis : dims_from(object)) {
    if (axis < -dimensions || axis >= dimensions) {
      const nb::object error = nb::module_::import_("numpy.exceptions").attr("AxisError")(axis, dimensions);
      PyErr_SetObject(error.type().ptr(), error.ptr());
      throw nb::python_error();
    }
    const std::uint32_t bit = 1U << (axis < 0 ? axis + dimensions : axis);
    if ((axes & bit) != 0) throw std::invalid_argument("the axis " + std::to_string(axis) + " is repeated");
    axes |= bit;
  }
  return axes;
}

nb::object make_view(nb::handle array, nb::handle shape, nb::handle strides, bool may_write) {
  Array view = array_from(array);
  view.shape = dims_from(shape);
  checked_bytes(view.shape, view.dtype);
  view.strides = strides.is_none() ? contiguous_strides(view.shape, Order::c) : dims_from(strides);
  view.is_writable &= may_write;
  return to_python(std::move(view));
}

// These trust the package's Python code, which checks what users pass.
void add_primitives(nb::module_& module) {
  using nb::handle;
  module.def("view", make_view, "x"_a, "shape"_a, "strides"_a.none(), "may_write"_a = true);
  module.def("part", [](handle x, int which) { return to_python(array_from(x).part(which)); });
  module.def("converted", [](handle x, handle dtype) {
    Array result = Array::allocate(array_from(x).shape, dtype_from(dtype), array_from(x).place());
    assign(result, array_from(x));
    return to_python(std::move(result));
  });
  module.def("count_up", [](handle x, handle start, handle step) {
    count_up(array_from(x), input_from(start).scalar, input_from(step).scalar);
  });
  module.def("multiply_matrices",
             [](handle x, handle y) { return to_python(multiply_matrices(array_from(x), array_from(y))); });
  using kernels::Code;
  for (const auto& row : {std::pair("fold_sum", Code::add), std::pair("fold_prod", Code::multiply),
                          std::pair("fold_max", Code::maximum), std::pair("fold_min", Code::minimum)}) {
    module.def(
        row.first,
        [code = row.second](handle x, handle axis, handle keepdims) {
          const Array& source = array_from(x);
          return to_python(reduce(code, source, axes_from(axis, source.shape.size()), bool(nb::bool_(keepdims))));
        },
        "x"_a, "axis"_a.none(), "keepdims"_a);
  }
}

}  // namespace

const Array* as_array(nb::handle object) {
  return object.type().is(array_type) && nb::inst_ready(object) ? nb::inst_ptr<Array>(object) : nullptr;
}

const Array& array_from(nb::handle object) {
  if (const Array* array = as_array(object)) return *array;
  throw WrongType(std::string("expected a usm_ndarray, not ") + Py_TYPE(object.ptr())->tp_name +
                  "; sheaf.asarray makes one");
}

nb::object to_python(Array array) {
  nb::object object = nb::inst_alloc(array_type);
  new (nb::inst_ptr<Array>(object)) Array(std::move(array));
  nb::inst_mark_ready(object);
  return object;
}

void add_arrays(nb::module_& module) {
  add_class(module);
  add_primitives(module);
#define SHEAF_ROW(name, operands, ...) add_function(module, #name, Op::name, operands);
  SHEAF_OPERATIONS(SHEAF_ROW)
#undef SHEAF_ROW
  module.def(
      "where",
      [](nb::handle condition, nb::handle x, nb::handle y) {
        return to_python(where(array_from(condition), input_from(x), input_from(y)));
      },
      "The second argument's elements where the first's are true, and the third's elsewhere.");
}

}  // namespace sheaf::python
