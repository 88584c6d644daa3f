// What the checkers of kernels share.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ascendc/core.h"
#include "check/report/reporter.h"
#include "runtime/observer.h"

namespace foothill::check {

// Where a kernel was launched. `work` may be null.
Note LaunchNote(const Work* work, const std::string& who);

// Looks at one block, and knows its buffers.
class BlockChecker : public ascendc::BlockObserver {
 public:
  BlockChecker(ascendc::Core& core, const Work* work) : core_(core), work_(work) {}

  void OnPipeReset() override { buffers_.clear(); }
  void OnPoolReset(ByteRange pool) override {
    std::erase_if(buffers_, [&](const Buffers& each) { return pool.Contains(each.all); });
  }
  void OnBuffers(ByteRange all, uint32_t count) final { buffers_.push_back({all, count, &core_.Site()}); }

 protected:
  ascendc::Core& core() const { return core_; }
  const Work* work() const { return work_; }

  // Adds a note on the block and its launch.
  void ReportInBlock(Kind kind, const CallSite& site, const CallSite* other,
                     FunctionRef<Description()> describe) const;

  // As those of allocations.h, and for the core's memories too.
  std::string PlaceOf(ByteRange bytes) const;
  std::vector<Note> WithOwner(uintptr_t address, std::vector<Note> notes = {}) const;

  std::vector<Note> MapOfBuffers() const;

 private:
  struct Buffers {
    ByteRange all;
    uint32_t count;
    const CallSite* made;
  };

  Note NoteOn(const Buffers& buffers) const;

  ascendc::Core& core_;
  const Work* work_;
  std::vector<Buffers> buffers_;
};

// Makes a Block for each block of each launch, from its Core and its Work.
template <class Block>
class EachBlock final : public ascendc::KernelObserver {
 public:
  std::unique_ptr<ascendc::GridObserver> Watch(const ascendc::LaunchState& /*launch*/) override {
    return std::make_unique<Grid>();
  }

 private:
  struct Grid final : ascendc::GridObserver {
    std::unique_ptr<ascendc::BlockObserver> Watch(ascendc::Core& core) override {
      return std::make_unique<Block>(core, work);
    }
    const Work* work = Work::Current();
  };
};

}  // namespace foothill::check
