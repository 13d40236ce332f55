// The interpreter of kernels' trees.
#include "compiler_cpu/model.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

namespace sheaf::test::model {
namespace {

struct Node {
  std::string word;
  int snippet = 0;
  std::vector<Node> parts;
};

Node parse(std::istream& text) {
  Node node;
  text >> node.word;
  if (node.word == "{") {
    for (Node part = parse(text); part.word != "}"; part = parse(text)) node.parts.push_back(part);
  } else if (node.word == "do") {
    text >> node.snippet;
  } else if (node.word == "if" || node.word == "loop") {
    text >> node.snippet;
    node.parts.push_back(parse(text));
    node.parts.push_back(parse(text));
  }
  return node;
}

// Work-items, in the order of their ids.
using Items = std::vector<Item*>;

Items joined(Items left, const Items& right) {
  left.insert(left.end(), right.begin(), right.end());
  std::ranges::sort(left, {}, &Item::me);
  return left;
}

// Those for which the condition holds, and the others.
std::pair<Items, Items> split(const Items& items, int condition) {
  std::pair<Items, Items> sides;
  for (Item* item : items) (item->run(condition) ? sides.first : sides.second).push_back(item);
  return sides;
}

void shuffle_or_vote(const Items& items, bool is_vote) {
  std::map<u32, u32> given, votes;
  for (const Item* item : items) {
    given[item->me] = item->give;
    if (item->give != 0) votes[item->me / item->lanes] |= 1U << item->me % item->lanes;
  }
  for (Item* item : items) {
    const auto source = given.find(item->me / item->lanes * item->lanes + item->from);
    const u32 shuffled = source != given.end() ? source->second : item->give;
    item->got = is_vote ? votes[item->me / item->lanes] : shuffled;
  }
}

// Where those that jump wait for the rest of the innermost loop.
struct Jumps {
  Items broken;
  Items continued;
};

// Returns the work-items that come out at the node's end.
Items interpret(const Node& node, Items items, Jumps& jumps) {
  if (node.word == "do") {
    for (Item* item : items) item->run(node.snippet);
  } else if (node.word == "{") {
    for (const Node& part : node.parts) items = interpret(part, items, jumps);
  } else if (node.word == "if") {
    const auto [taken, other] = split(items, node.snippet);
    items = interpret(node.parts[0], taken, jumps);
    items = joined(items, interpret(node.parts[1], other, jumps));
  } else if (node.word == "loop") {
    Jumps own;
    while (!items.empty()) {
      const auto [staying, leaving] = split(items, node.snippet);
      own.broken = joined(own.broken, leaving);
      own.continued.clear();
      items = interpret(node.parts[0], staying, own);
      items = interpret(node.parts[1], joined(items, own.continued), own);
    }
    items = own.broken;
  } else if (node.word == "shuffle" || node.word == "ballot") {
    shuffle_or_vote(items, node.word == "ballot");
  } else {
    if (node.word == "break") jumps.broken = joined(jumps.broken, items);
    if (node.word == "continue") jumps.continued = joined(jumps.continued, items);
    items.clear();
  }
  return items;
}

std::map<u32, Model>& models() {
  static std::map<u32, Model> by_seed;
  return by_seed;
}

}  // namespace

Model::Entry::Entry(u32 seed, const Model& model) { models()[seed] = model; }

const Model& Model::of_seed(u32 seed) { return models().at(seed); }

void Model::run(const Data& data, const detail::launch_shape& shape) const {
  std::istringstream text(tree);
  const Node root = parse(text);
  const u32 size = shape.is_free() ? 1 : shape.local[0] * shape.local[1] * shape.local[2];
  for (u32 index = 0; index < shape.units(); ++index) {
    Group group{data, shape, index, size, lanes};
    std::vector<std::unique_ptr<Item>> owned;
    Items items;
    for (u32 rank = 0; rank < size; ++rank) items.push_back(owned.emplace_back(make(group, rank)).get());
    Jumps jumps;
    interpret(root, items, jumps);
  }
}

}  // namespace sheaf::test::model
