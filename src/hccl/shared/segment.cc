#include "hccl/shared/segment.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "base/util/error.h"

namespace foothill::hccl {
namespace {

constexpr const char* kSharedFolder = "/dev/shm";
constexpr size_t kPairRingSize = kSlotCount * kPairSlotSize;

size_t PairRingOffset(int rank_count, int from, int to) {
  return rank_count * sizeof(RankArea) + (from * rank_count + to) * kPairRingSize;
}

size_t SegmentSize(int rank_count) { return PairRingOffset(rank_count, rank_count, 0); }

// A page that a full folder cannot give would otherwise kill the process at its first use.
void Reserve(const Descriptor& file, size_t offset, size_t size) {
  if (TEMP_FAILURE_RETRY(fallocate(file.number(), 0, static_cast<off_t>(offset), static_cast<off_t>(size))) ==
      0)
    return;
  const std::string cause = SystemErrorText();
  Fail(HCCL_E_MEMORY,
       "cannot get {} of shared memory in {}: {}. Make room there, or enlarge it, in Docker with --shm-size",
       SizeText(size), kSharedFolder, cause);
}

// The kernel drops it when the last copy of the descriptor closes, however the process ends.
struct flock PresenceLock(int rank) {
  struct flock lock = {};
  lock.l_type = F_WRLCK;
  lock.l_start = rank;
  lock.l_len = 1;
  return lock;
}

}  // namespace

std::vector<Descriptor> Segment::Create(int rank_count) {
  const Descriptor file(open(kSharedFolder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600),
                        "make a file in /dev/shm");
  if (ftruncate(file.number(), static_cast<off_t>(SegmentSize(rank_count))) != 0)
    Fail(HCCL_E_MEMORY, "cannot make room in {}: {}", kSharedFolder, SystemErrorText());
  Reserve(file, 0, PairRingOffset(rank_count, 0, 0));
  std::vector<Descriptor> files;
  for (int rank = 0; rank < rank_count; ++rank) {
    // Copies of one descriptor would share their locks.
    Descriptor own(open(Format("/proc/self/fd/{}", file.number()).c_str(), O_RDWR | O_CLOEXEC),
                   "open the shared memory");
    struct flock lock = PresenceLock(rank);
    if (fcntl(own.number(), F_OFD_SETLK, &lock) != 0)
      Fail(HCCL_E_SYSCALL, "cannot lock the shared memory: {}", SystemErrorText());
    files.push_back(std::move(own));
  }
  return files;
}

Segment::Segment(Descriptor file, int rank_count) : file_(std::move(file)), rank_count_(rank_count) {
  void* mapped =
      mmap(nullptr, SegmentSize(rank_count), PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
  if (mapped == MAP_FAILED) Fail(HCCL_E_MEMORY, "cannot map the shared memory: {}", SystemErrorText());
  // A child's mapping would keep the lock, and a core dump would fill the unused rings.
  madvise(mapped, SegmentSize(rank_count), MADV_DONTFORK);
  madvise(mapped, SegmentSize(rank_count), MADV_DONTDUMP);
  memory_ = static_cast<std::byte*>(mapped);
}

Segment::~Segment() { munmap(memory_, SegmentSize(rank_count_)); }

bool Segment::IsPresent(int rank) const {
  struct flock lock = PresenceLock(rank);
  return fcntl(file_.number(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

void Segment::ReservePairRing(int from, int to) const {
  Reserve(file_, PairRingOffset(rank_count_, from, to), kPairRingSize);
}

std::byte* Segment::PairSlot(int from, int to, uint64_t turn) const {
  return memory_ + PairRingOffset(rank_count_, from, to) + turn % kSlotCount * kPairSlotSize;
}

}  // namespace foothill::hccl
