// The parts of oneMKL's SYCL interface that Sheaf has. See docs/libraries.md.
#pragma once

#include <oneapi/mkl/blas.hpp>
#include <oneapi/mkl/dfti.hpp>
#include <oneapi/mkl/lapack.hpp>
#include <oneapi/mkl/rng.hpp>
