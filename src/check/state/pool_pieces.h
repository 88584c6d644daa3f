// The pieces that a program's own pool has handed out, which under torch_npu are its tensors. Everything
// needs the checkers' lock.
#pragma once

#include <string>
#include <vector>

#include "check/report/reporter.h"

namespace foothill::check {

struct Piece {
  // Where it was taken, and returned if it was.
  std::vector<Note> History() const;

  ByteRange bytes;
  const CallSite* taken;
  uint64_t launches_before;
  uint64_t pieces_before;
  const CallSite* returned = nullptr;
};

// "a pool piece of 64 bytes", or "a tensor".
std::string ToText(const Piece& piece);

// Null if there is none. One that was returned stays until its memory is used again.
const Piece* PieceAt(uintptr_t address);
bool HasPieces(ByteRange bytes);
// How many have ever been taken.
uint64_t PieceCount();

}  // namespace foothill::check
