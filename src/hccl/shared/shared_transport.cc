#include "hccl/shared/shared_transport.h"

#include <chrono>
#include <thread>

#include "base/debug/dcheck.h"
#include "hccl/shared/transfers.h"

namespace foothill::hccl {
namespace {

// A post takes a microsecond, unless its writer loses the CPU. One that is stopped may never finish.
constexpr auto kLongestPost = std::chrono::milliseconds(250);
constexpr auto kPauseForPost = std::chrono::microseconds(100);

template <size_t kSize>
void WriteCell(NoticeCell<kSize>& cell, std::span<const std::byte> notice) {
  FOOTHILL_DCHECK(notice.size() <= kSize && notice.size() % 8 == 0);
  const uint64_t version = cell.version.load(std::memory_order_relaxed);
  cell.version.store(version + 1, std::memory_order_relaxed);
  cell.size.store(notice.size(), std::memory_order_release);
  for (size_t word = 0; word < notice.size() / 8; ++word)
    cell.words[word].store(LoadUnaligned<uint64_t>(&notice[8 * word]), std::memory_order_release);
  cell.version.store(version + 2, std::memory_order_release);
}

template <size_t kSize>
bool ReadCell(const NoticeCell<kSize>& cell, std::span<std::byte> notice) {
  const uint64_t version = cell.version.load(std::memory_order_acquire);
  if (version == 0 || version % 2 == 1) return false;
  const size_t size = std::min<size_t>(cell.size.load(std::memory_order_acquire), notice.size());
  for (size_t word = 0; word < size / 8; ++word)
    StoreUnaligned(cell.words[word].load(std::memory_order_acquire), &notice[8 * word]);
  return cell.version.load(std::memory_order_relaxed) == version;
}

class SharedTransport final : public Transport {
 public:
  SharedTransport(Descriptor segment, int own_rank, int rank_count)
      : Transport(own_rank, rank_count), segment_(std::move(segment), rank_count) {}

 private:
  void Post(Topic topic, std::span<const std::byte> notice, std::optional<int> reader) override {
    RankArea& own = segment_.AreaOf(rank);
    topic.index < Topic::kLargeCount ? WriteCell(own.large_notices[topic.index], notice)
                                     : WriteCell(own.small_notices[topic.index - Topic::kLargeCount], notice);
    for (int other = 0; other < size; ++other) {
      if (other != rank && other == reader.value_or(other)) segment_.AreaOf(other).doorbell.Ring();
    }
  }

  bool Read(int writer, Topic topic, std::span<std::byte> notice) const override {
    const RankArea& area = segment_.AreaOf(writer);
    return topic.index < Topic::kLargeCount
               ? ReadCell(area.large_notices[topic.index], notice)
               : ReadCell(area.small_notices[topic.index - Topic::kLargeCount], notice);
  }

  bool ReadSettled(int writer, Topic topic, std::span<std::byte> notice) const override {
    if (!HasBegunToPost(writer, topic)) return false;
    const auto deadline = std::chrono::steady_clock::now() + kLongestPost;
    while (!Read(writer, topic, notice)) {
      if (!IsPresent(writer) || std::chrono::steady_clock::now() >= deadline)
        return Read(writer, topic, notice);
      std::this_thread::sleep_for(kPauseForPost);
    }
    return true;
  }

  bool HasBegunToPost(int writer, Topic topic) const {
    const RankArea& area = segment_.AreaOf(writer);
    return (topic.index < Topic::kLargeCount
                ? area.large_notices[topic.index].version
                : area.small_notices[topic.index - Topic::kLargeCount].version) != 0;
  }

  bool IsPresent(int other) const override { return other == rank || segment_.IsPresent(other); }
  Doorbell& doorbell() override { return segment_.AreaOf(rank).doorbell; }
  std::unique_ptr<Transfer> Prepare(const Call& call) override {
    return PrepareSharedTransfer(segment_, rank, call);
  }

  Segment segment_;
};

}  // namespace

std::shared_ptr<Transport> OpenSharedTransport(Descriptor segment, int rank, int rank_count) {
  return std::make_shared<SharedTransport>(std::move(segment), rank, rank_count);
}

}  // namespace foothill::hccl
