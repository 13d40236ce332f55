#include "compiler/targets/ptx/emission.hpp"

#include <llvm/Support/FormatVariadic.h>

#include "compiler/llvm_version.hpp"
#include "compiler/targets/ptx/parts.hpp"
#include "compiler/targets/ptx/warp_reductions.hpp"

namespace sheaf::compiler {
namespace {

using detail::ptx::baseline;
using detail::ptx::Dialect;

constexpr Dialect ampere = {"sm_80", baseline.version};
constexpr unsigned large_closure_version = 81;

// Inline PTX may use any instruction that the card and the driver have, and a module has to name both. These are the
// architectures that added instructions, each with the versions that did. The last serves cards that are yet to come.
constexpr Dialect assembly_dialects[] = {baseline,        ampere,          {"sm_80", 85},   {"sm_86", 85},
                                         {"sm_89", 84},   {"sm_89", 87},   {"sm_90a", 80},  {"sm_90a", 87},
                                         {"sm_100a", 87}, {"sm_100a", 90}, {"sm_103a", 88}, {"sm_110a", 90},
                                         {"sm_120a", 87}, {"sm_121a", 88}, {"sm_120", 88}};

std::vector<Dialect> dialects_for(const PtxNeeds& needs) {
  std::vector<Dialect> dialects = {baseline};
  if (needs.gains_from_sm_80) dialects.push_back(ampere);
  if (needs.has_assembly) dialects.assign(std::begin(assembly_dialects), std::end(assembly_dialects));
  for (Dialect& dialect : dialects) {
    if (needs.has_large_closure) dialect.version = std::max(dialect.version, large_closure_version);
  }
  return dialects;
}

// What follows the module's `.version` and `.target`.
std::string body_of(const PtxPart& part, const DeviceModule& device, bool has_sm_80) {
  const std::unique_ptr<llvm::Module> module = module_of(part, device);
  if (!has_sm_80) expand_warp_reductions(*module);
  Dialect dialect = has_sm_80 ? ampere : baseline;
  if (part.needs.has_large_closure) dialect.version = large_closure_version;
  const std::string text = emit_code(*nvptx_machine(dialect), *module, llvm::CodeGenFileType::AssemblyFile);
  return text.substr(text.find(".address_size"));
}

void emit_part(const PtxPart& part, DeviceModule& device) {
  // Most kernels need nothing, and their code does not list them.
  const bool is_default = part.needs == PtxNeeds();
  const std::string plain_body = body_of(part, device, false);
  const std::string later_body = part.needs.gains_from_sm_80 ? body_of(part, device, true) : plain_body;
  for (const Dialect dialect : dialects_for(part.needs)) {
    Code code;
    code.bytes = llvm::formatv(".version {0}.{1}\n.target {2}\n", dialect.version / 10, dialect.version % 10,
                               dialect.architecture);
    code.bytes += dialect.architecture == baseline.architecture ? plain_body : later_body;
    code.bytes += '\0';
    code.architecture = dialect.architecture;
    code.least_driver = dialect.least_driver();
    code.traits = detail::image_code::strides;
    if (part.needs.has_assembly) code.traits |= detail::image_code::has_assembly;
    code.imports.assign(part.needs.imports.begin(), part.needs.imports.end());
    for (const Root* root : part.roots) {
      if (root->is_kernel && !is_default) code.kernels.push_back(root->symbol);
    }
    device.result.codes.push_back(std::move(code));
  }
}

}  // namespace

std::unique_ptr<llvm::TargetMachine> nvptx_machine(Dialect dialect) {
  return make_target_machine("nvptx64-nvidia-cuda", dialect.architecture, "+ptx" + std::to_string(dialect.version),
                             llvm::CodeGenOptLevel::Aggressive);
}

void emit_ptx(DeviceModule& device) {
  llvm::StripDebugInfo(*device.module);
  for (const PtxPart& part : split_into_parts(device)) emit_part(part, device);
}

}  // namespace sheaf::compiler
