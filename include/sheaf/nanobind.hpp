// Lets functions that nanobind binds take and return `sheaf::usm_ndarray`.
#pragma once

#include <nanobind/nanobind.h>

#include <sheaf/python.hpp>

namespace sheaf {

// Call it first in NB_MODULE. It imports `sheaf`, and has `python_error` pass its exception on.
SHEAF_LOCAL inline void import_into(nanobind::module_& /*extension*/) {
  if (sheaf_python_import() == nullptr) throw nanobind::python_error();
  nanobind::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const python_error&) {
      return;
    }
  });
}

}  // namespace sheaf

template <>
struct nanobind::detail::type_caster<sheaf::usm_ndarray> {
  NB_TYPE_CASTER(sheaf::usm_ndarray, const_name("sheaf.usm_ndarray"))

  template <class Flags>
  bool from_python(handle source, Flags /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      if (!sheaf::usm_ndarray::check(source.ptr())) return false;
      value = sheaf::usm_ndarray(source.ptr());
      return true;
    } catch (const sheaf::python_error&) {
      PyErr_Clear();
      return false;
    }
  }

  static handle from_cpp(const sheaf::usm_ndarray& array, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return handle(array.ptr() != nullptr ? array.ptr() : Py_None).inc_ref();
  }
};
