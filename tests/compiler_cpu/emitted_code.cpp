// What the passes emit and say, checked by FileCheck. CMakeLists.txt gives each prefix its flags.
#include <cmath>
#include <complex>

#include <sheaf/detail/device_math.hpp>

#include "test_kernel.hpp"

using namespace sheaf::test;

struct Args {
  float* data;
  u32* counts;
  int n;
  void (*callback)();
};

static float* tile() { return static_cast<float*>(__sheaf_local_memory()); }
void defined_elsewhere();

// Ids are computed again and the counter is uniform, so this needs no frame. All its accesses are contiguous.
// IR-LABEL: define {{.*}}tree_body{{.*}}.span(
// IR-NOT: __sheaf_frame
// IR: load i32, ptr @__sheaf_cpu_level
// IR-LABEL: define {{.*}}tree_body{{.*}}.avx512(
// IR-NOT: {{gather|scatter|barrier}}
// IR: fadd <16 x float>
// IR-NOT: {{gather|scatter|barrier}}
// IR-LABEL: define {{.*}}tree_body{{.*}}.avx2(
// IR: fadd <8 x float>
// IR-LABEL: define {{.*}}tree_body{{.*}}.scalar(
// IR-NOT: {{gather|scatter|barrier}}
// SHARDS: module asm ".set {{.*}}tree_body{{.*}}.avx2
// SHARDS: declare dso_local {{.*}}tree_body{{.*}}.avx2(
// MARCH-NOT: {{__sheaf_cpu_level|\.avx512}}
// MARCH: define {{.*}}tree_body{{.*}}.avx2(
// MARCH-NOT: {{__sheaf_cpu_level|\.avx512}}
// ASAN-NOT: .avx
// ASAN-LABEL: define {{.*}}tree_body{{.*}}.scalar(
// ASAN: call void @__asan_report_store4
// ASAN-NOT: .avx
// REMARK: kernel 'tree' runs as 2 loops over work-items, vectorised
// O0: kernel 'tree' runs on fibers: it is compiled without optimisation
GROUP_KERNEL(tree, Args) {
  const u64 me = local_x();
  tile()[me] = k.data[global_x()];
  for (u64 half = k.n; half > 0; half /= 2) {
    __sheaf_group_barrier();
    // DEBUG: define {{.*}}tree_body{{.*}}.avx512(
    // DEBUG: fadd <16 x float> {{.*}} !dbg ![[SUM:[0-9]+]]
    // DEBUG: ![[SUM]] = !DILocation(line: [[@LINE+1]],
    if (me < half) tile()[me] += tile()[me + half];
  }
}

// IR-LABEL: define {{.*}}modulus_body{{.*}}.avx512(
// IR: call {{.*}}@_ZGVeN16vv_hypotf(
GROUP_KERNEL(modulus, Args) {
  k.data[global_x()] = std::abs(std::complex<float>(k.data[global_x()], tile()[local_x()]));
}

// IR-LABEL: define {{.*}}strided_body{{.*}}.avx512(
// IR-NOT: gather
GROUP_KERNEL(strided, Args) { tile()[local_x()] = k.data[global_x() * k.n]; }

// IR-LABEL: define {{.*}}looked_up_body{{.*}}.avx512(
// IR: @llvm.masked.gather
GROUP_KERNEL(looked_up, Args) { tile()[local_x()] = k.data[k.counts[global_x()]]; }

// A structure that is only copied is stored as it was loaded.
// IR-LABEL: define {{.*}}copied_body{{.*}}.avx2(
// IR: [[RECORDS:%[0-9a-z.]+]] = load <32 x i32>
// IR: store <32 x i32> [[RECORDS]]
GROUP_KERNEL(copied, Args) {
  struct Record {
    u32 fields[4];
  };
  reinterpret_cast<Record*>(tile())[local_x()] = reinterpret_cast<const Record*>(k.counts)[global_x()];
}

// Vectors that pass a guard as a whole have no masks.
// IR-LABEL: define {{.*}}guarded_body{{.*}}.avx512(
// IR: store <16 x float>
GROUP_KERNEL(guarded, Args) {
  if (global_x() < static_cast<u64>(k.n)) k.data[global_x()] *= 2;
}

// Narrow indices need no other way to their elements, and the result of a large launch goes past the cache.
// IR-LABEL: define {{.*}}stencil_body{{.*}}.avx2(
// IR-NOT: gather
// IR: store <8 x i32> {{.*}} !nontemporal
// IR-NOT: gather
// IR-LABEL: define {{.*}}stencil_body{{.*}}.scalar(
GROUP_KERNEL(stencil, Args) {
  const auto i = static_cast<int>(global_x());
  k.counts[i] = static_cast<int>(k.data[i - k.n] + k.data[i + k.n]);
}

