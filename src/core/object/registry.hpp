// Finds live objects by id, without keeping them alive. An object adds itself, and removes itself before it is deleted.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "core/object/object.hpp"
#include "core/object/per_process.hpp"

namespace sheaf::detail {

template <class T>
class Registry {
 public:
  void add(std::uint64_t id, T& object) {
    const std::lock_guard lock(mutex_);
    objects_.emplace(id, &object);
  }

  void remove(std::uint64_t id) noexcept {
    const std::lock_guard lock(mutex_);
    objects_.erase(id);
  }

  // Null if the object has gone.
  Ref<T> find(std::uint64_t id) noexcept {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(id);
    return Ref<T>::adopt(found != objects_.end() && found->second->try_retain() ? found->second : nullptr);
  }

  // Visits, without holding the lock, the objects that there are when it starts.
  template <class Visitor>
  void for_each(Visitor visit) {
    const std::uint64_t limit = new_id();
    for (std::uint64_t id = id_after(0); id < limit; id = id_after(id)) {
      if (const Ref<T> object = find(id)) visit(*object);
    }
  }

 private:
  std::uint64_t id_after(std::uint64_t id) {
    const std::lock_guard lock(mutex_);
    const auto next = objects_.upper_bound(id);
    return next != objects_.end() ? next->first : UINT64_MAX;
  }

  std::mutex mutex_;
  std::map<std::uint64_t, T*> objects_;
};

template <class T>
Registry<T>& registry_of() {
  return per_process<Registry<T>>();
}

}  // namespace sheaf::detail
