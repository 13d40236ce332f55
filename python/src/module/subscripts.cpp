// Basic indexing: integers, slices, None and an ellipsis.
#include "module/module.hpp"

namespace sheaf::python {
namespace {

class Subscript {
 public:
  explicit Subscript(const Array& source)
      : source_(source), view_{source.block, source.data, source.dtype, source.is_writable, {}, {}} {}

  void keep(int count) {
    for (; count > 0; --count, ++axis_) add(source_.shape[axis_], source_.strides[axis_]);
  }

  void add(std::int64_t length, std::int64_t stride) {
    view_.shape.push_back(length);
    view_.strides.push_back(stride);
  }

  void slice(PyObject* key) {
    Py_ssize_t start = 0, stop = 0, step = 0;
    if (PySlice_Unpack(key, &start, &stop, &step) != 0) throw nb::python_error();
    const Py_ssize_t length = PySlice_AdjustIndices(source_.shape[axis_], &start, &stop, step);
    add(length, source_.strides[axis_] * (length > 1 ? step : 1));
    offset_ += start * source_.strides[axis_++];
  }

  void pick(PyObject* key) {
    const Array* array = as_array(key);
    if (PyIndex_Check(key) == 0 || PyBool_Check(key) ||
        (array != nullptr ? array->shape.size() != 0 || !is_integer(array->dtype) : PySequence_Check(key) != 0)) {
      throw std::out_of_range(std::string("an index is an integer, a slice, None or an ellipsis, not ") +
                              Py_TYPE(key)->tp_name + "; masks and arrays of indices are not supported");
    }
    const Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    if (index == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    const std::int64_t length = source_.shape[axis_];
    if (index < -length || index >= length) {
      throw std::out_of_range("the index " + std::to_string(index) + " is out of bounds for axis " +
                              std::to_string(axis_) + " of length " + std::to_string(length));
    }
    offset_ += (index < 0 ? index + length : index) * source_.strides[axis_++];
  }

  Array finish() {
    keep(source_.shape.size() - axis_);
    if (view_.size() != 0) view_.data += offset_ * view_.item_size();
    return std::move(view_);
  }

 private:
  const Array& source_;
  Array view_;
  int axis_ = 0;
  std::int64_t offset_ = 0;
};

}  // namespace

Array subscript(const Array& array, nb::handle key) {
  PyObject* const only = key.ptr();
  const std::span<PyObject* const> keys =
      PyTuple_Check(only) ? std::span<PyObject* const>(PySequence_Fast_ITEMS(only), PyTuple_GET_SIZE(only))
                          : std::span(&only, 1);
  const auto ellipses = std::ranges::count(keys, Py_Ellipsis);
  const auto used = std::ssize(keys) - ellipses - std::ranges::count(keys, Py_None);
  if (ellipses > 1) throw std::out_of_range("an index can have only one ellipsis");
  if (used > array.shape.size()) {
    throw std::out_of_range("too many indices: " + std::to_string(used) + " for the shape " + array.shape.spelt());
  }
  Subscript view(array);
  for (PyObject* each : keys) {
    if (each == Py_None) {
      view.add(1, 0);
    } else if (each == Py_Ellipsis) {
      view.keep(array.shape.size() - static_cast<int>(used));
    } else if (PySlice_Check(each)) {
      view.slice(each);
    } else {
      view.pick(each);
    }
  }
  return view.finish();
}

}  // namespace sheaf::python
