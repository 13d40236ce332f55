// Heat flow on a plate that is cut into strips, one for each MPI rank.
//
//   sheaf++ mpi_halo.cpp $(pkg-config --cflags --libs mpi-c) -o mpi_halo && mpirun -n 2 ./mpi_halo
//
// Each step sends a strip's edge rows to its neighbours while the device updates the rows that do not need theirs.
#define OMPI_SKIP_MPICXX  // Only MPI's C interface is used.
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <utility>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

constexpr std::size_t columns = 256;
constexpr std::size_t rows = 128;  // In each strip. Rows 0 and rows + 1 are copies of the neighbours' edges.
constexpr int steps = 200;
constexpr double diffusion = 0.2;

// The ranks on one machine take its GPUs in turn. Without a GPU, a rank uses the cores that it is bound to.
sycl::device device_for_this_rank() {
  MPI_Comm machine;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int local_rank = 0;
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  const auto gpus = sycl::device::get_devices(sycl::info::device_type::gpu);
  return gpus.empty() ? sycl::device() : gpus[local_rank % gpus.size()];
}

void update_rows(sycl::queue& queue, const double* from, double* to, std::size_t first, std::size_t count) {
  queue.parallel_for(sycl::range{count, columns - 2}, [=](sycl::id<2> cell) {
    const std::size_t i = (first + cell[0]) * columns + cell[1] + 1;
    to[i] = from[i] + diffusion * (from[i - 1] + from[i + 1] + from[i - columns] + from[i + columns] - 4 * from[i]);
  });
}

// Returns the largest error in this rank's strip.
double simulate(int rank, int ranks) {
  sycl::queue queue(device_for_this_rank(), sycl::property::queue::in_order{});
  std::printf("rank %d: %s, compute units: %u\n", rank, queue.get_device().get_info<sycl::info::device::name>().c_str(),
              queue.get_device().get_info<sycl::info::device::max_compute_units>());

  // A product of sines keeps its shape, and shrinks by a known factor at each step.
  const double across = M_PI / (columns - 1);
  const double down = 3 * M_PI / static_cast<double>(rows * ranks + 1);
  std::vector<double> start((rows + 2) * columns);
  for (std::size_t row = 0; row < rows + 2; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      start[row * columns + column] =
          std::sin(down * static_cast<double>(rank * rows + row)) * std::sin(across * static_cast<double>(column));
    }
  }

  double* now = sycl::malloc_device<double>(start.size(), queue);
  double* next = sycl::malloc_device<double>(start.size(), queue);
  double* edges = sycl::malloc_host<double>(4 * columns, queue);  // To the rank above and below, then from them.
  queue.copy(start.data(), now, start.size());
  queue.copy(start.data(), next, start.size());
  std::fill_n(edges, 4 * columns, 0.0);  // Beyond the plate, it stays cold.

  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  for (int step = 0; step < steps; ++step) {
    queue.copy(now + columns, edges, columns);
    sycl::event fetched = queue.copy(now + rows * columns, edges + columns, columns);
    update_rows(queue, now, next, 2, rows - 2);

    fetched.wait();
    MPI_Sendrecv(edges, columns, MPI_DOUBLE, above, 0, edges + 3 * columns, columns, MPI_DOUBLE, below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(edges + columns, columns, MPI_DOUBLE, below, 0, edges + 2 * columns, columns, MPI_DOUBLE, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    queue.copy(edges + 2 * columns, now, columns);
    queue.copy(edges + 3 * columns, now + (rows + 1) * columns, columns);
    update_rows(queue, now, next, 1, 1);
    update_rows(queue, now, next, rows, 1);
    std::swap(now, next);
  }

  std::vector<double> end(start.size());
  queue.copy(now, end.data(), end.size()).wait();
  for (double* memory : {now, next, edges}) sycl::free(memory, queue);

  const double factor = std::pow(1 - diffusion * (4 - 2 * std::cos(across) - 2 * std::cos(down)), steps);
  double worst = 0;
  for (std::size_t i = columns; i < (rows + 1) * columns; ++i) {
    worst = std::max(worst, std::isnan(end[i]) ? 1 : std::fabs(end[i] - factor * start[i]));
  }
  return worst;
}

}  // namespace

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  double error = simulate(rank, ranks);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  const bool is_right = error < 1e-12;
  if (rank == 0)
    std::printf("%s: the largest error after %d steps is %.1e\n", is_right ? "right" : "WRONG", steps, error);
  MPI_Finalize();
  return is_right ? 0 : 1;
}
