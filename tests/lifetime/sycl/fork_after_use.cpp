// After running a kernel the process forks; the child uses and frees what it inherited, then returns
// from main. Right: each step in the child works or throws sycl::exception, the child exits with
// status 0 and never hangs, and the parent's queue and memory are unharmed.
#include <sys/wait.h>
#include <unistd.h>
#include <cstdio>
#include <cstring>
#include <sycl/sycl.hpp>

constexpr size_t size = 4096;

int increment(sycl::queue& q, int* data) {
  int last = 0;
  q.parallel_for(sycl::range{size}, [=](sycl::id<1> i) { data[i] += 1; });
  q.copy(data + size - 1, &last, 1).wait();
  return last;
}

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  int* data = sycl::malloc_device<int>(size, q);
  q.fill(data, 40, size);
  if (increment(q, data) != 41) return std::fputs("wrong value before the fork\n", stderr), 1;

  pid_t child = fork();
  if (child < 0) return std::perror("fork"), 1;
  if (child == 0) {
    alarm(8);  // Turns a hang into SIGALRM.
    bool wrong = false;
    try {
      wrong = increment(q, data) != 42;
    } catch (const sycl::exception& refusal) {
      std::fprintf(stderr, "child: %s\n", refusal.what());
    }
    try {
      sycl::free(data, q);
    } catch (const sycl::exception& refusal) {
      std::fprintf(stderr, "child: %s\n", refusal.what());
    }
    return wrong;
  }
  int status = 0;
  waitpid(child, &status, 0);
  int value = increment(q, data);
  sycl::free(data, q);
  if (value != 42) return std::fprintf(stderr, "the parent got %d, not 42\n", value), 1;
  if (WIFSIGNALED(status)) return std::fprintf(stderr, "child: %s\n", strsignal(WTERMSIG(status))), 1;
  if (status != 0) return std::fprintf(stderr, "child: exit status %d\n", WEXITSTATUS(status)), 1;
  std::puts("ok");
}
