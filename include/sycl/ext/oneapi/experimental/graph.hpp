// command_graph: commands that are recorded or added once, and then run many times for the cost of one submission.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <sycl/queue.hpp>

#define SYCL_EXT_ONEAPI_GRAPH 1

namespace sycl::ext::oneapi::experimental {

enum class node_type {
  empty,
  subgraph,
  kernel,
  memcpy,
  memset,
  memfill,
  prefetch,
  memadvise,
  ext_oneapi_barrier,
  host_task
};

class SHEAF_API node {
 public:
  node_type get_type() const;
  SHEAF_FLAG_DEPENDENT std::vector<node> get_predecessors() const {
    return sycl::detail::to_vector(list_predecessors());
  }
  SHEAF_FLAG_DEPENDENT std::vector<node> get_successors() const { return sycl::detail::to_vector(list_successors()); }
  static node get_node_from_event(const event& recorded);

  friend bool operator==(const node& one, const node& other) { return one.impl_.number == other.impl_.number; }
  friend bool operator!=(const node& one, const node& other) { return !(one == other); }

 private:
  friend struct sycl::detail::internals;
  node(sycl::detail::internals, sycl::detail::handle graph, std::uint64_t number) : impl_{std::move(graph), number} {}

  sycl::detail::fixed_array<node> list_predecessors() const;
  sycl::detail::fixed_array<node> list_successors() const;

  struct {
    sycl::detail::handle graph;
    std::uint64_t number;
  } impl_;
};

namespace property {

#define SHEAF_GRAPH_PROPERTY(name) \
  struct name                      \
      : sycl::detail::basic_property<sycl::detail::property_id::graph_##name, sycl::detail::property_family::graph>

namespace graph {
SHEAF_GRAPH_PROPERTY(no_cycle_check){};
SHEAF_GRAPH_PROPERTY(assume_buffer_outlives_graph){};
SHEAF_GRAPH_PROPERTY(updatable){};
SHEAF_GRAPH_PROPERTY(enable_profiling){};
}  // namespace graph

namespace node {
SHEAF_GRAPH_PROPERTY(depends_on_all_leaves){};
struct SHEAF_FLAG_DEPENDENT depends_on
    : sycl::detail::basic_property<sycl::detail::property_id::graph_depends_on, sycl::detail::property_family::graph> {
  template <class... Nodes>
  depends_on(const experimental::node& first, const Nodes&... rest) : nodes_{first, rest...} {}
  depends_on(std::vector<experimental::node> nodes) : nodes_(std::move(nodes)) {}
  depends_on() = default;

  const std::vector<experimental::node>& get_dependencies() const { return nodes_; }

 private:
  std::vector<experimental::node> nodes_;
};
}  // namespace node

#undef SHEAF_GRAPH_PROPERTY

}  // namespace property

template <>
class SHEAF_API command_graph<graph_state::executable>
    : public sycl::detail::shared_identity<command_graph<graph_state::executable>> {
 public:
  // Takes the arguments of a graph that has the same shape and the same kernels.
  void update(const command_graph<graph_state::modifiable>& source);

 private:
  friend struct sycl::detail::internals;
  command_graph(sycl::detail::internals, sycl::detail::handle impl) : impl_(std::move(impl)) {}

  sycl::detail::handle impl_;
};

// Dropping its last copy ends any recording.
template <>
class SHEAF_API command_graph<graph_state::modifiable>
    : public sycl::detail::shared_identity<command_graph<graph_state::modifiable>> {
 public:
  command_graph(const context& owner, const device& target, const property_list& properties = {});
  explicit command_graph(const device& target, const property_list& properties = {})
      : command_graph(target.get_platform().khr_get_default_context(), target, properties) {}
  command_graph(const queue& like, const property_list& properties = {})
      : command_graph(like.get_context(), like.get_device(), properties) {}

  template <class = void>
  SHEAF_FLAG_DEPENDENT node add(const property_list& properties = {}) {
    return add([](handler&) {}, properties);
  }
  template <class CommandGroup, class = std::enable_if_t<std::is_invocable_v<CommandGroup&, handler&>>>
  SHEAF_FLAG_DEPENDENT node add(CommandGroup commands, const property_list& properties = {}) {
    const auto call = [](void* erased, handler& group) { (*static_cast<CommandGroup*>(erased))(group); };
    using property::node::depends_on;
    const auto named = properties.has_property<depends_on>() ? properties.get_property<depends_on>() : depends_on();
    return add_erased(&commands, call, named.get_dependencies(), properties);
  }
  void make_edge(const node& from, const node& to);

  void begin_recording(const queue& recorded, const property_list& properties = {});
  void begin_recording(const std::vector<queue>& recorded, const property_list& properties = {}) {
    for (const queue& each : sycl::detail::array_view<queue>(recorded)) begin_recording(each, properties);
  }
  void end_recording();
  void end_recording(const queue& recorded);
  void end_recording(const std::vector<queue>& recorded) {
    for (const queue& each : sycl::detail::array_view<queue>(recorded)) end_recording(each);
  }

  command_graph<graph_state::executable> finalize(const property_list& properties = {}) const;

  SHEAF_FLAG_DEPENDENT std::vector<node> get_nodes() const { return sycl::detail::to_vector(list_nodes()); }
  SHEAF_FLAG_DEPENDENT std::vector<node> get_root_nodes() const { return sycl::detail::to_vector(list_roots()); }
  // In Graphviz's language. The path ends in ".dot".
  void print_graph(const std::string& path, bool verbose = false) const { print_to(path.c_str(), verbose); }

 private:
  friend struct sycl::detail::internals;
  command_graph(sycl::detail::internals, sycl::detail::handle impl) : impl_(std::move(impl)) {}

  node add_erased(void* commands, void (*call)(void*, handler&), sycl::detail::array_view<node> dependencies,
                  const property_list& properties);
  sycl::detail::fixed_array<node> list_nodes() const;
  sycl::detail::fixed_array<node> list_roots() const;
  void print_to(const char* path, bool verbose) const;

  sycl::detail::handle impl_;
};

command_graph(const context&, const device&, const property_list& = {}) -> command_graph<graph_state::modifiable>;
command_graph(const device&, const property_list& = {}) -> command_graph<graph_state::modifiable>;
command_graph(const queue&, const property_list& = {}) -> command_graph<graph_state::modifiable>;

inline void execute_graph(handler& group, const command_graph<graph_state::executable>& graph) {
  group.ext_oneapi_graph(graph);
}
inline void execute_graph(const queue& target, const command_graph<graph_state::executable>& graph) {
  target.ext_oneapi_graph(graph);
}

}  // namespace sycl::ext::oneapi::experimental
