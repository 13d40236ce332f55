// sycl::group: the work-group of the calling work-item, and its barrier.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/h_item.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

// An asynchronous copy is made at once, each work-item doing its share, so waiting for it is a barrier.
class device_event {
 public:
  device_event() = delete;

  void wait() noexcept { __sheaf_group_barrier(); }

 private:
  friend struct detail::builder;

  explicit device_event(std::nullptr_t) {}
};

template <int Dimensions = 1>
class group {
  using place = detail::work_item<Dimensions>;

 public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  group() = delete;

  id_type get_group_id() const noexcept { return id_; }
  id_type get_local_id() const noexcept { return place::local_id(); }
  range_type get_local_range() const noexcept { return size_; }
  range_type get_group_range() const noexcept { return count_; }
  range_type get_max_local_range() const noexcept { return size_; }

  std::size_t get_group_id(int dimension) const noexcept { return get_group_id()[dimension]; }
  std::size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  std::size_t get_local_range(int dimension) const noexcept { return get_local_range()[dimension]; }
  std::size_t get_group_range(int dimension) const noexcept { return get_group_range()[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return get_group_id(dimension); }

  std::size_t get_group_linear_id() const noexcept { return detail::linearize(get_group_id(), get_group_range()); }
  std::size_t get_local_linear_id() const noexcept { return detail::linearize(get_local_id(), get_local_range()); }
  std::size_t get_group_linear_range() const noexcept { return get_group_range().size(); }
  std::size_t get_local_linear_range() const noexcept { return get_local_range().size(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  template <class Function>
  void parallel_for_work_item(const Function& function) const noexcept {
    run_items([&](bool is_spread) {
      for_each_item(size_, is_spread ? share::own_item : share::all,
                    [&](const auto& own) { function(make_h_item(own, own)); });
    });
  }

  template <class Function>
  void parallel_for_work_item(range_type logical_range, const Function& function) const noexcept {
    run_items([&](bool is_spread) {
      for_each_item(logical_range, is_spread ? share::own_stride : share::all, [&](const auto& logical) {
        function(make_h_item(logical, detail::builder::make<item<Dimensions, false>>(logical.get_id() % size_, size_)));
      });
    });
  }

  // The stride applies to the side that is in global memory.
  template <class Target, class Source>
  device_event async_work_group_copy(Target target, Source source, std::size_t count,
                                     std::size_t stride = 1) const noexcept {
    constexpr bool gathers = Target::address_space == access::address_space::local_space;
    const auto copy = [&](bool is_spread) {
      for (std::size_t i = is_spread ? get_local_linear_id() : 0; i < count;
           i += is_spread ? get_local_linear_range() : 1) {
        target.get()[gathers ? i : i * stride] = source.get()[gathers ? i * stride : i];
      }
    };
    if (leader_only_) {
      run_items(copy);
    } else if (detail::on_gpu() || leader()) {
      copy(detail::on_gpu());
    }
    return detail::builder::make<device_event>(nullptr);
  }

  template <class... Events>
  void wait_for(Events...) const noexcept {
    static_assert((std::is_same_v<Events, device_event> && ...), "wait_for takes device_events");
    __sheaf_group_barrier();
  }

  friend bool operator==(const group& left, const group& right) noexcept {
    return left.id_ == right.id_ && left.count_ == right.count_ && left.size_ == right.size_;
  }
  friend bool operator!=(const group& left, const group& right) noexcept { return !(left == right); }

  // The spellings of SYCL 1.2.1.
  id_type get_id() const noexcept { return get_group_id(); }
  std::size_t get_id(int dimension) const noexcept { return get_group_id(dimension); }
  std::size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return count_ * size_; }
  std::size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, fence_scope);
  }

 private:
  friend struct detail::builder;

  explicit group(bool leader_only) : leader_only_(leader_only) {}

  static h_item<Dimensions> make_h_item(const item<Dimensions, false>& logical,
                                        const item<Dimensions, false>& physical) {
    return detail::builder::make<h_item<Dimensions>>(logical, physical);
  }

