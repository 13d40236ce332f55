// The yardstick's cases for kernels that are common on GPUs, and that a CPU's compiler easily makes many times slower.
// It is run as yardstick.cpp is.

#include <cassert>
#include <cmath>
#include <cstring>

#include "yardstick.hpp"

namespace yardstick {

using Flag = sycl::atomic_ref<u32, sycl::memory_order::acq_rel, sycl::memory_scope::device,
                              sycl::access::address_space::global_space>;

constexpr size_t length = 1 << 20;

// Times `commands(h, in, out, round)`, which is to leave `expected(i, round)` in the first `count` elements of `out`.
template <class Commands, class Expected>
double measure(Bench& b, size_t count, Commands commands, Expected expected) {
  DeviceArray<u32> input(b, length), result(b, 2 * length);
  const u32* in = input.assign(scramble);
  return b.median([&](u32 round) {
    u32* out = result.fill(0);
    const double t = b.launch([&](sycl::handler& h) { commands(h, in, out, round); });
    const auto& got = result.read();
    for (size_t i = 0; i < count; ++i) require(got[i] == expected(i, round));
    return t;
  });
}

constexpr u32 mixed(u32 value, u32 round) { return (value * value + round) * value ^ value >> 3; }
u32 mixed_at(size_t i, u32 round) { return mixed(scramble(i), round); }

u32 sum_of(size_t first, size_t count) {
  u32 sum = 0;
  for (size_t i = first; i < first + count; ++i) sum += scramble(i);
  return sum;
}

double column_groups(Bench& b) {
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::nd_range<2>{{length, 1}, {group_size, 1}}, [=](sycl::nd_item<2> item) {
      out[item.get_global_id(0)] = mixed(in[item.get_global_id(0)], round);
    });
  };
  return measure(b, length, commands, mixed_at);
}

double short_rows(Bench& b) {
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::range<2>{length / 2, 2},
                   [=](sycl::item<2> item) { out[item.get_linear_id()] = mixed(in[item.get_linear_id()], round); });
  };
  return measure(b, length, commands, mixed_at);
}

double chunk_per_item(Bench& b) {
  const auto commands = [chunk = length / b.size(1024, 65536)](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::range<1>{length / chunk}, [=](sycl::id<1> id) {
      for (size_t i = id[0] * chunk; i < (id[0] + 1) * chunk; ++i) out[i] = mixed(in[i], round);
    });
  };
  return measure(b, length, commands, mixed_at);
}

double asserting_tree(Bench& b) {
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    sycl::local_accessor<u32> partial{sycl::range<1>{group_size}, h};
    h.parallel_for(sycl::nd_range<1>{length, group_size}, [=](sycl::nd_item<1> item) {
      const size_t me = item.get_local_id(0);
      const u32 value = in[item.get_global_id(0)];
      assert(value < 256);
      partial[me] = value;
      for (size_t half = group_size / 2; half > 0; half /= 2) {
        sycl::group_barrier(item.get_group());
        if (me < half) partial[me] += partial[me + half];
      }
      if (me == 0) out[item.get_group(0)] = partial[0] + round;
    });
  };
  return measure(b, length / group_size, commands,
                 [](size_t i, u32 round) { return sum_of(i * group_size, group_size) + round; });
}

// Each group takes a ticket, so that it waits only for one that has started.
double look_back(Bench& b) {
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::nd_range<1>{length, group_size}, [=](sycl::nd_item<1> item) {
      const auto group = item.get_group();
      const u32 turn = sycl::group_broadcast(group, group.leader() ? Flag{out[length]}.fetch_add(1) : 0);
      const u32 value = in[turn * group_size + item.get_local_id(0)];
      const u32 sum = sycl::reduce_over_group(group, value, sycl::plus<u32>{});
      if (!group.leader()) return;
      u32 before = round + 1;
      while (turn != 0 && (before = Flag{out[turn - 1]}.load()) == 0) {
      }
      Flag{out[turn]}.store(before + sum);
    });
  };
  return measure(b, length / group_size, commands, [total = u32{}](size_t i, u32 round) mutable {
    return total = (i == 0 ? round + 1 : total) + sum_of(i * group_size, group_size);
  });
}

