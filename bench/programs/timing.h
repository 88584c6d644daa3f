// Timing kernels and operators on the default stream.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "../../examples/device_array.h"
#include "aclnn/acl_meta.h"

template <class Launch>
double Microseconds(const Launch& launch) {
  const auto start = std::chrono::steady_clock::now();
  launch();
  Check(aclrtSynchronizeStream(nullptr));
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

template <class Sample>
double Median(size_t count, const Sample& sample) {
  std::vector<double> samples(count);
  std::generate(samples.begin(), samples.end(), sample);
  std::sort(samples.begin(), samples.end());
  return samples[count / 2];
}

// The descriptor lasts as long as the program.
inline aclTensor* Describe(const DeviceArray& array, aclDataType dtype, const std::vector<int64_t>& shape) {
  return aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND, shape.data(),
                         shape.size(), array.data());
}

// Makes both calls each time that it is called.
template <class First, class Second, class... Arguments>
auto Operator(First first, Second second, Arguments... arguments) {
  return [=] {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Check(first(arguments..., &size, &executor));
    Check(second(nullptr, 0, executor, nullptr));
  };
}

// What it writes over NaNs.
template <class T, class Launch>
std::vector<T> ResultOf(const Launch& launch, const DeviceArray& out, size_t count) {
  std::vector<T> values(count);
  const size_t size = count * sizeof(T);
  Check(aclrtMemset(out.data(), size, 0xFF, size));
  Microseconds(launch);
  Check(aclrtMemcpy(values.data(), size, out.data(), size, ACL_MEMCPY_DEVICE_TO_HOST));
  return values;
}

// Prints how many times as long the kernel takes, once it has given the operator's `count` results.
template <class T, class Kernel, class BuiltIn>
void Compare(const char* name, const DeviceArray& out, size_t count, const Kernel& kernel,
             const BuiltIn& built_in) {
  const auto are_close = [](float a, float b) {
    return std::abs(a - b) <= (sizeof(T) == 2 ? 2e-3 : 1e-4) * std::abs(b);
  };
  const std::vector<T> expected = ResultOf<T>(built_in, out, count);
  if (!std::equal(expected.begin(), expected.end(), ResultOf<T>(kernel, out, count).begin(), are_close)) {
    std::fprintf(stderr, "%s: the kernel and the operator give different results\n", name);
    std::exit(1);
  }
  std::printf("%-44s%5.2f times as long as the operator\n", name,
              Median(41, [&] { return Microseconds(kernel) / Microseconds(built_in); }));
}
