// Makes -E and -M cover the device pass, so that a compiler cache sees all the code and the output can be compiled.
//
// A run that only preprocesses calls no plug-in but for a pragma. <sycl/features.hpp> has one for this purpose.
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "compiler/frontend/device_pass/second_run.hpp"

namespace sheaf::compiler::device_pass {
namespace {

class PrintDeviceText : public clang::PreprocessorFrontendAction {
 public:
  PrintDeviceText(const clang::Preprocessor& host, std::string& text) : host_(host), text_(text) {}

 private:
  void ExecuteAction() override {
    // The host's predefined text has all that its command line says, `-include` too.
    std::string predefines = ("#define " + own_macro + " 1\n").str();
    for (const llvm::StringRef name : device_macros) predefines += ("#define " + name + " 1\n").str();
    clang::Preprocessor& device = getCompilerInstance().getPreprocessor();
    device.setPredefines(predefines + host_.getPredefines());

    clang::PreprocessorOutputOptions options;
    options.ShowCPP = true;
    llvm::raw_string_ostream stream(text_);
    clang::DoPrintPreprocessedInput(device, &stream, options);
  }

  const clang::Preprocessor& host_;
  std::string& text_;
};

void append_device_text(clang::Preprocessor& host, clang::SourceLocation end) {
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  invocation->getLangOpts() = host.getLangOpts();
  invocation->getTargetOpts() = host.getTargetInfo().getTargetOpts();
  invocation->getHeaderSearchOpts() = host.getHeaderSearchInfo().getHeaderSearchOpts();
  invocation->getPreprocessorOpts() = host.getPreprocessorOpts();
  invocation->getFileSystemOpts() = host.getFileManager().getFileSystemOpts();

  // Errors matter only if the file turns out to have kernels, so they wait until the text is compiled.
  clang::IgnoringDiagConsumer silence;
  std::string text = device_text_start.str();
  PrintDeviceText action(host, text);
  if (!SecondRun(host, invocation, silence).execute(action)) {
    text += "\n#error the device pass could not be preprocessed; compile the source file itself to see why";
  }
  // The printer copies the argument of an `#ident` as it is.
  if (host.isPreprocessedOutput()) host.getPPCallbacks()->Ident(end, text + device_text_end.str());
}

class SyclPragma : public clang::PragmaHandler {
 public:
  SyclPragma() : PragmaHandler("sheaf_sycl") {}

  void HandlePragma(clang::Preprocessor& host, clang::PragmaIntroducer, clang::Token&) override {
    // Only a parser sets a handler for code completion.
    if (is_second_run() || host.getCodeCompletionHandler()) return;
    host.setTokenWatcher([&host](const clang::Token& token) {
      if (token.is(clang::tok::eof) && asks_for_device_pass(host)) append_device_text(host, token.getLocation());
    });
  }
};

const clang::PragmaHandlerRegistry::Add<SyclPragma> pragma_registration("sheaf_sycl", "The file uses SYCL");

}  // namespace
}  // namespace sheaf::compiler::device_pass