// Another thread may read this one's as soon as it sees the flag.
// IR-LABEL: define {{.*}}published_body{{.*}}.span(
// IR-NOT: !nontemporal
GROUP_KERNEL(published, Args) {
  k.data[global_x()] = 1;
  __sheaf_group_barrier();
  if (local_x() == 0) __atomic_store_n(k.counts + __sheaf_group_id(0), 1, __ATOMIC_RELEASE);
}

// IR-LABEL: define {{.*}}bytes_body{{.*}}.avx2(
// IR: load <16 x i8>
GROUP_KERNEL(bytes, Args) { reinterpret_cast<char*>(k.counts)[global_x()] ^= 5; }

// A walk along a row is prefetched, and one down a column is not.
// IR-LABEL: define {{.*}}along_body{{.*}}.avx512(
// IR: call void @llvm.prefetch
GROUP_KERNEL(along, Args) {
  float sum = 0;
  for (u64 i = local_x(); i < static_cast<u64>(k.n); i += 256) sum += k.data[i];
  tile()[local_x()] = sum;
}

// IR-LABEL: define {{.*}}down_body{{.*}}.avx512(
// IR-NOT: @llvm.prefetch
GROUP_KERNEL(down, Args) {
  float sum = 0;
  for (int row = 0; row < k.n; ++row) sum += k.data[row * k.n + global_x()];
  tile()[local_x()] = sum;
}

// IR-LABEL: define {{.*}}kept_body{{.*}}.span(
// IR: call ptr @__sheaf_frame(
// IR-LABEL: define {{.*}}kept_body{{.*}}.avx512(
// IR-NOT: {{gather|scatter}}
// IR-LABEL: define {{.*}}kept_body{{.*}}.avx2(
// SANITIZED: kernel 'kept' runs on fibers: a sanitizer checks its private arrays only on a fiber's stack
GROUP_KERNEL(kept, Args) {
  float own[100];
  for (int i = 0; i < k.n; ++i) own[i] = k.data[global_x() + i];
  __sheaf_group_barrier();
  k.data[global_x()] = own[k.n / 2];
}

// The inner loop stays a loop on a scalar counter, and what it reads is broadcast.
// IR-LABEL: define {{.*}}inner_loop_body{{.*}}.avx512(
// IR-NOT: gather
// IR: load float, ptr
// IR: call <16 x float> @_ZGVeN16v_tanf(
// IR-LABEL: define {{.*}}inner_loop_body{{.*}}.avx2(
// IR: call <8 x float> @_ZGVdN8v_tanf(
RANGE_KERNEL(inner_loop, Args) {
  float sum = 0;
  for (int j = 0; j < k.n; ++j) sum += std::tan(k.data[j] - k.data[global_x()]);
  k.data[k.n + global_x()] = sum;
}

// A work-item's own loop over neighbours is the one to vectorise.
// IR-LABEL: define {{.*}}chunk_body{{.*}}.avx2(
// IR-NOT: gather
// IR: load <8 x float>
// REMARK: kernel 'chunk' runs as 1 loop over work-items, 0 vectorised
RANGE_KERNEL(chunk, Args) {
  float* own = k.data + global_x() * k.n;
  for (int i = 0; i < k.n; ++i) own[i] = own[i] * 2 + 1;
}

// IR-LABEL: define {{.*}}iterated_body{{.*}}.avx512(
// IR: <32 x float>
RANGE_KERNEL(iterated, Args) {
  float x = k.data[global_x()];
  for (int i = 0; i < k.n; ++i) x = x * x + 0.25F;
  k.data[global_x()] = x;
}

// IR-LABEL: define {{.*}}column_body{{.*}}.avx512(
// IR-NOT: gather
// IR: fpext <16 x half>
GROUP_KERNEL(column, Args) {
  const u32 i = __sheaf_local_id(1);
  k.data[i] = __sheaf_half_to_float(k.counts[i]);
}

// TUNED-LABEL: define {{.*}}tiles_body{{.*}}.avx{{2|512}}(
// TUNED-NOT: gather
// TUNED-LABEL: define {{.*}}tiles_body{{.*}}.packed(
GROUP_KERNEL(tiles, Args) {
  const u64 side = k.counts[0], row = __sheaf_local_id(1), column = local_x();
  float *left = tile(), *right = left + side * side, sum = 0;
  for (int start = 0; start < k.n; start += 16) {
    left[row * side + column] = k.data[row * k.n + start + column];
    right[row * side + column] = k.data[(start + row) * k.n + global_x()];
    __sheaf_group_barrier();
    for (u64 i = 0; i < 16; ++i) sum += left[row * side + i] * right[i * side + column];
    __sheaf_group_barrier();
  }
  k.data[row * k.n + global_x()] = sum;
}

