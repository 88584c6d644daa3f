#include "soak/floats.h"

#include "aclnnop/aclnn_add.h"

namespace soak {

Floats::Floats(int64_t count, const Rule& rule)
    : count_(count),
      memory_(
          Made([&](void** to) { return aclrtMalloc(to, 4 * count, ACL_MEM_MALLOC_HUGE_FIRST); }, aclrtFree)) {
  std::vector<float> values(count);
  for (int64_t index = 0; index < count; ++index) values[index] = static_cast<float>(rule(index));
  Check(aclrtMemcpy(data(), 4 * count, values.data(), 4 * count, ACL_MEMCPY_HOST_TO_DEVICE));
}

Handle<const aclTensor> Floats::Describe(const std::vector<int64_t>& shape, aclDataType dtype) const {
  return Owned(aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND, shape.data(),
                               shape.size(), data()),
               aclDestroyTensor);
}

void Floats::Add(const Floats& other, aclrtStream stream) const {
  float one = 1;
  const auto alpha = Owned(aclCreateScalar(&one, ACL_FLOAT), aclDestroyScalar);
  const auto self = Describe({count_});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Check(aclnnInplaceAddGetWorkspaceSize(AsOutput(self), other.Describe({count_}).get(), alpha.get(), &size,
                                        &executor));
  Check(aclnnInplaceAdd(nullptr, 0, executor, stream));
}

void Floats::Expect(const char* what, const Rule& rule, aclrtStream stream) const {
  std::vector<float> values(count_);
  Check(aclrtSynchronizeStream(stream));
  Check(aclrtMemcpy(values.data(), 4 * count_, data(), 4 * count_, ACL_MEMCPY_DEVICE_TO_HOST));
  for (int64_t index = 0; index < count_; ++index)
    ExpectEqual(what, values[index], static_cast<double>(rule(index)));
}

}  // namespace soak
