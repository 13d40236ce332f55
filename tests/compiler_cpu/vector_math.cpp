// Kernels whose math functions the plug-in writes itself. They are declared in corner_cases.hpp.
#include <sheaf/detail/device_math.hpp>

#include "corner_cases.hpp"

namespace sheaf::test {
namespace {

float quick_power(float x, float y) {
#pragma float_control(precise, off)
  return __builtin_elementwise_pow(x, y);
}

template <class Real>
void approximate(const Arrays& k) {
#pragma float_control(precise, off)
  const Real x = k.in<Real>()[global_x()];
  Real* results = k.out<Real>() + global_x() * approximations;
  results[0] = 3 / x;
  results[1] = x / (x + x);
  results[2] = __builtin_elementwise_sqrt(x);
  results[3] = 5 / __builtin_elementwise_sqrt(x + 1);
}

}  // namespace

RANGE_KERNEL(powers, Arrays) {
  const float x = k.in<float>()[2 * global_x()], y = k.in<float>()[2 * global_x() + 1];
  k.out<float>()[global_x()] = k.number == 0 ? __builtin_powf(x, y) : quick_power(x, y);
}

RANGE_KERNEL(approximate_floats, Arrays) {
  approximate<float>(k);
  const float x = k.in<float>()[global_x()];
  if (k.number == 0) return;
  k.out<float>()[global_x() * approximations + 4] = __sheaf_native_exp2f(x);
  k.out<float>()[global_x() * approximations + 5] = __sheaf_native_exp2f(-x);
}

RANGE_KERNEL(approximate_doubles, Arrays) { approximate<double>(k); }

RANGE_KERNEL(sines, Arrays) {
  k.out<float>()[2 * global_x()] = std::sin(k.in<float>()[global_x()]);
  k.out<float>()[2 * global_x() + 1] = std::cos(k.in<float>()[global_x()]);
}

RANGE_KERNEL(double_powers, Arrays) {
  k.out<double>()[global_x()] = std::pow(k.in<double>()[2 * global_x()], k.in<double>()[2 * global_x() + 1]);
}

RANGE_KERNEL(double_sines, Arrays) {
  const double x = k.in<double>()[global_x()];
  k.out<double>()[2 * global_x()] = std::sin(x);
  k.out<double>()[2 * global_x() + 1] = std::cos(x);
}

}  // namespace sheaf::test