// IR-LABEL: define {{.*}}shuffles_body{{.*}}.fiber(
// IR: @__sheaf_shuffle(
// IR-LABEL: define {{.*}}shuffles_body{{.*}}.avx512(
// IR-NOT: __sheaf_shuffle
// IR: vpermi2var
// IR-LABEL: define {{.*}}shuffles_body{{.*}}.packed(
GROUP_KERNEL(shuffles, Args) { k.counts[global_x()] = __sheaf_shuffle(~0U, k.counts[global_x()], local_x() + k.n); }

// IR-LABEL: define {{.*}}local_atomic_body{{.*}}.span(
// IR-NOT: atomicrmw
// IR-LABEL: define {{.*}}stray_body{{.*}}.span(
// REMARK: kernel 'local_atomic' runs as 1 loop over work-items, 0 vectorised: most of its work would be done a lane
GROUP_KERNEL(local_atomic, Args) { __atomic_fetch_add(tile() + k.counts[local_x()], 1, __ATOMIC_RELAXED); }

// REMARK: kernel 'stray' runs as 3 loops over work-items, which may wait at different barriers, vectorised
GROUP_KERNEL(stray, Args) {
  if (local_x() < 3) __sheaf_group_barrier();
  __sheaf_group_barrier();
}

// REMARK: kernel 'polling' runs as 2 loops over work-items, 1 on fibers, 1 vectorised: a loop in it may wait
GROUP_KERNEL(polling, Args) {
  while (local_x() == 0 && __atomic_load_n(k.counts, __ATOMIC_ACQUIRE) == 0) {
  }
  __sheaf_group_barrier();
  tile()[local_x()] = __sheaf_shuffle(~0U, k.counts[global_x()], 0);
}

// REMARK: kernel 'looking_back' runs as 2 loops over work-items, 1 on fibers, 1 vectorised: a loop in it may wait
GROUP_KERNEL(looking_back, Args) {
  tile()[local_x()] = __sheaf_shuffle(~0U, k.counts[global_x()], 0);
  while (local_x() == 0 && __atomic_load_n(k.counts, __ATOMIC_ACQUIRE) == 0) {
  }
}

// The shuffle has no part in the wait, though no barrier lies before it when the lock is not needed.
// REMARK: kernel 'optional_lock' runs as 3 loops over work-items, 1 on fibers, 2 vectorised: a loop in it may wait
GROUP_KERNEL(optional_lock, Args) {
  if (k.n > 0) {
    while (local_x() == 0 && __atomic_exchange_n(k.counts, 1, __ATOMIC_ACQUIRE) != 0) {
    }
    __sheaf_group_barrier();
  }
  k.counts[global_x() + 1] = __sheaf_shuffle(~0U, local_x(), 0);
}

// Neither of these loops needs another work-item to end.
// REMARK: kernel 'queue' runs as 1 loop over work-items, vectorised
GROUP_KERNEL(queue, Args) {
  for (;;) {
    u32 first = 0;
    if (local_x() % 32 == 0) first = __atomic_fetch_add(k.counts, 32, __ATOMIC_RELAXED);
    first = __sheaf_shuffle(~0U, first, 0);
    if (first >= static_cast<u32>(k.n)) break;
    k.data[first + local_x() % 32] += 1;
  }
}

// REMARK: kernel 'retrying' runs as 2 loops over work-items, 1 vectorised
GROUP_KERNEL(retrying, Args) {
  u32 seen = __sheaf_ballot(~0U, local_x() < 3);
  while (!__atomic_compare_exchange_n(k.counts, &seen, seen * 3, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

// REMARK: kernel 'stretch' runs as 3 loops over work-items, vectorised
GROUP_KERNEL(stretch, Args) {
  u32 sum = __sheaf_shuffle(~0U, local_x(), 0);
  for (int i = 0; i < k.n; ++i) sum += k.counts[global_x() + i];
  k.counts[global_x()] = __sheaf_shuffle(~0U, sum, 1);
}

// REMARK: kernel 'nest' runs as 3 loops over work-items
GROUP_KERNEL(nest, Args) {
#pragma unroll
  for (u32 round = 0; round < 8; ++round) {
    for (u32 step = 1; step < 4; step *= 2) {
      tile()[local_x()] += k.data[step + round];
      __sheaf_group_barrier();
    }
  }
}

// REMARK: kernel 'external' runs on fibers: it calls 'defined_elsewhere()', whose code is not in this file
GROUP_KERNEL(external, Args) { defined_elsewhere(); }

// REMARK: kernel 'indirect' runs on fibers: it calls through a function pointer
GROUP_KERNEL(indirect, Args) { k.callback(); }

static void descend(int depth) {
  if (depth > 0) descend(depth - 1);
  __sheaf_group_barrier();
}

// REMARK: kernel 'recursive' runs on fibers: 'descend(int){{.*}}' uses a built-in and cannot be inlined
GROUP_KERNEL(recursive, Args) { descend(k.n); }
