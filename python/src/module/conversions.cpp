// The module's entry point, and conversions of numbers, types, shapes and errors.
#include <cmath>

#include "module/module.hpp"

namespace sheaf::python {
namespace {

// These are never released.
struct {
  nb::handle dtype, generic, dtypes[dtype_count];
} numpy;

constexpr const char* usm_type_names[] = {"device", "shared", "host"};

Scalar from_integer(PyObject* number) {
  int overflow = 0;
  const std::int64_t small = PyLong_AsLongLongAndOverflow(number, &overflow);
  if (overflow == 0) return Scalar::of(small);
  Scalar scalar{'i', PyLong_AsUnsignedLongLong(number), 0, 0, {}};
  if (PyErr_Occurred() != nullptr) scalar.whole = overflow * (__int128{1} << 65);
  PyErr_Clear();
  scalar.real = PyLong_AsDouble(number);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return scalar;
}

std::optional<Scalar> as_plain_number(PyObject* object) {
  if (PyFloat_Check(object)) return Scalar{'f', 0, PyFloat_AS_DOUBLE(object), 0, {}};
  if (PyBool_Check(object)) return Scalar{'b', object == Py_True ? 1 : 0, object == Py_True ? 1.0 : 0.0, 0, {}};
  if (PyLong_Check(object)) return from_integer(object);
  if (!PyComplex_Check(object)) return std::nullopt;
  return Scalar{'c', 0, PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object), {}};
}

std::int64_t length_from(nb::handle object) {
  const Py_ssize_t length = PyNumber_AsSsize_t(object.ptr(), PyExc_ValueError);
  if (length == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return length;
}

}  // namespace

std::optional<Input> as_input(nb::handle object) {
  if (const Array* array = as_array(object)) return *array;
  if (PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(numpy.generic.ptr())) == 0) {
    return as_plain_number(object.ptr());
  }
  const DType dtype = dtype_from(object.attr("dtype"));
  std::optional<Scalar> scalar = as_plain_number(object.attr("item")().ptr());
  if (scalar) scalar->dtype = dtype;
  return scalar;
}

Input input_from(nb::handle object) {
  if (std::optional<Input> input = as_input(object)) return *input;
  throw WrongType(std::string("expected a usm_ndarray or a number, not ") + Py_TYPE(object.ptr())->tp_name +
                  "; sheaf.asarray makes an array");
}

nb::object to_python(const Scalar& scalar) {
  switch (scalar.kind) {
    case 'b': return nb::bool_(scalar.whole != 0);
    case 'f': return nb::float_(scalar.real);
    case 'c': return nb::handle(reinterpret_cast<PyObject*>(&PyComplex_Type))(scalar.real, scalar.imag);
    default: break;
  }
  if (scalar.whole < 0) return nb::int_(static_cast<std::int64_t>(scalar.whole));
  return nb::int_(static_cast<std::uint64_t>(scalar.whole));
}

DType dtype_from(nb::handle object) {
  const auto* found = std::ranges::find(numpy.dtypes, object.ptr(), &nb::handle::ptr);
  if (found == std::end(numpy.dtypes)) {
    const nb::object dtype = numpy.dtype(object);
    found = std::ranges::find_if(numpy.dtypes, [&](nb::handle each) { return each.equal(dtype); });
    if (found == std::end(numpy.dtypes)) {
      throw WrongType(std::string("a usm_ndarray cannot have the dtype ") + nb::str(dtype).c_str());
    }
  }
  return static_cast<DType>(found - numpy.dtypes);
}

nb::handle to_python(DType dtype) { return numpy.dtypes[static_cast<int>(dtype)]; }

UsmType usm_type_from(nb::handle object) {
  if (object.is_none()) return UsmType::device;
  for (const UsmType type : {UsmType::device, UsmType::shared, UsmType::host}) {
    if (PyUnicode_Check(object.ptr()) && PyUnicode_CompareWithASCIIString(object.ptr(), name_of(type)) == 0)
      return type;
  }
  throw std::invalid_argument(std::string("usm_type is 'device', 'shared' or 'host', not ") + nb::repr(object).c_str());
}

const char* name_of(UsmType type) { return usm_type_names[static_cast<int>(type)]; }

Dims dims_from(nb::handle object) {
  const Array* array = as_array(object);
  if (PySequence_Check(object.ptr()) == 0 || (array != nullptr && array->shape.size() == 0))
    return {length_from(object)};
  Dims dims;
  for (const nb::handle length : object) dims.push_back(length_from(length));
  return dims;
}

nb::object to_python(const Dims& dims) {
  nb::list values;
  for (const std::int64_t value : dims) values.append(value);
  return nb::tuple(values);
}

void set_python_error() noexcept {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const WrongType& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } catch (const NoRoom& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::invalid_argument& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const std::out_of_range& error) {
    PyErr_SetString(PyExc_IndexError, error.what());
  } catch (const std::overflow_error& error) {
    PyErr_SetString(PyExc_OverflowError, error.what());
  } catch (const sycl::exception& error) {
    PyErr_SetString(error.code() == sycl::errc::memory_allocation ? PyExc_MemoryError : PyExc_RuntimeError,
                    error.what());
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

void add_conversions(nb::module_& module) {
  const nb::module_ package = nb::module_::import_("numpy");
  numpy.dtype = nb::object(package.attr("dtype")).release();
  numpy.generic = nb::object(package.attr("generic")).release();
  for (int index = 0; index < dtype_count; ++index)
    numpy.dtypes[index] = numpy.dtype(dtype_facts[index].name).release();

  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception&) {
      set_python_error();
    }
  });
  module.def("as_dtype", [](nb::handle object) { return to_python(dtype_from(object)); }, "dtype"_a.none());
  module.def("as_shape", [](nb::handle object) { return to_python(dims_from(object)); });
}

}  // namespace sheaf::python

NB_MODULE(_core, module) {
  using namespace sheaf::python;
  // A daemon thread may hold arrays at exit. `live_objects` and `sheaf check` are what find leaks.
  nb::set_leak_warnings(false);
  add_conversions(module);
  add_queues(module);
  add_arrays(module);
  add_exchange(module);
  add_extension_table(module);
}
