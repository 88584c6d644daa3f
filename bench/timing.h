// Timing work on the default stream.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "../examples/device_array.h"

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
