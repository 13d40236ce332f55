// sycl::kernel_handler: the optional last parameter of a kernel, through which it reads specialization constants.
#pragma once

#include <sycl/detail/index_array.hpp>
#include <sycl/detail/specialization_values.hpp>

namespace sycl {

class kernel_handler {
 public:
  template <auto& Id>
  detail::specialization_t<Id> get_specialization_constant() const {
    return values_->get<Id>();
  }

 private:
  friend struct detail::builder;

  explicit kernel_handler(const detail::specialization_values* values) : values_(values) {}

  const detail::specialization_values* values_;
};

}  // namespace sycl
