// Kernels that are compiled with -ffp-model=fast, which keeps infinities. They are declared in corner_cases.hpp.
#include <cmath>

#include "corner_cases.hpp"

namespace sheaf::test {
namespace {

template <class Real>
void fast_functions(const Arrays& k) {
  const Real x = k.in<Real>()[global_x()];
  const Real inverse = 1 / std::sqrt(x + x);
  Real* results = k.out<Real>() + 3 * global_x();
  results[0] = std::tanh(-x);
  results[1] = 3 / (x * std::sqrt(x));
  results[2] = inverse * static_cast<Real>(k.number + 5) * inverse * inverse;
}

}  // namespace

RANGE_KERNEL(fast_floats, Arrays) { fast_functions<float>(k); }

RANGE_KERNEL(fast_doubles, Arrays) { fast_functions<double>(k); }

}  // namespace sheaf::test
