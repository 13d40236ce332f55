// All of SYCL 2020.
#pragma once

#include <sycl/access.hpp>
#include <sycl/exception.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/property.hpp>
