// Ranks tell each other things as plain structs. The version in the root info makes sure that they fit.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

namespace foothill::hccl {

// What does not fit is cut off.
template <size_t kSize>
class FixedText {
 public:
  FixedText& operator=(std::string_view text) {
    bytes_ = {};
    text.copy(bytes_.data(), kSize);
    return *this;
  }
  std::string text() const { return {bytes_.begin(), std::ranges::find(bytes_, '\0')}; }

 private:
  std::array<char, kSize> bytes_{};
};

template <class Message>
std::span<const std::byte> BytesOf(const Message& message) {
  return std::as_bytes(std::span(&message, 1));
}

template <class Message>
std::span<std::byte> WritableBytesOf(Message& message) {
  return std::as_writable_bytes(std::span(&message, 1));
}

}  // namespace foothill::hccl
