// Seeded programs that are correct, and mutants of them that lack one synchronisation.
//
// Which are needed is decided by a model of its own: sets of the steps that each step is known to come after.
#pragma once

#include <bitset>
#include <cstddef>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace generator {

using Steps = std::bitset<512>;
using Cells = std::bitset<32>;

inline constexpr size_t kNothing = SIZE_MAX;

struct Touches {
  bool ConflictWith(const Touches& other) const {
    return ((writes & (other.reads | other.writes)) | (reads & other.writes)).any();
  }

  Cells reads;
  Cells writes;
};

inline Cells Span(int first, int count) { return Cells((1UL << count) - 1) << first; }

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}
  int Below(int limit) { return static_cast<int>(engine_() % limit); }

 private:
  std::mt19937_64 engine_;
};

template <class Step>
std::vector<size_t> SyncsAmong(const std::vector<Step>& steps) {
  std::vector<size_t> syncs;
  for (size_t position = 0; position < steps.size(); ++position) {
    if (steps[position].IsSync()) syncs.push_back(position);
  }
  return syncs;
}

template <class Model, class Step>
bool FindsRace(Model model, const std::vector<Step>& steps, size_t left_out) {
  for (size_t position = 0; position < steps.size(); ++position) {
    if (position == left_out) continue;
    if (model.FindRival(steps[position])) return true;
    model.Take(steps[position]);
  }
  return false;
}

class Program {
 public:
  virtual ~Program() = default;

  // The positions of the steps that only synchronise.
  virtual std::vector<size_t> Syncs() const = 0;
  virtual bool HasRaceWithout(size_t left_out) const = 0;
  // Returns the cells of its device memory that are defined at the end.
  virtual Cells Run(size_t left_out) const = 0;
  virtual std::string Text() const = 0;

  // Of device memory, which Run allocates.
  static constexpr int kCells = 16;
  static inline uint8_t* memory = nullptr;
  static inline size_t cell_size = 0;
};

// Streams, events, callbacks and captures, around copies, operators and kernels.
std::unique_ptr<Program> MakeHostProgram(uint64_t seed);
// Pipes, queues, flags and barriers, in a kernel of several blocks.
std::unique_ptr<Program> MakeKernelProgram(uint64_t seed);

// Ends the process unless it is 0.
void Must(int status);

}  // namespace generator
