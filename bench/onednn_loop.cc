// Runs oneDNN's primitives, which onednn.py has made. On a CPU they return when they are done.
#include <cstdint>

namespace {

struct Execution {
  void* primitive;
  int count;
  const void* arguments;
};

using Execute = int (*)(void* primitive, void* stream, int count, const void* arguments);

}  // namespace

extern "C" int RepeatOneDnn(Execute execute, void* stream, const Execution* steps, int count,
                            int64_t repeats) {
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    for (const Execution* step = steps; step != steps + count; ++step) {
      if (const int status = execute(step->primitive, stream, step->count, step->arguments)) return status;
    }
  }
  return 0;
}
