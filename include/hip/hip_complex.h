// Complex numbers as vectors of two, with the real part in `x`.
#pragma once
#if defined(__cplusplus) && __cplusplus < 201703L
#pragma GCC system_header /* No warnings for the syntax of C++17, which compilers take anyway. */
#endif

#include <cmath>

#include <hip/hip_vector_types.h>

using hipFloatComplex = float2;
using hipDoubleComplex = double2;
using hipComplex = hipFloatComplex;

#define SHEAF_COMPLEX_FAMILY(C, T, f)                                                                  \
  SHEAF_ANY_FUNCTION C make_##C(T real, T imaginary) { return {real, imaginary}; }                     \
  SHEAF_ANY_FUNCTION T hipCreal##f(C z) { return z.x; }                                                \
  SHEAF_ANY_FUNCTION T hipCimag##f(C z) { return z.y; }                                                \
  SHEAF_ANY_FUNCTION C hipConj##f(C z) { return {z.x, -z.y}; }                                         \
  SHEAF_ANY_FUNCTION T hipCsqabs##f(C z) { return z.x * z.x + z.y * z.y; }                             \
  SHEAF_ANY_FUNCTION T hipCabs##f(C z) { return std::sqrt(hipCsqabs##f(z)); }                          \
  SHEAF_ANY_FUNCTION C hipCadd##f(C p, C q) { return {p.x + q.x, p.y + q.y}; }                         \
  SHEAF_ANY_FUNCTION C hipCsub##f(C p, C q) { return {p.x - q.x, p.y - q.y}; }                         \
  SHEAF_ANY_FUNCTION C hipCmul##f(C p, C q) { return {p.x * q.x - p.y * q.y, p.y * q.x + p.x * q.y}; } \
  SHEAF_ANY_FUNCTION C hipCfma##f(C p, C q, C r) { return hipCadd##f(hipCmul##f(p, q), r); }           \
  SHEAF_ANY_FUNCTION C hipCdiv##f(C p, C q) {                                                          \
    const C product = hipCmul##f(p, hipConj##f(q));                                                    \
    return {product.x / hipCsqabs##f(q), product.y / hipCsqabs##f(q)};                                 \
  }
SHEAF_COMPLEX_FAMILY(hipFloatComplex, float, f)
SHEAF_COMPLEX_FAMILY(hipDoubleComplex, double, )
#undef SHEAF_COMPLEX_FAMILY

SHEAF_ANY_FUNCTION hipComplex make_hipComplex(float real, float imaginary) { return {real, imaginary}; }
SHEAF_ANY_FUNCTION hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return {z.x, z.y}; }
SHEAF_ANY_FUNCTION hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return {z.x, z.y}; }
