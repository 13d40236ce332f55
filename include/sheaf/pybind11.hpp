// Lets functions that pybind11 binds take and return `sheaf::usm_ndarray`.
#pragma once

#include <pybind11/pybind11.h>

#include <sheaf/python.hpp>

namespace sheaf {

// Call it first in PYBIND11_MODULE. It imports `sheaf`, and has `python_error` pass its exception on.
SHEAF_LOCAL inline void import_into(pybind11::module_& /*extension*/) {
  if (sheaf_python_import() == nullptr) throw pybind11::error_already_set();
  pybind11::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const python_error&) {
      return;
    }
  });
}

}  // namespace sheaf

namespace PYBIND11_NAMESPACE {

template <>
struct detail::type_caster<sheaf::usm_ndarray> {
  PYBIND11_TYPE_CASTER(sheaf::usm_ndarray, const_name("sheaf.usm_ndarray"));

  bool load(handle source, bool /*convert*/) {
    if (!sheaf::usm_ndarray::check(source.ptr())) return false;
    value = sheaf::usm_ndarray(source.ptr());
    return true;
  }

  static handle cast(const sheaf::usm_ndarray& array, return_value_policy /*policy*/, handle /*parent*/) {
    return handle(array.ptr() != nullptr ? array.ptr() : Py_None).inc_ref();
  }
};

}  // namespace PYBIND11_NAMESPACE
