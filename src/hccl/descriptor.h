#pragma once

#include <string>
#include <utility>

namespace foothill::hccl {

// Owns a file descriptor, which a forked child does not keep. Other ranks learn of this one's death when its
// descriptors close, and the workers of a data loader would hold them open.
class Descriptor {
 public:
  Descriptor() = default;
  // Of what a system call has returned. If that failed, this throws that it cannot `do_what`.
  Descriptor(int number, const char* do_what);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  bool IsOpen() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Of errno.
std::string SystemErrorText();

}  // namespace foothill::hccl
