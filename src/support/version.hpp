#pragma once

namespace sheaf::detail {

// The release, as in "0.1.0".
const char* version();

}  // namespace sheaf::detail
