#include "core/schedule/programs.hpp"

#include <map>
#include <mutex>

#include "core/object/registry.hpp"
#include "core/schedule/timelines.hpp"
#include "core/schedule/waits.hpp"
#include "support/error.hpp"

namespace sheaf::detail {
namespace {

class DeferredProgram final : public Program, private Deferred, private HostJob {
 public:
  DeferredProgram() { registry_of<Program>().add(id_, *this); }

 private:
  void destroy() noexcept override {
    registry_of<Program>().remove(id_);
    next_timeline_ = timelines().begin();
    defer();
  }

  Point take_point() noexcept override {
    if (next_timeline_ == Timelines::end()) return {};
    const Point end = (*next_timeline_).end();
    ++next_timeline_;
    return end;
  }

  void finish() noexcept override { host_threads().post(*this); }
  void run_on_host() noexcept override {
    for (Timeline& timeline : timelines()) timeline.clear_chains();
    delete this;
  }

  const std::uint64_t id_ = new_id();
  Timelines::Iterator next_timeline_;
};

// By image, or by record for a kernel that was compiled without the plug-in.
struct BinaryPrograms {
  std::mutex mutex;
  std::map<const void*, Ref<Program>> all;
};

Ref<Program> program_for(const void* key) {
  auto& programs = per_process<BinaryPrograms>();
  const std::lock_guard lock(programs.mutex);
  if (const auto known = programs.all.find(key); known != programs.all.end()) return known->second;
  return programs.all.emplace(key, make_program()).first->second;
}

}  // namespace

Ref<Program> make_program() { return make<DeferredProgram>(); }

backend::Function& load_function(kernel_record& kernel, Variables& variables) {
  if (kernel.version != abi_version) {
    throw Error(
        Fault::kernel_not_supported,
        backend::describe(kernel) + " was built with another release of Sheaf than is running it; build it again");
  }
  const void* key = kernel.image != nullptr ? static_cast<const void*>(kernel.image) : &kernel;
  return program_for(key)->load(kernel, variables);
}

void* address_of_variable(const module_image* image, const void* host, std::size_t size, Variables& variables) {
  if (image != nullptr) program_for(image)->place_variables(*image, variables);
  return variables.address_of(host, size);
}

void close_programs(const Library& library) noexcept {
  auto& programs = per_process<BinaryPrograms>();
  const std::lock_guard lock(programs.mutex);
  std::erase_if(programs.all, [&](const auto& entry) {
    if (!library.contains(entry.first)) return false;
    entry.second->close();
    return true;
  });
}

void unbind_programs(const Variables& variables) noexcept {
  if (!variables.has_had_instances()) return;
  registry_of<Program>().for_each([&](Program& program) { program.unbind(variables); });
}

}  // namespace sheaf::detail
