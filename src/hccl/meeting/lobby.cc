#include "hccl/meeting/lobby.h"

namespace foothill::hccl {
namespace {

constexpr size_t kMaxCallers = 2 * kMaxRanks;

bool IsInvited(const Application& application, const Token& token) {
  uint32_t difference = 0;  // in the same time for any guess
  for (size_t word = 0; word < token.size(); ++word) difference |= application.token[word] ^ token[word];
  return difference == 0 && application.rank >= 0 && application.rank < application.rank_count &&
         application.rank_count <= kMaxRanks;
}

}  // namespace

std::optional<Guest> Lobby::Next(const Token& token, Clock::time_point deadline,
                                 std::span<const int> watched) {
  for (;;) {
    if (Socket socket = listener_.Accept();
        socket.IsOpen() && (!address_.IsLocal() || socket.IsOfSameUser())) {
      if (callers_.size() == kMaxCallers) callers_.pop_front();
      callers_.push_back({{std::move(socket)}});
    }
    std::vector<int> descriptors(watched.begin(), watched.end());
    descriptors.push_back(listener_.number());
    for (auto caller = callers_.begin(); caller != callers_.end();) {
      const auto count = caller->guest.socket.ReceiveSome(
          WritableBytesOf(caller->guest.application).subspan(caller->received));
      caller->received += count.value_or(0);
      if (count && caller->received < sizeof(Application)) {
        descriptors.push_back(caller++->guest.socket.number());
        continue;
      }
      Guest guest = std::move(caller->guest);
      caller = callers_.erase(caller);
      if (count && IsInvited(guest.application, token)) return guest;
    }
    if (Clock::now() >= deadline || AwaitInput(descriptors, deadline).empty() ||
        !AwaitInput(watched, {}).empty())
      return std::nullopt;
  }
}

}  // namespace foothill::hccl
