// Programs whose unfinished work piles up, which a checker must not search again at each call.
// `checked_growth NAME COUNT` prints the processor seconds that one takes.
#include <ctime>
#include <map>
#include <string>

#include "../../examples/device_array.h"
#include "aclnnop/aclnn_index_copy.h"

namespace {

constexpr size_t kPage = 4096;
constexpr size_t kSlice = 256;

char* Device(size_t size) {
  void* memory = nullptr;
  Check(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
  return static_cast<char*>(memory);
}

char* Pinned(size_t size) {
  void* memory = nullptr;
  Check(aclrtMallocHost(&memory, size));
  return static_cast<char*>(memory);
}

aclrtStream NewStream() {
  aclrtStream stream = nullptr;
  Check(aclrtCreateStream(&stream));
  return stream;
}

aclrtEvent Recorded(aclrtStream stream) {
  aclrtEvent event = nullptr;
  Check(aclrtCreateEvent(&event));
  Check(aclrtRecordEvent(event, stream));
  return event;
}

void Clear(char* memory, size_t size, aclrtStream stream) {
  Check(aclrtMemsetAsync(memory, size, 0, size, stream));
}

void Upload(char* device, const char* pinned) {
  Check(aclrtMemcpyAsync(device, kPage, pinned, kPage, ACL_MEMCPY_HOST_TO_DEVICE, nullptr));
}

aclTensor* Tensor(char* data, const std::vector<int64_t>& shape, aclDataType dtype) {
  return aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, data);
}

void AppendToAFreshCache(int64_t rows) {
  constexpr int64_t kWidth = 4096;
  char* row = Device(2 * kWidth);
  char* index = Device(sizeof(int64_t));
  char* workspace = Device(1 << 20);
  Clear(row, 2 * kWidth, nullptr);
  aclTensor* const tensors[] = {Tensor(Device(2 * rows * kWidth), {rows, kWidth}, ACL_FLOAT16),
                                Tensor(index, {1}, ACL_INT64), Tensor(row, {1, kWidth}, ACL_FLOAT16)};
  for (int64_t at = 0; at < rows; ++at) {
    Check(aclrtMemcpy(index, sizeof(at), &at, sizeof(at), ACL_MEMCPY_HOST_TO_DEVICE));
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Check(aclnnInplaceIndexCopyGetWorkspaceSize(tensors[0], 0, tensors[1], tensors[2], &size, &executor));
    Check(aclnnInplaceIndexCopy(workspace, size, executor, nullptr));
    Check(aclrtSynchronizeStream(nullptr));
  }
  for (aclTensor* tensor : tensors) aclDestroyTensor(tensor);
}

void CopyFromOnePinnedBuffer(int64_t count) {
  char* device = Device(count * kPage);
  const char* pinned = Pinned(count * kPage);
  for (int64_t at = 0; at < count; ++at) Upload(device + at * kPage, pinned + at * kPage);
}

void CopyFromManyPinnedBuffers(int64_t count) {
  char* device = Device(count * kPage);
  for (int64_t at = 0; at < count; ++at) Upload(device + at * kPage, Pinned(kPage));
}

void PipeSlicesAfterAClear(int64_t count) {
  char* data = Device(count * kSlice);
  aclrtStream first = NewStream();
  aclrtStream second = NewStream();
  Clear(data, count * kSlice, first);
  for (int64_t at = 0; at < count; ++at) {
    Clear(data + at * kSlice, kSlice, first);
    Check(aclrtStreamWaitEvent(second, Recorded(first)));
    Clear(data + at * kSlice, kSlice, second);
  }
}

void WaitForEachEvent(int64_t count) {
  char* data = Device(count * kSlice);
  std::vector<aclrtEvent> events;
  for (int64_t at = 0; at < count; ++at) {
    Clear(data + at * kSlice, kSlice, nullptr);
    events.push_back(Recorded(nullptr));
  }
  for (aclrtEvent event : events) Check(aclrtSynchronizeEvent(event));
}

void PassRoundARingOfStreams(int64_t count) {
  char* data = Device(kSlice);
  std::vector<aclrtStream> streams(count);
  for (aclrtStream& stream : streams) stream = NewStream();
  for (int64_t step = 0; step < 4 * count; ++step) {
    Clear(data, kSlice, streams[step % count]);
    Check(aclrtStreamWaitEvent(streams[(step + 1) % count], Recorded(streams[step % count])));
  }
}

}  // namespace

int main(int argc, char** argv) {
  // With the smaller of the two counts that are compared.
  const std::map<std::string, std::pair<void (*)(int64_t), int>> programs = {
      {"rows appended to a fresh cache", {AppendToAFreshCache, 1000}},
      {"copies from one pinned buffer", {CopyFromOnePinnedBuffer, 1000}},
      {"copies from a pinned buffer each", {CopyFromManyPinnedBuffers, 1000}},
      {"slices piped between two streams", {PipeSlicesAfterAClear, 1500}},
      {"events, each waited for", {WaitForEachEvent, 1500}},
      {"streams in a ring", {PassRoundARingOfStreams, 100}}};
  if (argc < 3) {
    for (const auto& [name, program] : programs) std::printf("%d %s\n", program.second, name.c_str());
    return 0;
  }
  Check(aclrtSetDevice(0));
  const auto seconds_for = [&](int64_t count) {
    const std::clock_t start = std::clock();
    programs.at(argv[1]).first(count);
    Check(aclrtSynchronizeDevice());
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  seconds_for(2);  // what is paid only once would flatter the ratio
  std::printf("%g\n", seconds_for(std::stoll(argv[2])));
  return 0;
}
