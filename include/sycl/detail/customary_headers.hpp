// Standard headers that SYCL does not promise, but that programs use without including them because DPC++ does.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <numeric>
