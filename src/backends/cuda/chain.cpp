#include "backends/cuda/chain.hpp"

#include <algorithm>

#include "backends/common/grid.hpp"
#include "backends/cuda/module.hpp"

namespace sheaf::detail::cuda {
namespace {

VolumeCopy copy_of(Address destination, Address source, std::size_t bytes) {
  return {.source = {.address = source}, .destination = {.address = destination}, .row_bytes = bytes};
}

}  // namespace

Chain::Chain(Gpu& gpu, Batches& batches, std::span<const backend::ChainLink> links, Marks& marks) : batch_(batches) {
  check(driver.graph_create(&batch_.graph, 0), "start a graph");
  NodeHandle last = nullptr;
  const auto append = [&](auto add_node, auto... contents) {
    NodeHandle added = nullptr;
    const bool is_first = last == nullptr;
    check(add_node(&added, batch_.graph, is_first ? nullptr : &last, is_first ? 0 : 1, contents...),
          "add a node to a graph");
    return last = added;
  };
  for (const backend::ChainLink& link : links) {
    Node& node = nodes_.emplace_back();
    if (link.is_timed) node.start = append(driver.add_record_node, marks.placeholder());
    if (link.function == nullptr) {
      const VolumeCopy copy =
          copy_of(gpu.spare_memory(), gpu.spare_memory() + Gpu::spare_bytes / 2, Gpu::spare_bytes / 2);
      node.work = append(driver.add_copy_node, &copy, gpu.context());
    } else {
      node.closure.resize(link.closure_size);
      // The driver reads a kernel's parameter even if the closure is empty.
      std::vector<std::uint64_t> zeros(link.closure_size / sizeof(std::uint64_t) + 1);
      void* parameter = zeros.data();
      node.settings.function = static_cast<const Function*>(link.function)->handle;
      KernelNode settings = node.settings;
      settings.parameters = &parameter;
      node.work = append(driver.add_kernel_node, &settings);
    }
    if (link.is_timed) node.end = append(driver.add_record_node, marks.placeholder());
  }
  batches.instantiate(batch_, batch_.graph);
}

void Chain::update(const Gpu& gpu, std::span<backend::Operation* const> launches, Marks& marks) {
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    const bool is_used = index < launches.size();
    if (node.is_enabled != is_used) {
      check(driver.enable_node(handle(), node.work, is_used ? 1 : 0), "change a node of a graph");
      node.is_enabled = is_used;
    }
    if (!is_used) continue;
    const backend::Operation& launch = *launches[index];
    if (launch.kind == backend::Operation::Kind::copy) {
      const VolumeCopy copy = copy_of(address_of(launch.destination), address_of(launch.source), launch.bytes);
      check(driver.set_copy_node(handle(), node.work, &copy, gpu.context()), "change a node of a graph");
    } else {
      backend::for_each_grid(launch, gpu.capabilities(), [&](const launch_shape& shape) {
        update(node, shape, launch);
        return true;
      });
    }
    if (node.start == nullptr) continue;
    const auto [start, end] = marks.add_timed(launch.ticket, *launch.timing);
    check(driver.set_record_node(handle(), node.start, start), "time a node of a graph");
    check(driver.set_record_node(handle(), node.end, end), "time a node of a graph");
  }
}

void Chain::update(Node& node, const launch_shape& shape, const backend::Operation& launch) {
  void* closure = launch.closure;
  const std::span bytes(static_cast<const std::byte*>(closure), node.closure.size());
  KernelNode settings = node.settings;
  std::ranges::copy(shape.groups, settings.grid);
  std::ranges::copy(shape.local, settings.block);
  settings.shared_bytes = static_cast<const Function&>(*launch.function).dynamic_bytes(shape.local_bytes);
  if (settings == node.settings && std::ranges::equal(bytes, node.closure)) return;
  KernelNode given = settings;
  given.parameters = &closure;
  check(driver.set_kernel_node(handle(), node.work, &given), "change a node of a graph");
  node.settings = settings;
  std::ranges::copy(bytes, node.closure.begin());
}

}  // namespace sheaf::detail::cuda
