// The ledger, as users' tests see it.
#include <sheaf/live_objects.hpp>

#include "core/object/ledger.hpp"
#include "core/process/shutdown.hpp"
#include "core/schedule/timelines.hpp"

namespace sheaf {

detail::fixed_array<object_count> detail::count_objects(when moment) {
  if (moment == when::settled) detail::settle();
  std::vector<object_count> counts;
  for (const detail::ledger::Count& count : detail::count_objects()) {
    counts.push_back({detail::name_of(static_cast<detail::Kind>(counts.size())), count.created, count.destroyed});
  }
  return fixed_array<object_count>(counts);
}

}  // namespace sheaf
