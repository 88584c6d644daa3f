#include "opbase/authoring/kernel_launch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ascendc/grid.h"
#include "base/system/buffer.h"
#include "base/util/error.h"

namespace foothill {
namespace {

// The bytes that a device gets with a launch. Each piece is padded to a block, since kernels copy whole ones.
class Attachment {
 public:
  explicit Attachment(size_t capacity) : bytes_(AllocateBuffer(capacity)) {}

  static size_t Padded(size_t size) { return RoundUp<size_t>(size + 1, ascendc::kBlockBytes); }

  std::byte* Add(const void* piece, size_t size) {
    std::byte* const start = bytes_.get() + used_;
    used_ += Padded(size);
    std::fill(std::copy_n(static_cast<const std::byte*>(piece), size, start), bytes_.get() + used_,
              std::byte{0});
    return start;
  }

  ByteRange bytes() const { return ByteRange::Of(bytes_.get(), used_); }

 private:
  Buffer bytes_;
  size_t used_ = 0;
};

constexpr size_t kWordsOfAShape = 1 + kMaxRank;
constexpr uint64_t kUnwrittenRank = UINT64_MAX;

ByteRange BytesOf(const View& view) { return view.data != nullptr ? view.Bytes() : ByteRange(); }

}  // namespace

void KernelLaunch::SetKernel(const abi::KernelBuild& build, const abi::Tiling& tiling) {
  run_ = build.run;
  block_count_ = tiling.block_dim;
  key_ = tiling.key;
  const auto* data = static_cast<const std::byte*>(tiling.data.GetData());
  tiling_.assign(data, data + tiling.data.GetDataSize());
}

std::vector<uint64_t> KernelLaunch::TableOf(const Parameter& list) {
  std::vector<uint64_t> table = {0};
  for (const Member& member : list.members) {
    table.push_back(member.shape.size());
    table.insert(table.end(), member.shape.begin(), member.shape.end());
  }
  if (list.members.empty()) table.push_back(0);
  table[0] = 8 * table.size();
  table[1] |= static_cast<uint64_t>(list.members.size()) << 32;
  return table;
}

void KernelLaunch::TakeShape(const ComputedShape& output, const uint64_t* words) const {
  constexpr aclError kCode = ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
  const std::vector<Member>& members = parameters_[output.parameter].members;
  if (members.empty()) return;
  if (words[0] == kUnwrittenRank)
    Fail(kCode, "{} has OutputShapeDependOnCompute, but the kernel has not written its shape", output.name);
  // Newer kernels set bit 31, to say that the extents have 64 bits.
  const uint64_t rank = words[0] & ~(uint64_t{1} << 31);
  if (rank > kMaxRank)
    Fail(kCode, "the kernel gives {} rank {}, but the most is {}", output.name, rank, kMaxRank);
  Shape shape = {.rank = static_cast<int>(rank)};
  std::copy_n(words + 1, rank, shape.dims.begin());
  const auto count_of = [](std::span<const int64_t> extents) {
    return std::accumulate(extents.begin(), extents.end(), 1.0, [](double count, int64_t extent) {
      return count * (extent >= 0 ? static_cast<double>(extent) : HUGE_VAL);
    });
  };
  if (!(count_of(shape.extents()) <= count_of(members[0].shape)))
    Fail(kCode, "the kernel gives {} the shape {}, but the tensor has room only for [{}]", output.name, shape,
         Join(members[0].shape));
  if (output.cell != nullptr) output.cell->Set(Layout::Dense(shape));
}

void KernelLaunch::operator()(std::span<const View> views, const AccessRules& rules) const {
  const std::vector<uint64_t> unwritten(kWordsOfAShape * computed_shapes_.size(), kUnwrittenRank);
  size_t capacity =
      Attachment::Padded(tiling_.size()) + Attachment::Padded(0) + Attachment::Padded(8 * unwritten.size());
  const View* view = views.data();
  for (const Parameter& parameter : parameters_) {
    if (parameter.is_list)
      capacity += Attachment::Padded(8 * (TableOf(parameter).size() + parameter.members.size()));
    for (const Member& member : parameter.members) {
      if (member.is_on_host) capacity += Attachment::Padded(BytesOf(*view).size());
      ++view;
    }
  }

  Attachment attachment(capacity);
  std::vector<const void*> callers_pointers = {views.back().data};
  const auto address_of = [&](const Member& member, const View& tensor) {
    if (!member.is_on_host) return static_cast<const std::byte*>(callers_pointers.emplace_back(tensor.data));
    const ByteRange bytes = BytesOf(tensor);
    const std::byte* copy = attachment.Add(reinterpret_cast<const void*>(bytes.begin), bytes.size());
    return copy + (reinterpret_cast<uintptr_t>(tensor.data) - bytes.begin);
  };
  std::vector<const void*> arguments;
  view = views.data();
  for (const Parameter& parameter : parameters_) {
    if (!parameter.is_list) {
      arguments.push_back(parameter.members.empty() ? nullptr : address_of(parameter.members[0], *view++));
      continue;
    }
    std::vector<uint64_t> table = TableOf(parameter);
    for (const Member& member : parameter.members)
      table.push_back(reinterpret_cast<uintptr_t>(address_of(member, *view++)));
    arguments.push_back(attachment.Add(table.data(), 8 * table.size()));
  }
  const std::byte* const shapes =
      unwritten.empty() ? nullptr : attachment.Add(unwritten.data(), 8 * unwritten.size());
  if (shapes != nullptr) arguments.push_back(shapes);
  std::byte* const tiling = attachment.Add(tiling_.data(), tiling_.size());
  // Kernels that ask for no workspace still return at once if it is null.
  std::byte* const workspace = view->data != nullptr ? view->data : attachment.Add(nullptr, 0);
  arguments.insert(arguments.end(), {workspace, tiling});

  AccessRules access = rules.ForKernelGiven(callers_pointers);
  access.attached = attachment.bytes();
  ascendc::RunGrid({run_, nullptr, static_cast<void*>(arguments.data())}, block_count_, access,
                   {key_, ByteRange::Of(tiling, tiling_.size()), reinterpret_cast<uint8_t*>(workspace)});
  for (size_t index = 0; index < computed_shapes_.size(); ++index)
    TakeShape(computed_shapes_[index], reinterpret_cast<const uint64_t*>(shapes) + index * kWordsOfAShape);
}

}  // namespace foothill
