#include "compiler/frontend/device_pass/second_run.hpp"

#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace sheaf::compiler::device_pass {
namespace {

constexpr llvm::StringLiteral precompiled_request = "__SHEAF_WANTS_DEVICE_PASS__";

bool second_run_exists = false;

// A file that cannot be opened again, such as a pipe, is read from the host's copy.
clang::FrontendInputFile input_of(const clang::Preprocessor& host) {
  const clang::SourceManager& sources = host.getSourceManager();
  const llvm::MemoryBufferRef whole = sources.getBufferOrFake(sources.getMainFileID());
  const clang::InputKind kind(host.getLangOpts().HIP ? clang::Language::HIP : clang::Language::CXX);
  if (const llvm::StringRef text = device_text_of(host); !text.empty()) {
    // The lexer needs the null byte that a copy ends with, and diagnostics may point into it until the end.
    static std::unique_ptr<llvm::MemoryBuffer> copy;
    copy = llvm::MemoryBuffer::getMemBufferCopy(text, whole.getBufferIdentifier());
    return {copy->getMemBufferRef(), kind.getPreprocessed()};
  }
  const clang::OptionalFileEntryRef file = sources.getFileEntryRefForID(sources.getMainFileID());
  if (!file || file->isNamedPipe() || file->getName() == "<stdin>") return {whole, kind};
  return {file->getName(), kind};
}

}  // namespace

bool asks_for_device_pass(clang::Preprocessor& host) {
  // The table has each identifier that has been lexed, so other files pay nothing for being watched.
  const clang::IdentifierTable& seen = host.getIdentifierTable();
  return llvm::any_of(device_macros, [&](llvm::StringRef name) { return seen.find(name) != seen.end(); }) ||
         host.isMacroDefined(precompiled_request);
}

void ask_in_precompiled_header(clang::Preprocessor& host) {
  const clang::SourceManager& sources = host.getSourceManager();
  const clang::SourceLocation place = sources.getLocForStartOfFile(sources.getMainFileID());
  clang::MacroInfo* macro = host.AllocateMacroInfo(place);
  macro->setDefinitionEndLoc(place);
  host.appendDefMacroDirective(host.getIdentifierInfo(precompiled_request), macro);
}

bool is_second_run() { return second_run_exists; }

llvm::StringRef device_text_of(const clang::Preprocessor& host) {
  const clang::SourceManager& sources = host.getSourceManager();
  return sources.getBufferData(sources.getMainFileID()).split(device_text_start).second.rsplit(device_text_end).first;
}

SecondRun::SecondRun(clang::Preprocessor& host, std::shared_ptr<clang::CompilerInvocation> invocation,
                     clang::DiagnosticConsumer& diagnostics)
    : host_(host), compiler_(std::move(invocation)) {
  clang::FrontendOptions& frontend = compiler_.getFrontendOpts();
  frontend.Inputs = {input_of(host)};
  frontend.OutputFile.clear();
  frontend.StatsFile.clear();
  frontend.DisableFree = false;
  compiler_.getDependencyOutputOpts() = {};
  compiler_.getHeaderSearchOpts().Verbose = false;
  compiler_.getPreprocessorOpts().ImplicitPCHInclude.clear();

  clang::DiagnosticOptions& options = compiler_.getDiagnosticOpts();
  options.DiagnosticLogFile.clear();
  options.DiagnosticSerializationFile.clear();
  options.VerifyDiagnostics = false;
  // A variable that only the host's branch uses is no reason to stop a -Werror build.
  std::erase_if(options.Warnings, [](const std::string& name) { return name.starts_with("error"); });

  compiler_.setVerboseOutputStream(llvm::nulls());
  compiler_.setVirtualFileSystem(&host.getFileManager().getVirtualFileSystem());
  compiler_.createDiagnostics(&diagnostics, /*ShouldOwnClient=*/false);
  second_run_exists = true;
}

SecondRun::~SecondRun() { second_run_exists = false; }

bool SecondRun::execute(clang::FrontendAction& action) {
  compiler_.ExecuteAction(action);
  clang::PPCallbacks* listeners = host_.getPPCallbacks();
  if (listeners && compiler_.hasSourceManager()) {
    const clang::SourceManager& sources = compiler_.getSourceManager();
    for (unsigned i = 0; i < sources.local_sloc_entry_size(); ++i) {
      const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(i);
      const clang::OptionalFileEntryRef file =
          entry.isFile() ? entry.getFile().getContentCache().OrigEntry : std::nullopt;
      // What `__has_include` has found is a dependency, and nothing else to any listener.
      if (file) listeners->HasInclude({}, file->getName(), false, file, entry.getFile().getFileCharacteristic());
    }
  }
  return !compiler_.getDiagnostics().hasErrorOccurred();
}

}  // namespace sheaf::compiler::device_pass