  // Which points of a range the calling work-item takes.
  enum class share { all, own_item, own_stride };

  template <class Loop>
  static void run_items(const Loop& loop) {
    if (!detail::on_gpu()) return loop(false);
    __sheaf_each_work_item([](const void* state, bool is_spread) { (*static_cast<const Loop*>(state))(is_spread); },
                           &loop);
  }

  template <int Dimension = 0, class Function>
  void for_each_item(const range_type& size, share taken, const Function& function, id_type index = {}) const {
    const std::size_t first = taken == share::all ? 0 : place::local_id()[Dimension];
    const std::size_t step = taken == share::all ? 1 : size_[Dimension];
    for (std::size_t i = first; taken == share::own_item || i < size[Dimension]; i += step) {
      index[Dimension] = i;
      if constexpr (Dimension + 1 < Dimensions) {
        for_each_item<Dimension + 1>(size, taken, function, index);
      } else {
        function(detail::builder::make<item<Dimensions, false>>(index, size));
      }
      if (taken == share::own_item) break;
    }
  }

  // Kept, so that a copy describes the same group wherever it goes. Those that are not used cost nothing.
  id_type id_ = place::group_id();
  range_type count_ = place::group_range();
  range_type size_ = place::local_range();
  // In a hierarchical kernel the leader alone runs, so its variables are the group's, and it loops over the others.
  // On a GPU the plug-in gives the loops to the whole group, and keeps that meaning.
  bool leader_only_;
};

template <class T>
struct is_group : std::false_type {};
template <int Dimensions>
struct is_group<group<Dimensions>> : std::true_type {};
template <>
struct is_group<sub_group> : std::true_type {};
template <class T>
inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {

template <class Group, class Result>
using if_group = std::enable_if_t<is_group_v<Group>, Result>;

template <class Group>
inline constexpr bool is_sub_group = std::is_same_v<Group, sub_group>;

template <class Group>
void barrier() noexcept {
  if constexpr (is_sub_group<Group>) {
    __sheaf_sub_group_barrier(all_lanes);
  } else {
    __sheaf_group_barrier();
  }
}

class lane_group;
template <class Group>
inline constexpr bool is_lane_group = std::is_base_of_v<lane_group, Group>;

template <class Group>
void barrier([[maybe_unused]] const Group& members) noexcept {
  if constexpr (is_lane_group<Group>) {
    __sheaf_sub_group_barrier(members.mask());
  } else {
    barrier<Group>();
  }
}

}  // namespace detail

template <class Group>
detail::if_group<Group, void> group_barrier(Group members) {
  detail::barrier(members);
}

template <class Group>
detail::if_group<Group, void> group_barrier(Group members, memory_scope scope) {
  if (scope > Group::fence_scope) atomic_fence(memory_order::release, scope);
  detail::barrier(members);
  if (scope > Group::fence_scope) atomic_fence(memory_order::acquire, scope);
}

// A variable of a hierarchical kernel that each work-item has its own instance of.
template <class T, int Dimensions = 1>
class private_memory {
 public:
  private_memory(const group<Dimensions>&) {
    if constexpr (!std::is_trivially_default_constructible_v<T>) {
      for (std::size_t i = 0; i < count(); ++i) ::new (values_ + i) element;
    }
  }
  ~private_memory() {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (std::size_t i = 0; i < count(); ++i) values_[i].~element();
    }
  }

  T& operator()(const h_item<Dimensions>& owner) {
    return values_[is_own() ? 0 : owner.get_physical_local().get_linear_id()].value;
  }

 private:
  // `T` may be an array.
  struct element {
    T value;
  };

  bool is_own() const { return detail::on_gpu() && __sheaf_is_private(this, sizeof(*this)); }
  std::size_t count() const { return is_own() ? 1 : sheaf::detail::max_group_size; }

  union {
    element values_[sheaf::detail::max_group_size];
  };
};

}  // namespace sycl
