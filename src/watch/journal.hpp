// The journal: what watched processes tell the `sheaf` tool, which does all the symbolising and the writing of reports.
//
// It is a sequence of entries, each a header and a payload. Numbers are 64 bits wide, and a string or a vector is its
// length and then its elements. Both ends run on one machine.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/error.hpp"

namespace sheaf::detail::journal {

using Number = std::uint64_t;

inline constexpr Number version = 2;
// Set by the tool: the file that processes append to.
inline constexpr const char* path_variable = "SHEAF_JOURNAL";
// The exit status of a run with a finding.
inline constexpr int failure_status = 23;

enum class Type : Number { start, fault, snapshot, spans };

struct Header {
  Number version;
  Type type;
  Number process;
  Number size;
};

#define SHEAF_FIELDS(...)                         \
  auto fields() { return std::tie(__VA_ARGS__); } \
  auto fields() const { return std::tie(__VA_ARGS__); }

// A process has begun to use the runtime.
struct Start {
  static constexpr Type type = Type::start;
  std::string program;
  SHEAF_FIELDS(program)
};

struct Address {
  std::string file;
  Number offset = 0;  // As the file's symbols count.
  SHEAF_FIELDS(file, offset)
};
using Addresses = std::vector<Address>;

struct Site {
  std::string label;  // As in "freed at".
  Addresses stack;
  SHEAF_FIELDS(label, stack)
};

// Sent the first time that a stack commits it.
struct Fault {
  static constexpr Type type = Type::fault;
  std::string name;
  std::string message;
  bool is_note = false;
  std::vector<Site> sites;  // The first is the fault's own.
  SHEAF_FIELDS(name, message, is_note, sites)
};

struct Count {
  std::string kind;
  Number created = 0, destroyed = 0;
  SHEAF_FIELDS(kind, created, destroyed)
};

// Live objects with one name and one creation stack.
struct Group {
  std::string name;
  Addresses stack;
  Number count = 0, bytes = 0;
  SHEAF_FIELDS(name, stack, count, bytes)
};

// Objects of one group keep objects of another alive.
struct Link {
  Number from = 0, to = 0;
  std::string closure;  // The role of the user's closure that does it, if one does.
  bool is_in_cycle = false;
  SHEAF_FIELDS(from, to, closure, is_in_cycle)
};

enum class Reason : Number { handle, never_freed, cycle, host_task };

// Objects of one group that nothing but the reason keeps alive.
struct Cause {
  Reason reason = Reason::handle;
  Number group = 0, count = 0;
  Number bytes = 0;                // Theirs, and those of what they keep alive.
  std::vector<Link> cycle;         // From the group back to it.
  std::vector<std::string> kept;   // The names of what they keep alive,
  std::vector<Number> kept_count;  // and how many of each.
  SHEAF_FIELDS(reason, group, count, bytes, cycle, kept, kept_count)
};

struct Snapshot {
  static constexpr Type type = Type::snapshot;
  bool is_final = false;
  std::vector<Count> counts;
  std::vector<Group> groups;
  std::vector<Link> links;
  std::vector<Cause> causes;
  std::vector<Number> fault_counts;  // In the order in which the faults were sent.
  Number step_ns = 0;
  std::vector<Number> peak_bytes;  // The most that were live in each step of time.
  Number live_bytes = 0;
  SHEAF_FIELDS(is_final, counts, groups, links, causes, fault_counts, step_ns, peak_bytes, live_bytes)
};

struct Place {
  Number timeline = 0, ticket = 0;
  SHEAF_FIELDS(timeline, ticket)
};

// A command that has run. Texts are indices into all the `Spans::texts` of its process.
struct Span {
  Place place;
  Number category = 0, name = 0, device = 0;
  Number queue = 0, bytes = 0, submit = 0, start = 0, end = 0, chain_length = 0;
  std::vector<Number> groups, local;
  std::vector<Place> after;
  SHEAF_FIELDS(place, category, name, device, queue, bytes, submit, start, end, chain_length, groups, local, after)
};

struct Spans {
  static constexpr Type type = Type::spans;
  std::vector<std::string> texts;
  std::vector<Span> spans;
  bool is_final = false;
  SHEAF_FIELDS(texts, spans, is_final)
};

#undef SHEAF_FIELDS

template <class T>
void encode(std::string& out, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    const auto number = static_cast<Number>(value);
    out.append(reinterpret_cast<const char*>(&number), sizeof(number));
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&](const auto&... field) { (encode(out, field), ...); }, value.fields());
  } else if constexpr (std::is_same_v<T, std::string>) {
    encode(out, value.size());
    out += value;
  } else {
    encode(out, value.size());
    for (const auto& element : value) encode(out, element);
  }
}

inline std::string_view take(std::string_view& in, Number size) {
  if (size > in.size()) throw Error(detail::Fault::invalid, "the journal that the program wrote is damaged");
  const std::string_view taken = in.substr(0, size);
  in.remove_prefix(size);
  return taken;
}

template <class T>
T decode(std::string_view& in) {
  T value{};
  if constexpr (std::is_scalar_v<T>) {
    Number number = 0;
    std::memcpy(&number, take(in, sizeof(number)).data(), sizeof(number));
    value = static_cast<T>(number);
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&]<class... Field>(Field&... field) { ((field = decode<Field>(in)), ...); }, value.fields());
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = take(in, decode<Number>(in));
  } else {
    for (auto left = decode<Number>(in); left != 0; --left) value.push_back(decode<typename T::value_type>(in));
  }
  return value;
}

}  // namespace sheaf::detail::journal
