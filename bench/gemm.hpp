// What the two matrix products share: the tiles, the inputs, the check and the timing.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace gemm {

// C = A * B, all square and in rows. A group of eight warps computes one tile of C, and each warp 64 x 32 of that.
constexpr int size = 4096;
constexpr int tile = 128;
constexpr int depth = 32;
constexpr int threads = 256;
// Rows in local memory are padded, against conflicts between banks.
constexpr int a_stride = depth + 8;
constexpr int b_stride = tile + 8;

inline float input(int index, int period) {
  const int centred = index % period - period / 2;
  return static_cast<float>(centred);
}

template <class T>
std::vector<T> inputs(int period) {
  std::vector<T> values(std::size_t{size} * size);
  for (int index = 0; index < size * size; ++index) values[index] = input(index, period);
  return values;
}

constexpr int a_period = 7;
constexpr int b_period = 11;

// `run` launches a product, `wait` waits for all of them, and `read` gives C.
template <class Run, class Wait, class Read>
void measure(const char* name, Run run, Wait wait, Read read) {
  constexpr int rounds = 10;
  std::array<double, 7> samples{};
  for (double& sample : samples) {
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; ++round) run();
    wait();
    sample = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / rounds;
  }
  const std::vector<float> c = read();
  for (int index = 0; index < size * size; index += 4099) {
    float sum = 0;
    for (int k = 0; k < size; ++k)
      sum += input(index / size * size + k, a_period) * input(k * size + index % size, b_period);
    if (c[index] == sum) continue;
    std::fprintf(stderr, "%s: element %d is %g, not %g\n", name, index, c[index], sum);
    std::exit(1);
  }
  std::sort(samples.begin(), samples.end());
  std::printf("%s\t%.4f\tms\n", name, samples[samples.size() / 2]);
}

}  // namespace gemm
