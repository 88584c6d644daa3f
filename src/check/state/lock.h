// One lock covers all state that checkers share between threads.
#pragma once

#include <mutex>

namespace foothill::check {

// A thread may take it again, as the handler of a protection fault does. A block must not wait while it holds
// it.
class Lock {
 public:
  Lock() : guard_(Mutex()) {}

  // In a forked child it is free.
  static void PrepareForForks();

 private:
  static std::recursive_mutex& Mutex();

  std::lock_guard<std::recursive_mutex> guard_;
};

}  // namespace foothill::check
