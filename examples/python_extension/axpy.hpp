// The extension's functions, which do not depend on the library that binds them.
#pragma once

#include <sheaf/python.hpp>

// A new array of `a * x + y`. It returns as soon as its kernel has been submitted.
sheaf::usm_ndarray axpy(float a, const sheaf::usm_ndarray& x, const sheaf::usm_ndarray& y);

// Whether the array's queue is on the array's device. Neither getter leaves anything to release.
bool is_at_home(const sheaf::usm_ndarray& x);

// Holds the array's queue up for a while, as slow work on the host would.
void delay(const sheaf::usm_ndarray& x, double seconds);
