// Uses each interface that passes a list or a text. It is compiled once for each set of libstdc++'s flags, as the
// namespace VARIANT, and all copies are linked into one program.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include <sheaf/live_objects.hpp>
#include <sycl/sycl.hpp>

#define CHECK(...) check((__VA_ARGS__), __LINE__)

namespace VARIANT {
namespace {

namespace graphs = sycl::ext::oneapi::experimental;
namespace info = sycl::info;

void check(bool holds, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: the check failed\n", __FILE__, line);
  std::exit(1);
}

template <class T>
bool has(const std::vector<T>& values, const T& wanted) {
  return std::find(values.begin(), values.end(), wanted) != values.end();
}

void use_devices() {
  const sycl::device device(sycl::aspect_selector(sycl::aspect::cpu));
  const sycl::platform platform = device.get_platform();
  CHECK(has(sycl::device::get_devices(), device));
  CHECK(has(sycl::platform::get_platforms(), platform));
  CHECK(has(platform.get_devices(), device));
  CHECK(has(device.get_info<info::device::aspects>(), sycl::aspect::cpu));
  CHECK(device.get_info<info::device::profile>() == "FULL_PROFILE");
  CHECK(platform.get_info<info::platform::vendor>() == "Sheaf");
  const std::string extension = device.get_info<info::device::extensions>().at(0);
  CHECK(extension.rfind("cl_", 0) == 0 && device.has_extension(extension) && platform.has_extension(extension));

  const sycl::context context(std::vector{device});
  CHECK(context.get_devices() == std::vector{device});
  CHECK(context.get_info<info::context::devices>() == std::vector{device});
}

class Category : public std::error_category {
  const char* name() const noexcept override { return "ours"; }
  std::string message(int value) const override {
    return "a text that is too long to be inline: " + std::to_string(value);
  }
};

void use_errors() {
  const Category category;
  const std::string text = "a text that is too long to be inline: 7";
  CHECK(sycl::exception(7, category).what() == text);
  CHECK(sycl::exception(7, category, text).what() == text);
  CHECK(sycl::exception(sycl::context(), sycl::errc::invalid, text).what() == text);
  CHECK(sycl::make_error_code(sycl::errc::memory_allocation).message() == "out of memory");

  sycl::exception_list kept;
  sycl::queue queue([&](const sycl::exception_list& errors) { kept = errors; });
  std::vector<sycl::event> events;
  events.reserve(2);
  for (int count = 0; count < 2; ++count) {
    events.push_back(queue.submit([&](sycl::handler& group) {
      group.depends_on(events);
      group.host_task([&] { throw sycl::exception(sycl::errc::runtime, text); });
    }));
  }
  sycl::event::wait(events);
  CHECK(events.back().get_wait_list().empty());
  sycl::event::wait_and_throw(events);
  CHECK(kept.size() == 2);
  for (const std::exception_ptr& error : kept) {
    try {
      std::rethrow_exception(error);
    } catch (const sycl::exception& thrown) {
      CHECK(thrown.what() == text);
    }
  }
}

}  // namespace

struct Increment {
  void operator()() const { ++*count; }

  int* count;
};

namespace {

void use_bundles() {
  sycl::queue queue;
  int count = 0;
  queue.single_task(Increment{&count}).wait();
  const std::vector ids{sycl::get_kernel_id<Increment>()};
  const std::vector devices{queue.get_device()};
  CHECK(has(sycl::get_kernel_ids(), ids[0]) && sycl::is_compatible(ids, devices[0]));
  const auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(queue.get_context(), devices, ids);
  const sycl::kernel kernel = sycl::link(std::vector{sycl::compile(input)}, devices).get_kernel(ids[0]);
  const auto bundle = kernel.get_kernel_bundle();
  CHECK(bundle.get_kernel_ids() == ids && bundle.get_devices() == devices);
  CHECK(bundle.end() - bundle.begin() == 1 && bundle.begin()->has_kernel(ids[0]));
  CHECK(kernel.get_info<info::kernel::attributes>().empty());
}

void use_graphs() {
  const std::vector<sycl::queue> queues(1);
  int count = 0;
  graphs::command_graph graph(queues[0]);
  graph.begin_recording(queues);
  const graphs::node first = graphs::node::get_node_from_event(queues[0].single_task(Increment{&count}));
  graph.end_recording(queues);
  const graphs::node second = graph.add(graphs::property::node::depends_on(first));
  CHECK(graph.get_nodes() == std::vector{first, second} && graph.get_root_nodes() == std::vector{first});
  CHECK(first.get_successors() == std::vector{second} && second.get_predecessors() == std::vector{first});
  queues[0].ext_oneapi_graph(graph.finalize()).wait();
  CHECK(count == 1);

  const std::string path = "lists_and_text.dot";
  graph.print_graph(path);
  std::string word;
  std::ifstream(path) >> word;
  CHECK(word == "digraph" && std::remove(path.c_str()) == 0);
}

void use_counts() {
  const sycl::queue queue;
  const sheaf::object_counts counts = sheaf::live_objects();
  CHECK(counts["queue"] == 1 && counts.total() >= 1 && counts.to_string().find("queue: 1") != std::string::npos);
}

}  // namespace

void run() {
  use_devices();
  use_errors();
  use_bundles();
  use_graphs();
  use_counts();
}

}  // namespace VARIANT
