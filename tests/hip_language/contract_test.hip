// The contract's tests alone, for the modes in which language_test.hip is not built.
#include "contract.hpp"
