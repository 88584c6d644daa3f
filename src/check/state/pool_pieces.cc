#include "check/state/pool_pieces.h"

#include <map>
#include <set>

#include "base/client.h"
#include "check/checkers.h"
#include "check/state/current_call.h"
#include "check/state/lock.h"
#include "check/state/unfinished_work.h"

namespace foothill::check {
namespace {

class PoolPieces final : public RuntimeObserver {
 public:
  // The first that ends after this address.
  Piece* FirstAfter(uintptr_t address) {
    const auto found = pieces_.upper_bound(address);
    return found != pieces_.end() ? &found->second : nullptr;
  }

  uint64_t count = 0;

 private:
  void OnPoolTake(ByteRange bytes) override {
    const CallSite& site = CurrentCall();
    const Lock lock;
    Forget(bytes);
    pieces_.emplace(bytes.end, Piece{bytes, &site, UnfinishedWork::Get().launch_count(), count++});
  }

  void OnEmptyPoolTake(const void* start) override {
    const Lock lock;
    empty_pieces_.insert(start);
  }

  void OnUncheckedPoolTake(ByteRange bytes) override { OnFreed(bytes); }

  void OnPoolReturn(const void* start) override {
    const CallSite& site = *CallSite::Here("foothill_pool_return");
    const Lock lock;
    // Where an empty piece and another share an address, neither counts as returned until both are.
    if (!empty_pieces_.extract(start).empty()) return;
    Piece* piece = FirstAfter(reinterpret_cast<uintptr_t>(start));
    if (piece == nullptr || piece->bytes.begin != reinterpret_cast<uintptr_t>(start)) return;
    if (piece->returned != nullptr)
      Report(Kind::kBadFree, site, nullptr,
             [&] { return Description{"a pool piece is returned twice", piece->History()}; });
    piece->returned = &site;
  }

  void OnFreed(ByteRange bytes) override {
    const Lock lock;
    Forget(bytes);
  }

  void Forget(ByteRange bytes) {
    auto piece = pieces_.upper_bound(bytes.begin);
    while (piece != pieces_.end() && piece->second.bytes.begin < bytes.end) piece = pieces_.erase(piece);
  }

  std::map<uintptr_t, Piece> pieces_;  // by end; none overlap
  std::multiset<const void*> empty_pieces_;
};

}  // namespace

void WatchPoolPieces() { Subscribe<PoolPieces, RuntimeObserver>(); }

std::vector<Note> Piece::History() const {
  const bool is_tensor = IsUnderTorchNpu();
  std::vector<Note> notes = {{taken, is_tensor ? "the tensor was made here" : "the piece was taken here"}};
  if (returned != nullptr) notes.push_back({returned, is_tensor ? "and freed here" : "and returned here"});
  return notes;
}

// A tensor's block is rounded up, so its size would mislead.
std::string ToText(const Piece& piece) {
  return IsUnderTorchNpu() ? "a tensor" : Format("a pool piece of {} bytes", piece.bytes.size());
}

const Piece* PieceAt(uintptr_t address) {
  const Piece* piece = Immortal<PoolPieces>().FirstAfter(address);
  return piece != nullptr && piece->bytes.begin <= address ? piece : nullptr;
}

uint64_t PieceCount() { return Immortal<PoolPieces>().count; }

bool HasPieces(ByteRange bytes) {
  const Piece* piece = Immortal<PoolPieces>().FirstAfter(bytes.begin);
  return piece != nullptr && piece->bytes.Intersects(bytes);
}

}  // namespace foothill::check
