// The built-in functions, for scalars, `vec`s, swizzles and `marray`s.
#pragma once

#include <sycl/builtins/common.hpp>
#include <sycl/builtins/geometric.hpp>
#include <sycl/builtins/integer.hpp>
#include <sycl/builtins/math.hpp>
#include <sycl/builtins/relational.hpp>
#include <sycl/marray.hpp>
#include <sycl/vec.hpp>
