#include "hccl/meeting/protocol.h"

#include <filesystem>
#include <random>

#include "base/system/files.h"
#include "base/util/error.h"
#include "hccl/process_name.h"

namespace foothill::hccl {
namespace {

constexpr std::string_view kRootInfoMagic = "Foothill";
// Of the root info, of every message between ranks, and of the shared memory.
constexpr uint64_t kProtocolVersion = 1;

struct RootInfoLayout {
  FixedText<kRootInfoMagic.size()> magic;
  uint64_t version;
  uint64_t checksum;  // of all bytes after it
  Invitation invitation;
};
static_assert(sizeof(RootInfoLayout) <= sizeof(HcclRootInfo));

uint64_t ChecksumOf(const HcclRootInfo& root_info) {
  const std::string_view all(root_info.internal, sizeof(root_info.internal));
  return std::hash<std::string_view>()(all.substr(offsetof(RootInfoLayout, invitation)));
}

}  // namespace

Place OwnPlace() {
  Place place;
  place = Format("{} {}", Trim(ReadFile("/proc/sys/kernel/random/boot_id")),
                 std::filesystem::read_symlink("/proc/thread-self/ns/net").string());
  return place;
}

uint64_t NewCommunicatorId() {
  std::random_device system("/dev/urandom");
  return std::uniform_int_distribution<uint64_t>(1, 999'999'999'999)(system);
}

Invitation Invitation::New(const Address& address) {
  Invitation invitation = {{}, NewCommunicatorId(), address, OwnPlace(), {}, {}};
  std::random_device system("/dev/urandom");
  std::ranges::generate(invitation.token, std::ref(system));
  invitation.host = ProcessName();
  return invitation;
}

Invitation Invitation::From(const HcclRootInfo& root_info) {
  const auto layout = LoadUnaligned<RootInfoLayout>(root_info.internal);
  if (layout.magic.text() != kRootInfoMagic)
    Fail(HCCL_E_PARA, "rootInfo is damaged, or does not come from Foothill's HcclGetRootInfo");
  if (layout.version != kProtocolVersion) {
    Fail(HCCL_E_PARA,
         "rootInfo is damaged or has version {}, but this Foothill has version {}; all ranks need the same "
         "release",
         layout.version, kProtocolVersion);
  }
  if (layout.checksum != ChecksumOf(root_info))
    Fail(HCCL_E_PARA, "rootInfo is damaged; all its {} bytes must reach each rank unchanged",
         sizeof(root_info));
  return layout.invitation;
}

HcclRootInfo Invitation::ToRootInfo() const {
  RootInfoLayout layout = {{}, kProtocolVersion, 0, *this};
  layout.magic = kRootInfoMagic;
  HcclRootInfo root_info = {};
  StoreUnaligned(layout, root_info.internal);
  StoreUnaligned(ChecksumOf(root_info), root_info.internal + offsetof(RootInfoLayout, checksum));
  return root_info;
}

}  // namespace foothill::hccl
