// A plain model of how work-items run, which shares no code with the compiler or the fibers.
//
// A group goes through a kernel's tree as one: a statement is done for all the work-items that reach it before the next
// is done for any. That is one of the orders which the contract allows, and a generated kernel's result is the same in
// all of them.
#pragma once

#include "compiler_cpu/generated_data.hpp"

namespace sheaf::test::model {

struct Group {
  const Data& data;
  const detail::launch_shape& shape;
  u32 index;
  u32 size;
  u32 lanes;
  alignas(8) u32 mine[1024] = {};
  u32 cells[1024] = {};
  u32 tile[2048] = {};
  u32 sync[sync_words] = {};
  u32 first = 0;
  u32 second = 0;
};

struct Item {
  Item(Group& shared, u32 rank) : own_group(shared), me(rank) {}
  virtual ~Item() = default;

  // Runs a snippet of the kernel's source, and returns its value if it is a condition.
  virtual bool run(int snippet) = 0;

  Group& own_group;
  const Data& k = own_group.data;
  const u32 me;
  const u32 size = own_group.size, lanes = own_group.lanes, group = own_group.index, id = group * size + me;
  const u32 x = size == 1 ? 0 : me % own_group.shape.local[0];
  const u32 y = size == 1 ? 0 : me / own_group.shape.local[0] % own_group.shape.local[1];
  u32 *mine = own_group.mine, *cells = own_group.cells, *tile = own_group.tile;
  u32 (&sync)[sync_words] = own_group.sync;
  u32 &first = own_group.first, &second = own_group.second;
  SHEAF_ITEM_VARIABLES
};

template <class Kernel>
Item* make_item(Group& group, u32 rank) {
  return new Kernel(group, rank);
}

struct Model {
  struct Entry {
    Entry(u32 seed, const Model& model);
  };
  static const Model& of_seed(u32 seed);

  void run(const Data& data, const detail::launch_shape& shape) const;

  const char* kind;
  u32 lanes;
  Item* (*make)(Group& group, u32 rank);
  const char* tree;  // As kernel_tree.py writes it.
};

}  // namespace sheaf::test::model
