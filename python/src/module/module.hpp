// What the parts of the extension module `sheaf._core` share: conversions, errors and waits. All need the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include "engine/operations.hpp"

namespace sheaf::python {

namespace nb = nanobind;
using namespace nb::literals;

// Each adds its part to the module.
void add_conversions(nb::module_& module);
void add_queues(nb::module_& module);
void add_arrays(nb::module_& module);
void add_exchange(nb::module_& module);
void add_extension_table(nb::module_& module);

// Python's `Queue`.
struct QueueObject {
  std::shared_ptr<Queue> queue;
};
const QueueObject* as_queue(nb::handle object);
// From the `device` and `queue` arguments of a function, either of which may be None.
std::shared_ptr<Queue> choose_queue(nb::handle device, nb::handle queue);
nb::object device_object(const sycl::device& device);

// Lets other threads run, and raises KeyboardInterrupt or what the work failed with.
void wait_for(Queue& queue);
// A copy with the caller's memory cannot be abandoned, so this does not answer Ctrl-C.
void copy_and_wait(const Queue& queue, void* destination, const void* source, std::size_t bytes);

// Null if the object is something else.
const Array* as_array(nb::handle object);
const Array& array_from(nb::handle object);
nb::object to_python(Array array);

// A usm_ndarray, or a number of Python's or NumPy's.
std::optional<Input> as_input(nb::handle object);
Input input_from(nb::handle object);
nb::object to_python(const Scalar& scalar);

DType dtype_from(nb::handle object);
nb::handle to_python(DType dtype);
UsmType usm_type_from(nb::handle object);
const char* name_of(UsmType type);
// An integer, or a sequence of them.
Dims dims_from(nb::handle object);
nb::object to_python(const Dims& dims);

// The view that a subscript stands for.
Array subscript(const Array& array, nb::handle key);
// The value of an array of one element.
Scalar only_element(const Array& array);
// Holds a reference to a Python object for an array.
Array import_owned_by(nb::handle owner, void* data, const Dims& shape, const std::int64_t* strides, DType dtype,
                      bool is_writable, Place place);

int get_buffer(PyObject* exporter, Py_buffer* view, int flags);
void release_buffer(PyObject* exporter, Py_buffer* view);

// Called in a handler: sets the Python exception for the C++ one.
void set_python_error() noexcept;

// For functions that Python calls without nanobind in between.
template <class Result, class Action>
Result or_else(Result failure, const Action& action) {
  try {
    return action();
  } catch (const std::exception&) {
    set_python_error();
    return failure;
  }
}

template <class Action>
PyObject* object_or_null(const Action& action) {
  return or_else<PyObject*>(nullptr, [&] { return action().release().ptr(); });
}

}  // namespace sheaf::python
