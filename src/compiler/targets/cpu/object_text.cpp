// Writes an object as the directives that put its bytes, functions and relocations into another. That is read many
// times faster than its instructions would be.
#include <llvm/Object/ELFObjectFile.h>

#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

class ObjectText {
 public:
  ObjectText(StringRef bytes, StringRef name)
      : object_(cantFail(object::ELF64LEObjectFile::create(MemoryBufferRef(bytes, name)))), name_(name), out_(text_) {}

  std::string write() {
    for (const object::ELFSectionRef section : object_.sections()) {
      if (is_copied(section)) write_section(section);
    }
    for (const object::ELFSymbolRef symbol : object_.symbols()) write_symbol(symbol);
    for (const object::SectionRef relocations : object_.sections()) {
      const object::section_iterator patched = cantFail(relocations.getRelocatedSection());
      if (patched != object_.section_end() && is_copied(*patched)) write_relocations(relocations, *patched);
    }
    return std::move(text_);
  }

 private:
  // The module has notes of its own.
  static bool is_copied(object::ELFSectionRef section) {
    return (section.getFlags() & ELF::SHF_ALLOC) != 0 && section.getType() != ELF::SHT_NOTE;
  }

  static std::string in_quotes(StringRef bytes) {
    std::string text;
    raw_string_ostream out(text);
    (out << '"').write_escaped(bytes) << '"';
    return text;
  }

  // The assembler takes any byte of a name as it is, but for a quote.
  static std::string symbol_text(const object::SymbolRef& symbol) {
    return ("\"" + cantFail(symbol.getName()) + "\"").str();
  }

  std::string start_of(object::SectionRef section) const {
    return (".L" + name_ + "_" + Twine(section.getIndex())).str();
  }

  void enter(object::ELFSectionRef section) {
    out_ << ".pushsection ";
    if (section.isText()) {
      out_ << '"' << cantFail(section.getName()) << "\",\"ax\",@progbits\n";
    } else if (section.getType() == ELF::SHT_X86_64_UNWIND) {
      out_ << ".eh_frame,\"a\",@unwind\n";
    } else if ((section.getFlags() & ELF::SHF_WRITE) == 0) {
      out_ << ".rodata." << name_ << '.' << section.getIndex() << ",\"a\",@progbits\n";
    } else {
      reportFatalInternalError("a shard has writable data");
    }
  }

  void write_section(object::ELFSectionRef section) {
    if (section.getSize() == 0) return;
    enter(section);
    out_ << ".balign " << section.getAlignment().value() << '\n' << start_of(section) << ":\n";
    out_ << ".ascii " << in_quotes(cantFail(section.getContents())) << "\n.popsection\n";
  }

  void write_symbol(object::ELFSymbolRef symbol) {
    const std::string name = symbol_text(symbol);
    const object::section_iterator home = cantFail(symbol.getSection());
    if (symbol.getELFType() == ELF::STT_TLS) out_ << ".type " << name << ",@tls_object\n";
    if (symbol.getELFType() != ELF::STT_FUNC || home == object_.section_end()) return;
    out_ << ".type " << name << ",@function\n.size " << name << ',' << symbol.getSize() << '\n';
    out_ << ".set " << name << ',' << start_of(*home) << '+' << cantFail(symbol.getValue()) << '\n';
  }

  void write_relocations(object::SectionRef relocations, object::SectionRef patched) {
    enter(patched);
    for (const object::ELFRelocationRef relocation : relocations.relocations()) {
      SmallString<32> type;
      relocation.getTypeName(type);
      const object::SymbolRef symbol = *relocation.getSymbol();
      const object::section_iterator home = cantFail(symbol.getSection());
      std::int64_t addend = cantFail(relocation.getAddend());
      if (home != object_.section_end()) addend += static_cast<std::int64_t>(cantFail(symbol.getValue()));
      out_ << ".reloc " << start_of(patched) << '+' << relocation.getOffset() << ',' << type << ','
           << (home != object_.section_end() ? start_of(*home) : symbol_text(symbol)) << "+(" << addend << ")\n";
    }
    out_ << ".popsection\n";
  }

  const object::ELF64LEObjectFile object_;
  StringRef name_;
  std::string text_;
  raw_string_ostream out_;
};

}  // namespace

std::string as_assembly(StringRef object, StringRef name) { return ObjectText(object, name).write(); }

}  // namespace sheaf::compiler::cpu
