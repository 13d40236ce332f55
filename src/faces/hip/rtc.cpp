// hipRTC's programs, and its functions.
#include <hip/hiprtc.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>

#include "faces/hip/call.hpp"
#include "faces/hip/rtc_build.hpp"

namespace sheaf::detail::hip {
namespace {

struct RtcProgram final : Object {
  static constexpr Rank rank = Rank::context;
  static constexpr handles::Type handle_type = rtc_program_handle;

  explicit RtcProgram(RtcSource given) : Object(Kind::hiprtcProgram), source(std::move(given)) {}

  bool is_compiled() const { return !output.code.empty(); }

  std::mutex mutex;
  RtcSource source;
  RtcOutput output;
  Handle<RtcProgram> handle{*this};
};

}  // namespace

SHEAF_HIP_HANDLE(RtcProgram, hiprtcProgram, hipErrorInvalidHandle);

namespace {

// As `api`, with hipRTC's codes. It leaves HIP's last error alone.
template <class Body>
hiprtcResult rtc_api(Body body) noexcept {
  try {
    return body();
  } catch (const ApiError& error) {
    if (error.code == hipErrorInvalidHandle) return HIPRTC_ERROR_INVALID_PROGRAM;
    return error.code == hipErrorInvalidValue ? HIPRTC_ERROR_INVALID_INPUT : HIPRTC_ERROR_INTERNAL_ERROR;
  } catch (const std::bad_alloc&) {
    return HIPRTC_ERROR_OUT_OF_MEMORY;
  } catch (...) {
    return HIPRTC_ERROR_INTERNAL_ERROR;
  }
}

template <class Body>
hiprtcResult with_program(hiprtcProgram handle, Body body) noexcept {
  return rtc_api([&] {
    const Ref<RtcProgram> program = open<RtcProgram>(handle);
    const std::lock_guard lock(program->mutex);
    return body(*program);
  });
}

std::vector<std::string> texts_in(const char* const* texts, int count) {
  require(count == 0 || (count > 0 && texts != nullptr));
  const std::span given(texts, static_cast<std::size_t>(count));
  require(std::ranges::count(given, nullptr) == 0);
  return {given.begin(), given.end()};
}

bool stays_inside_folder(const std::filesystem::path& name) {
  return name.has_filename() && name.is_relative() && std::count(name.begin(), name.end(), "..") == 0;
}

}  // namespace
}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

const char* hiprtcGetErrorString(hiprtcResult result) {
  switch (result) {
#define SHEAF_CASE(name, number) \
  case name: return #name;
    SHEAF_HIPRTC_RESULTS(SHEAF_CASE)
#undef SHEAF_CASE
  }
  return "Invalid HIPRTC error code";
}

hiprtcResult hiprtcVersion(int* major, int* minor) {
  return rtc_api([&] {
    at(major) = HIP_VERSION_MAJOR;
    at(minor) = HIP_VERSION_MINOR;
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name, int header_count,
                                 const char* const* headers, const char* const* header_names) {
  return rtc_api([&] {
    require(program != nullptr, hipErrorInvalidHandle);
    require(source != nullptr);
    RtcSource given{name != nullptr ? name : "program.hip", source, {}, {}};
    const std::vector<std::string> texts = texts_in(headers, header_count);
    const std::vector<std::string> names = texts_in(header_names, header_count);
    for (std::size_t index = 0; index < names.size(); ++index) {
      require(stays_inside_folder(names[index]));
      given.headers.emplace(names[index], texts[index]);
    }
    *program = give(make<RtcProgram>(std::move(given)));
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  return rtc_api([&] {
    take_back(*open<RtcProgram>(at(program)));
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char* expression) {
  return with_program(program, [&](RtcProgram& opened) {
    require(expression != nullptr && *expression != '\0');
    if (opened.is_compiled()) return HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    opened.source.expressions.emplace_back(expression);
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, const char* const* options) {
  return with_program(program, [&](RtcProgram& opened) {
    const std::vector<std::string> words = texts_in(options, option_count);
    opened.output = {};
    try {
      opened.output = build_code_object(opened.source, words);
    } catch (const std::runtime_error& error) {
      opened.output.log = error.what();
      return HIPRTC_ERROR_INTERNAL_ERROR;
    }
    return opened.is_compiled() ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
  });
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char* expression, const char** name) {
  return with_program(program, [&](RtcProgram& opened) {
    require(expression != nullptr && name != nullptr);
    if (!opened.is_compiled()) return HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    const std::vector<std::string>& expressions = opened.source.expressions;
    const std::size_t index = std::ranges::find(expressions, expression) - expressions.begin();
    if (index == expressions.size() || opened.output.lowered_names[index].empty())
      return HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    *name = opened.output.lowered_names[index].c_str();
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes) {
  return with_program(program, [&](RtcProgram& opened) {
    at(bytes) = opened.output.log.empty() ? 0 : opened.output.log.size() + 1;
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return with_program(program, [&](RtcProgram& opened) {
    const std::string& text = opened.output.log;
    if (!text.empty()) std::memcpy(&at(log), text.c_str(), text.size() + 1);
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes) {
  return with_program(program, [&](RtcProgram& opened) {
    at(bytes) = opened.output.code.size();
    return opened.is_compiled() ? HIPRTC_SUCCESS : HIPRTC_ERROR_INVALID_PROGRAM;
  });
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  return with_program(program, [&](RtcProgram& opened) {
    std::ranges::copy(opened.output.code, &at(code));
    return opened.is_compiled() ? HIPRTC_SUCCESS : HIPRTC_ERROR_INVALID_PROGRAM;
  });
}
