// What parsing and preprocessing a file again have in common: when to do it, and how the run is set up and reported.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace sheaf::compiler::device_pass {

// The macros that the device pass defines as 1. Only the first one promises nothing about the target: what the others
// make programs call is in <sycl/detail/spirv_builtins.hpp>.
inline constexpr llvm::StringLiteral device_macros[] = {"__SYCL_DEVICE_ONLY__", "__SPIR__", "__SPIRV__"};
// Sheaf's own headers test this one, which asks for no device pass.
inline constexpr llvm::StringLiteral own_macro = "__SHEAF_DEVICE_PASS__";

// Preprocessed text has the device pass's text between these, at its end.
inline constexpr llvm::StringLiteral device_text_start = "\"Sheaf's device pass\"\n#ifdef __SYCL_DEVICE_ONLY__\n";
inline constexpr llvm::StringLiteral device_text_end = "\n#endif";

// Whether what has been read so far, with its precompiled header, names a device macro outside skipped blocks.
bool asks_for_device_pass(clang::Preprocessor& host);
// Makes that hold for the files that will use the precompiled header which `host` is making.
void ask_in_precompiled_header(clang::Preprocessor& host);

// Whether a `SecondRun` exists. The plug-in's hooks are called for it too.
bool is_second_run();

// A compiler for the file that `host` has read, which writes no file of its own.
class SecondRun {
 public:
  // `invocation` is the host's, but for what the caller has changed. `diagnostics` outlives the run.
  SecondRun(clang::Preprocessor& host, std::shared_ptr<clang::CompilerInvocation> invocation,
            clang::DiagnosticConsumer& diagnostics);
  SecondRun(const SecondRun&) = delete;
  ~SecondRun();

  clang::CompilerInstance& compiler() { return compiler_; }
  // Also adds the files that it reads to the host's list of dependencies. Returns whether there was no error.
  bool execute(clang::FrontendAction& action);

 private:
  clang::Preprocessor& host_;
  clang::CompilerInstance compiler_;
};

// The device pass's part of a main file that is preprocessed text, or else nothing.
llvm::StringRef device_text_of(const clang::Preprocessor& host);

}  // namespace sheaf::compiler::device_pass
