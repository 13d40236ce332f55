// The extension, bound with nanobind.
#include <sheaf/nanobind.hpp>

#include "axpy.hpp"

NB_MODULE(with_nanobind, module) {
  sheaf::import_into(module);
  module.def("axpy", axpy);
  module.def("is_at_home", is_at_home);
  module.def("delay", delay);
}
