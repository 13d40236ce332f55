#pragma once

namespace sheaf::detail {

// The release, as in "0.2.0".
const char* version();

}  // namespace sheaf::detail
