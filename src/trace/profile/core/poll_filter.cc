#include "trace/profile/core/poll_filter.h"

#include <algorithm>

namespace foothill::profile {
namespace {

// A round may have half as many.
constexpr size_t kMostKeptReads = 256;

bool OnlyReads(const ascendc::Operation& operation) {
  return operation.pipe == ascendc::Pipe::kScalar
             ? operation.result() == nullptr
             : operation.pipe == ascendc::Pipe::kMte2 && !operation.sources().empty();
}

}  // namespace

void PollFilter::Add(Line& line, const ascendc::Operation* operation) {
  if (operation != nullptr && !OnlyReads(*operation)) {
    EndReads();
    return receiver_(line, operation);
  }
  Read read = {&line, 0, false, false};
  if (operation != nullptr) {
    const ascendc::Use& source = operation->sources()[0];
    read = {&line, source.runs[0].begin, !source.is_local, operation->pipe == ascendc::Pipe::kScalar};
  }
  if (!held_.empty() && reads_[round_ + held_.size()] != read) ReleaseHeld();
  if (!held_.empty() || StartRound(read)) {
    if (round_ + held_.size() + 1 == reads_.size()) return held_.clear();
    held_.push_back(operation != nullptr ? std::optional(*operation) : std::nullopt);
    return;
  }
  if (reads_.size() >= kMostKeptReads) {
    reads_.erase(reads_.begin(), reads_.end() - kMostKeptReads / 2);
    has_global_read_ = std::ranges::any_of(reads_, &Read::is_global);
  }
  reads_.push_back(read);
  has_global_read_ = has_global_read_ || read.is_global;
  receiver_(line, operation);
}

bool PollFilter::StartRound(const Read& read) {
  if (!has_global_read_) return false;
  const auto before = std::find(reads_.rbegin(), reads_.rend(), read);
  if (before == reads_.rend()) return false;
  round_ = reads_.rend() - before - 1;
  const auto round = std::span(reads_).subspan(round_);
  return std::ranges::any_of(round, &Read::is_global) && std::ranges::any_of(round, &Read::is_scalar);
}

void PollFilter::ReleaseHeld() {
  for (size_t index = 0; index < held_.size(); ++index) {
    const Read read = reads_[round_ + index];
    reads_.push_back(read);
    receiver_(*read.line, held_[index] ? &*held_[index] : nullptr);
  }
  held_.clear();
}

void PollFilter::EndReads() {
  ReleaseHeld();
  reads_.clear();
  has_global_read_ = false;
}

}  // namespace foothill::profile
