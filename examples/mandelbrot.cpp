// Draws part of the Mandelbrot set in the terminal.
//
// One work-group computes each pixel: its work-items take a sample each, and a group reduction adds them up. The
// arithmetic is in integers, so every device gives exactly the picture that the host checks.

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include <sycl/sycl.hpp>

constexpr std::size_t columns = 78, rows = 40;  // Pixels.
constexpr std::size_t side = 16;                // Samples along each side of a pixel.
constexpr unsigned limit = 1000;

// An ordinary function: the host and the kernel both call it. Numbers have 28 bits after the point.
unsigned escape_time(std::size_t y, std::size_t x) {
  constexpr std::int64_t one = 1 << 28, step = one / 460;
  const std::int64_t real = static_cast<std::int64_t>(x) * step - one * 41 / 20;
  const std::int64_t imaginary = (static_cast<std::int64_t>(y) - std::int64_t{rows * side / 2}) * step * 3 / 2;
  std::int64_t a = 0, b = 0;
  unsigned time = 0;
  for (; time < limit && a * a + b * b < 4 * one * one; ++time) {
    const std::int64_t next = (a * a - b * b) / one + real;
    b = a * b / (one / 2) + imaginary;
    a = next;
  }
  return time;
}

void render(sycl::queue& queue, sycl::buffer<unsigned, 2>& picture) {
  queue.submit([&](sycl::handler& commands) {
    const sycl::accessor pixels(picture, commands, sycl::write_only, sycl::no_init);
    const sycl::nd_range<2> samples({rows * side, columns * side}, {side, side});
    commands.parallel_for(samples, [=](sycl::nd_item<2> sample) {
      const unsigned time = escape_time(sample.get_global_id(0), sample.get_global_id(1));
      const unsigned total = sycl::reduce_over_group(sample.get_group(), time, sycl::plus<>());
      if (sample.get_group().leader()) pixels[sample.get_group().get_group_id()] = total;
    });
  });
  queue.wait_and_throw();
}

unsigned pixel_on_host(std::size_t row, std::size_t column) {
  unsigned total = 0;
  for (std::size_t i = 0; i < side * side; ++i) total += escape_time(row * side + i / side, column * side + i % side);
  return total;
}

// From 0 far outside the set to 1 inside it.
double depth(unsigned pixel) { return std::log(1.0 + pixel / double{side * side}) / std::log(1.0 + limit); }

std::string colour(unsigned pixel) {
  const double t = depth(pixel);
  const auto channel = [](double value) { return std::to_string(static_cast<int>(255 * value)); };
  return channel(9 * (1 - t) * t * t * t) + ";" + channel(15 * (1 - t) * (1 - t) * t * t) + ";" +
         channel(8.5 * (1 - t) * (1 - t) * (1 - t) * t);
}

void draw(const sycl::host_accessor<unsigned, 2>& pixels) {
  const bool has_colour = isatty(STDOUT_FILENO) != 0;
  for (std::size_t row = 0; row < rows; row += 2) {
    for (std::size_t column = 0; column < columns; ++column) {
      const unsigned upper = pixels[row][column], lower = pixels[row + 1][column];
      if (has_colour) {
        std::printf("\033[38;2;%sm\033[48;2;%sm▀", colour(upper).c_str(), colour(lower).c_str());
      } else {
        std::putchar("   .:-=+*#%@"[std::lround(11 * depth((upper + lower) / 2))]);
      }
    }
    std::puts(has_colour ? "\033[0m" : "");
  }
}

int main() try {
  sycl::queue queue;
  sycl::buffer<unsigned, 2> picture({rows, columns});
  render(queue, picture);  // The first launch also loads the kernel.
  const auto start = std::chrono::steady_clock::now();
  render(queue, picture);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  const sycl::host_accessor pixels(picture);
  draw(pixels);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < pixels.size(); ++i)
    wrong += pixels[i / columns][i % columns] != pixel_on_host(i / columns, i % columns);
  std::printf("device: %s\ntime:   %.2f ms for %zu samples\ncheck:  %zu of %zu pixels differ from the host's\n",
              queue.get_device().get_info<sycl::info::device::name>().c_str(), time.count(),
              pixels.size() * side * side, wrong, pixels.size());
  return wrong == 0 ? 0 : 1;
} catch (const sycl::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