double work_queue(Bench& b) {
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    const u32 step = 64 << round % 2;
    h.parallel_for(sycl::nd_range<1>{8 * group_size, group_size}, [=](sycl::nd_item<1> item) {
      const auto lanes = item.get_sub_group();
      for (;;) {
        const u32 ticket = lanes.leader() ? Flag{out[length]}.fetch_add(step, sycl::memory_order::relaxed) : 0;
        const u32 first = sycl::group_broadcast(lanes, ticket);
        if (first >= length) break;
        for (u32 i = lanes.get_local_linear_id(); i < step; i += lanes.get_local_linear_range()) {
          out[first + i] = mixed(in[first + i], round);
        }
      }
    });
  };
  return measure(b, length, commands, mixed_at);
}

double private_copy(Bench& b) {
  constexpr size_t items = length / 32, words = 128;
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::range<1>{items}, [=](sycl::id<1> id) {
      u32 own[words];
      std::memcpy(own, in + id[0] * 16, sizeof own);
      own[id[0] * 7 % words] += round;
      out[id[0]] = own[id[0] * 13 % words];
    });
  };
  return measure(b, items, commands, [](size_t i, u32 round) {
    return scramble(i * 16 + i * 13 % words) + (i * 7 % words == i * 13 % words ? round : 0);
  });
}

double hierarchical(Bench& b) {
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for_work_group(
        sycl::range<1>{length / group_size}, sycl::range<1>{group_size}, [=](sycl::group<1> group) {
          u32 tile[group_size];
          group.parallel_for_work_item(
              [&](sycl::h_item<1> item) { tile[item.get_local_id(0)] = in[item.get_global_id(0)]; });
          group.parallel_for_work_item([&](sycl::h_item<1> item) {
            out[item.get_global_id(0)] = mixed(tile[group_size - 1 - item.get_local_id(0)], round);
          });
        });
  };
  return measure(b, length, commands, [](size_t i, u32 round) { return mixed_at(i ^ (group_size - 1), round); });
}

double half_arithmetic(Bench& b) {
  if (!b.ordered.get_device().has(sycl::aspect::fp16)) throw Unsupported{"fp16"};
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    const sycl::half step = static_cast<float>(round);
    h.parallel_for(sycl::range<1>{length}, [=](sycl::id<1> i) {
      sycl::half value = static_cast<float>(static_cast<int>(in[i]));
      for (int k = 0; k < 8; ++k) value += step;
      out[i] = static_cast<int>(static_cast<float>(value));
    });
  };
  return measure(b, length, commands, [](size_t i, u32 round) { return scramble(i) + 8 * round; });
}

// Each round needs the result of the one before.
double recurrence(Bench& b) {
  constexpr size_t items = length / 16;
  const auto iterate = [](u32 value, u32 rounds) {
    for (u32 k = 0; k < rounds; ++k) value = value * value + 3;
    return value;
  };
  const auto commands = [=](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::range<1>{items}, [=](sycl::id<1> i) { out[i] = iterate(in[i], 256 + round); });
  };
  return measure(b, items, commands, [=](size_t i, u32 round) { return iterate(scramble(i), 256 + round); });
}

// A stencil in tiles whose rows are shorter than a sub-group, and one shuffle at its end.
double tile_shuffle(Bench& b) {
  constexpr size_t width = 1024, height = length / width - 16;
  const auto around = [](auto at, size_t i) {
    return at(i) + at(i + 1) + at(i + 2) + at(i + width) + at(i + 2 * width);
  };
  const auto commands = [=](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::nd_range<2>{{height, width}, {16, 16}}, [=](sycl::nd_item<2> item) {
      const size_t i = item.get_global_linear_id();
      const u32 value = mixed(around([=](size_t k) { return in[k]; }, i), round);
      out[i] = sycl::permute_group_by_xor(item.get_sub_group(), value, 1);
    });
  };
  return measure(b, height * width, commands,
                 [=](size_t i, u32 round) { return mixed(around(scramble, i ^ 1), round); });
}

