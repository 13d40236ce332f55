#include "axpy.hpp"

#include <chrono>
#include <thread>

sheaf::usm_ndarray axpy(float a, const sheaf::usm_ndarray& x, const sheaf::usm_ndarray& y) {
  const sycl::queue queue = x.get_queue();
  if (!sheaf::queues_are_compatible(queue, y)) throw std::invalid_argument("x and y must be on one queue");
  if (x.get_shape_vector() != y.get_shape_vector() || !x.is_c_contiguous() || !y.is_c_contiguous()) {
    throw std::invalid_argument("x and y must be contiguous, and have one shape");
  }
  const float* from_x = x.get_data<const float>();
  const float* from_y = y.get_data<const float>();
  sheaf::usm_ndarray result = sheaf::usm_ndarray::empty(x.get_shape_vector(), SHEAF_FLOAT32, x);
  float* to = result.get_data<float>();
  queue.parallel_for(sycl::range<1>(x.get_size()), [=](std::size_t i) { to[i] = a * from_x[i] + from_y[i]; });
  return result;
}

bool is_at_home(const sheaf::usm_ndarray& x) { return x.get_queue().get_device() == x.get_device(); }

void delay(const sheaf::usm_ndarray& x, double seconds) {
  x.get_queue().submit([&](sycl::handler& group) {
    group.host_task([seconds] { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); });
  });
}
