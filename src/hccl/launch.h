// Puts calls on their streams: at once, at the end of their group, or into a graph that is being captured.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hccl/communicator.h"

namespace foothill::hccl {

// One of a call's pointer arguments, and a stretch of memory that the call reaches through it.
struct Operand {
  const char* name;
  const void* base;
  Piece bytes;
  bool writes;
};

struct Request {
  const char* function;
  std::shared_ptr<Communicator> communicator;
  std::shared_ptr<Stream> stream;
  Call call;
  std::vector<Operand> operands;  // none is empty
  const CallSite* site = nullptr;
};

// The requests run side by side. If one is refused, none is queued.
void Submit(std::vector<Request> requests);

// Groups are the calling thread's.
void StartGroup();
void EndGroup();

}  // namespace foothill::hccl
