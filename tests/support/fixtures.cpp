#include "support/fixtures.hpp"

#include "core/process/root.hpp"
#include "core/process/shutdown.hpp"
#include "core/schedule/timelines.hpp"
#include "faces/sycl/bridge.hpp"
#include "support/test_backend.hpp"

namespace sheaf::testing {

std::optional<sycl::device> find_device(const std::string& backend, unsigned index) {
  for (const auto& adapter : detail::Root::get().adapters()) {
    if (adapter->backend().name != backend || index >= adapter->devices().size()) continue;
    return sycl::detail::wrap(*adapter->devices()[index]);
  }
  return std::nullopt;
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names{"test"};
  for (const auto& backend : detail::backend::built_in_backends()) names.emplace_back(backend.name);
  return names;
}

std::string live_objects_text() {
  detail::settle();
  std::string text;
  const auto counts = detail::count_objects();
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts[kind].live() == 0) continue;
    text.append(text.empty() ? "" : ", ").append(detail::name_of(static_cast<detail::Kind>(kind)));
    text.append(": ").append(std::to_string(counts[kind].live()));
  }
  return text;
}

void OnDevice::SetUp() {
  const std::optional<sycl::device> found = find_device(GetParam());
  if (!found) GTEST_SKIP() << "there is no " << GetParam() << " device here";
#ifndef __SHEAF_PLUGIN__
  if (!sycl::detail::unwrap(*found).capabilities().runs_spans)
    GTEST_SKIP() << "these tests were built without the plug-in";
#endif
}

Gate::Gate(const sycl::queue& queue) {
  task = queue.submit(
      [&](sycl::handler& group) { group.host_task([opened = opened_.get_future().share()] { opened.wait(); }); });
}

sycl::async_handler collect_into(std::vector<std::string>& messages) {
  return [&messages](const sycl::exception_list& errors) {
    for (const std::exception_ptr& error : errors) messages.push_back(detail::message_of(error));
  };
}

bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() == sycl::info::event_command_status::complete;
}

}  // namespace sheaf::testing

int main(int argc, char** argv) {
  sheaf::detail::Root::start_with(sheaf::testing::test_backend());
  ::testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  return RUN_ALL_TESTS();
}
