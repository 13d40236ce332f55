// What the copies of a `sycl::buffer` share: a part of some storage, and what it owes the host when it goes.
#pragma once

#include <functional>
#include <memory>

#include <sycl/detail/buffer_core.hpp>

#include "core/schedule/storage.hpp"

namespace sycl::detail {

class Buffer : public sheaf::detail::Object {
 public:
  static constexpr sheaf::detail::Rank rank = sheaf::detail::Rank::queue;

  Buffer(std::size_t bytes, std::size_t alignment, host_source source, const property_list& properties);

  sheaf::detail::Storage& storage() const { return *storage_; }
  // In the storage's bytes.
  std::size_t begin() const { return begin_; }
  std::size_t end() const { return end_; }
  virtual bool is_sub_buffer() const { return false; }
  const property_list& properties() const { return properties_; }
  // The storage's copy in host memory, or null if there is no room for one. Asking does not pin the user's memory, so
  // the copy still moves if the user no longer wants results there.
  virtual void* host_copy() const;

  void describe(sheaf::detail::Description& description) const override;

  void set_final_data(std::function<void(const void*)> write);
  void set_write_back(bool enabled);

 protected:
  Buffer(const Buffer& parent, std::size_t offset, std::size_t bytes);

 private:
  // Waits and writes back while the whole object is still there, and then deletes it.
  void destroy() noexcept override;
  void write_back();
  bool may_spare_host_memory() const;
  void spare_host_memory();

  sheaf::detail::Owned<sheaf::detail::Storage, rank> storage_;
  const std::size_t begin_ = 0;
  const std::size_t end_;
  const property_list properties_;
  const host_source source_;
  std::function<void(const void*)> final_data_;
  bool writes_back_ = true;
  bool has_spared_host_memory_ = false;
};

}  // namespace sycl::detail
