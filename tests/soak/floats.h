// Device memory with values that a round can foretell.
#pragma once

#include <functional>
#include <vector>

#include "aclnn/acl_meta.h"
#include "soak/handles.h"

namespace soak {

class Floats {
 public:
  // The value at each index.
  using Rule = std::function<int64_t(int64_t)>;

  Floats(int64_t count, const Rule& rule);
  Floats(int64_t count, int value) : Floats(count, [value](int64_t) { return value; }) {}

  uint8_t* data() const { return static_cast<uint8_t*>(memory_.get()); }
  // Dense, from the first byte on.
  Handle<const aclTensor> Describe(const std::vector<int64_t>& shape, aclDataType dtype = ACL_FLOAT) const;

  void Add(const Floats& other, aclrtStream stream) const;

  // These wait for the stream, and die of another value.
  void Expect(const char* what, const Rule& rule, aclrtStream stream) const;
  void Expect(const char* what, int value, aclrtStream stream) const {
    Expect(what, [value](int64_t) { return value; }, stream);
  }

 private:
  int64_t count_;
  Handle<> memory_;
};

inline aclTensor* AsOutput(const Handle<const aclTensor>& tensor) {
  return const_cast<aclTensor*>(tensor.get());
}

}  // namespace soak
