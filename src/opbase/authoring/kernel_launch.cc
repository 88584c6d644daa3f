#include "opbase/authoring/kernel_launch.h"

#include <algorithm>

#include "ascendc/grid.h"
#include "base/system/buffer.h"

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

void KernelLaunch::operator()(std::span<const View> views, const AccessRules& rules) const {
  size_t capacity = Attachment::Padded(tiling_.size()) + Attachment::Padded(0);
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
  std::byte* const tiling = attachment.Add(tiling_.data(), tiling_.size());
  // Kernels that ask for no workspace still return at once if it is null.
  std::byte* const workspace = view->data != nullptr ? view->data : attachment.Add(nullptr, 0);
  arguments.insert(arguments.end(), {workspace, tiling});

  AccessRules access = rules.ForKernelGiven(callers_pointers);
  access.attached = attachment.bytes();
  ascendc::RunGrid({run_, nullptr, static_cast<void*>(arguments.data())}, block_count_, access,
                   {key_, ByteRange::Of(tiling, tiling_.size()), reinterpret_cast<uint8_t*>(workspace)});
}

}  // namespace foothill