double shared_maximum(Bench& b) {
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::range<1>{length},
                   [=](sycl::id<1> i) { Flag{*out}.fetch_max(in[i] + round, sycl::memory_order::relaxed); });
  };
  return measure(b, 1, commands, [](size_t, u32 round) { return 255 + round; });
}

// Tiles of structures go through local memory, and come out in the opposite order.
double structure_copy(Bench& b) {
  constexpr size_t tiles = 4, words = 4 * group_size;
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32) {
    const sycl::local_accessor<sycl::uint4> kept(tiles * group_size, h);
    h.parallel_for(sycl::nd_range<1>{length / 4 / tiles, group_size}, [=](sycl::nd_item<1> item) {
      const size_t me = item.get_local_id(0), first = item.get_group(0) * tiles * group_size + me;
      for (size_t t = 0; t < tiles; ++t)
        kept[t * group_size + me] = reinterpret_cast<const sycl::uint4*>(in)[first + t * group_size];
      sycl::group_barrier(item.get_group());
      for (size_t t = 0; t < tiles; ++t)
        reinterpret_cast<sycl::uint4*>(out)[first + t * group_size] = kept[(tiles - 1 - t) * group_size + me];
    });
  };
  return measure(b, length, commands, [](size_t i, u32) { return scramble(i ^ (tiles - 1) * words); });
}

double byte_stream(Bench& b) {
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::nd_range<1>{4 * length, group_size}, [=](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0);
      reinterpret_cast<unsigned char*>(out)[i] = reinterpret_cast<const unsigned char*>(in)[i] ^ round;
    });
  };
  return measure(b, length, commands, [](size_t i, u32 round) { return scramble(i) ^ round % 256 * 0x01010101; });
}

// Only some work-items of each vector fill their array.
double masked_array(Bench& b) {
  constexpr u32 entries = 48;
  const auto look_up = [](u32 value, u32 round) {
    u32 table[entries];
    for (u32 k = 0; k < entries; ++k) table[k] = k * value + round;
    return table[value % entries];
  };
  const auto commands = [=](sycl::handler& h, const u32* in, u32* out, u32 round) {
    h.parallel_for(sycl::nd_range<1>{length, group_size}, [=](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0);
      if (in[i] % 4 != 0) out[i] = look_up(in[i], round);
    });
  };
  return measure(b, length, commands,
                 [=](size_t i, u32 round) { return scramble(i) % 4 != 0 ? look_up(scramble(i), round) : 0; });
}

double double_power(Bench& b) {
  if (!b.ordered.get_device().has(sycl::aspect::fp64)) throw Unsupported{"fp64"};
  const auto commands = [](sycl::handler& h, const u32* in, u32* out, u32 round) {
    const double power = round % 2 + 2;
    h.parallel_for(sycl::range<1>{length}, [=](sycl::id<1> i) {
      out[i] = static_cast<int>(sycl::rint(sycl::pow(static_cast<int>(in[i] % 256) + 1.0, power)));
    });
  };
  return measure(b, length, commands, [](size_t i, u32 round) {
    const u32 base = scramble(i) % 256 + 1;
    return base * base * (round % 2 == 0 ? 1 : base);
  });
}

const std::vector<Case> cases = {{"column_groups", column_groups, ms},
                                 {"short_rows", short_rows, ms},
                                 {"chunk_per_item", chunk_per_item, ms},
                                 {"asserting_tree", asserting_tree, ms},
                                 {"look_back", look_back, ms},
                                 {"work_queue", work_queue, ms},
                                 {"private_copy", private_copy, ms},
                                 {"hierarchical", hierarchical, ms},
                                 {"half_arithmetic", half_arithmetic, ms},
                                 {"recurrence", recurrence, ms},
                                 {"tile_shuffle", tile_shuffle, ms},
                                 {"shared_maximum", shared_maximum, ms},
                                 {"structure_copy", structure_copy, ms},
                                 {"byte_stream", byte_stream, ms},
                                 {"masked_array", masked_array, ms},
                                 {"double_power", double_power, ms}};

}  // namespace yardstick

int main(int argc, char** argv) { return yardstick::run_cases(yardstick::cases, argc, argv); }
