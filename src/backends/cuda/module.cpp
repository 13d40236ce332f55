#include "backends/cuda/module.hpp"

#include <array>
#include <list>
#include <string_view>

#include "backends/common/images.hpp"

namespace sheaf::detail::cuda {
namespace {

// The texts of a file's code and, before that, of the files whose functions it calls, as the card is to get them.
class Texts {
 public:
  Texts(const module_image& image, const image_code& ptx, const backend::Capabilities& device) {
    std::vector<const image_code*> codes = backend::imported_codes(image, image_format::ptx, "cuda");
    codes.push_back(&ptx);
    for (const image_code* code : codes) {
      std::string_view& text = texts_.emplace_back(static_cast<const char*>(code->data), code->size);
      if (device.architecture == "sm_75" || text.find(ptx_from_sm_80) == std::string_view::npos) continue;
      std::string& copy = copies_.emplace_back(text);
      overwrite(copy, "\n.target sm_75", "\n.target sm_80");
      overwrite(copy, std::string("\t") + ptx_from_sm_80, "");
      overwrite(copy, std::string("\t") + ptx_before_sm_80, "//");
      text = copy;
    }
  }

  const std::vector<std::string_view>& all() const { return texts_; }

 private:
  static void overwrite(std::string& text, const std::string& mark, std::string with) {
    with.resize(mark.size(), ' ');
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) text.replace(at, mark.size(), with);
  }

  std::list<std::string> copies_;
  std::vector<std::string_view> texts_;
};

ModuleHandle compile(const std::vector<std::string_view>& texts) {
  std::array<char, 8192> log{};
  std::array options{JitOption::error_log, JitOption::error_log_bytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  ModuleHandle module = nullptr;
  LinkHandle link = nullptr;
  const void* code = texts.back().data();
  Result result = success;
  if (texts.size() > 1) {
    result = driver.link_create(options.size(), options.data(), values.data(), &link);
    for (const std::string_view part : texts) {
      if (result == success)
        result = driver.link_add(link, input_ptx, part.data(), part.size(), "kernels", 0, nullptr, nullptr);
    }
    std::size_t size = 0;
    if (result == success) result = driver.link_complete(link, &code, &size);
  }
  if (result == success)
    result = driver.module_load(&module, code, link != nullptr ? 0 : options.size(), options.data(), values.data());
  if (link != nullptr) driver.link_destroy(link);
  if (result == out_of_memory || is_kernel_fault(result)) raise(result, "load kernels");
  if (result != success) {
    throw Error(Fault::build, "CUDA could not compile the kernels: " + describe(result) + "\n" + log.data());
  }
  return module;
}

}  // namespace

Module::~Module() {
  if (handle_ == nullptr) return;
  if (const Gpu::Call call(gpu_); call) gpu_.unload(handle_);
}

ModuleHandle Module::handle() {
  const image_code* ptx = backend::find_code(image_, image_format::ptx);
  if (handle_ != nullptr || ptx == nullptr) return handle_;
  ModuleHandle module = compile(Texts(*image_, *ptx, gpu_.capabilities()).all());
  try {
    gpu_.adopt(module);
    set_slot(module, assert_slot, gpu_.asserts());
  } catch (...) {
    gpu_.unload(module);
    throw;
  }
  return handle_ = module;
}

std::unique_ptr<backend::Function> Module::function(const kernel_record& kernel) {
  backend::require_format(kernel, image_format::ptx, "cuda");
  const Gpu::Call call(gpu_);
  call.require();
  FunctionHandle native = nullptr;
  check(driver.module_function(&native, handle(), kernel.entry), "find a kernel");
  int group_size = 0;
  int fixed_bytes = 0;
  check(driver.function_attribute(&group_size, FunctionAttribute::max_block_threads, native), "describe a kernel");
  check(driver.function_attribute(&fixed_bytes, FunctionAttribute::static_shared_bytes, native), "describe a kernel");
  const int local_bytes = static_cast<int>(gpu_.capabilities().local_memory_bytes) - fixed_bytes;
  check(driver.function_set_attribute(native, FunctionAttribute::max_dynamic_shared_bytes, local_bytes),
        "give a kernel its local memory");
  return std::make_unique<Function>(kernel, group_size, local_bytes, native);
}

void Module::bind(const char* slot, void* address) {
  const Gpu::Call call(gpu_);
  call.require();
  if (ModuleHandle module = handle()) set_slot(module, slot, address);
}

void Module::set_slot(ModuleHandle module, const char* slot, const void* address) {
  constexpr Result not_found = 500;  // No kernel of the module uses it.
  Address place = 0;
  const Result result = driver.module_variable(&place, nullptr, module, slot);
  if (result == not_found) return;
  check(result, "find a variable");
  gpu_.write(place, &address, sizeof(address));
}

}  // namespace sheaf::detail::cuda
