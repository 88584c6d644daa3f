#include "check/kernel/block_checker.h"

#include "check/state/allocations.h"

namespace foothill::check {

Note LaunchNote(const Work* work, const std::string& who) {
  if (work == nullptr) return {nullptr, "in " + who};
  return {work->site, Format("in {} of {}, launched here", who, work->name)};
}

void BlockChecker::ReportInBlock(Kind kind, const CallSite& site, const CallSite* other,
                                 FunctionRef<Description()> describe) const {
  Report(kind, site, other, [&] {
    Description description = describe();
    description.notes.push_back(LaunchNote(work_, NameOf(core_.state.counts, core_.number())));
    return description;
  });
}

std::string BlockChecker::PlaceOf(ByteRange bytes) const {
  for (const ascendc::LocalMemory& memory : core_.memories().all()) {
    const ByteRange whole = memory.range();
    if (whole.Contains(bytes))
      return Format("bytes {} to {} of the {}", bytes.begin - whole.begin, bytes.end - whole.begin,
                    memory.name);
  }
  return PlaceText(bytes);
}

std::vector<Note> BlockChecker::WithOwner(uintptr_t address, std::vector<Note> notes) const {
  for (const Buffers& buffers : buffers_) {
    if (buffers.all.Contains({address, address + 1})) notes.push_back(NoteOn(buffers));
  }
  return WithAllocation(address, std::move(notes));
}

std::vector<Note> BlockChecker::MapOfBuffers() const {
  constexpr size_t kMaxListed = 32;
  std::vector<Note> notes;
  for (const Buffers& buffers : std::span(buffers_).first(std::min(buffers_.size(), kMaxListed)))
    notes.push_back(NoteOn(buffers));
  if (buffers_.size() > kMaxListed)
    notes.push_back({nullptr, Format("and {} more", buffers_.size() - kMaxListed)});
  return notes;
}

Note BlockChecker::NoteOn(const Buffers& buffers) const {
  return {buffers.made, Format("InitBuffer took {} here{}", PlaceOf(buffers.all),
                               buffers.count > 1 ? Format(", for {} buffers", buffers.count) : "")};
}

}  // namespace foothill::check
