#include "support/version.hpp"

namespace sheaf::detail {

const char* version() { return SHEAF_VERSION; }

}  // namespace sheaf::detail
