// The extension, bound with pybind11.
#include <sheaf/pybind11.hpp>

#include "axpy.hpp"

PYBIND11_MODULE(with_pybind11, module) {
  sheaf::import_into(module);
  module.def("axpy", axpy);
  module.def("is_at_home", is_at_home);
  module.def("delay", delay);
}
