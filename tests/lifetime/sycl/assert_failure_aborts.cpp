// In a child process, one work-item of an nd_range kernel fails an assert. Right: the child dies of
// SIGABRT, and its stderr names the expression, this file, the global id and the local id.
#undef NDEBUG
#include <sys/wait.h>
#include <unistd.h>
#include <cassert>
#include <csignal>
#include <cstdio>
#include <regex>
#include <string>
#include <sycl/sycl.hpp>

void fail_in_kernel(size_t culprit) {
  sycl::queue q;
  q.parallel_for(sycl::nd_range<1>{2048, 128}, [=](sycl::nd_item<1> item) {
    size_t index = item.get_global_id(0);
    assert(index != culprit);
  });
  q.wait();
}

int main(int argc, char** argv) {
  if (argc > 1) return fail_in_kernel(1237), 0;  // The local id is 1237 % 128 = 85.

  int ends[2];
  if (pipe(ends) != 0) return std::perror("pipe"), 1;
  pid_t child = fork();
  if (child < 0) return std::perror("fork"), 1;
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    execl("/proc/self/exe", argv[0], "child", static_cast<char*>(nullptr));
    _exit(127);
  }
  close(ends[1]);
  std::string message;
  for (char c; read(ends[0], &c, 1) == 1;) message += c;
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);

  std::fputs(message.c_str(), stderr);
  if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGABRT)
    return std::fprintf(stderr, "the child did not abort: wait status %d\n", status), 1;
  for (const char* part : {"index != culprit", "assert_failure_aborts", "\\b1237\\b", "\\b85\\b"})
    if (!std::regex_search(message, std::regex{part})) return std::fprintf(stderr, "the message lacks %s\n", part), 1;
  std::puts("ok");
}
