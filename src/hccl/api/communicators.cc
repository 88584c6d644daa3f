// libhccl: making, asking about and destroying communicators.
#include <atomic>

#include "base/settings.h"
#include "base/util/handle_pool.h"
#include "hccl/api/request_builder.h"
#include "hccl/meeting/host.h"
#include "hccl/meeting/join.h"
#include "hccl/result.h"
#include "hccl/shared/segment.h"
#include "hccl/shared/shared_transport.h"
#include "runtime/device.h"
#include "runtime/observer.h"

using namespace foothill;
using namespace foothill::hccl;

namespace {

static_assert(sizeof(HcclCommConfig) == 2240 && sizeof(HcclSendRecvItem) == 32);

struct CommHandle {
  CommHandle(Membership membership, int device, Clock::duration timeout)
      : communicator(Communicator::Open(std::move(membership), device, timeout)) {}
  ~CommHandle() { communicator->Close(); }
  std::shared_ptr<Communicator> communicator;
};

auto& CommHandles() { return Immortal<HandlePool<CommHandle>>(); }

std::atomic<int32_t> deterministic_setting = 0;

struct CommOptions {
  std::string name;
  CollectiveSettings::Seconds timeout;
};

// Configs of older toolkits are shorter, and say so.
CommOptions OptionsOf(const HcclCommConfig* config, const CollectiveSettings& settings) {
  CommOptions options = {"", settings.exec_timeout};
  if (config == nullptr) return options;
  const auto size = LoadUnaligned<uint64_t>(config->reserved);
  if (LoadUnaligned<uint32_t>(config->reserved + sizeof(size)) != HCCL_COMM_CONFIG_MAGIC_WORD)
    Fail(HCCL_E_PARA, "config was not set up by HcclCommConfigInit");
  if (size >= offsetof(HcclCommConfig, hcclUdi))
    options.name.assign(config->hcclCommName, strnlen(config->hcclCommName, COMM_NAME_MAX_LENGTH - 1));
  if (size >= sizeof(HcclCommConfig) && config->hcclExecTimeOut >= 0)
    options.timeout = std::chrono::seconds(config->hcclExecTimeOut);
  return options;
}

HcclComm OpenHandle(uint64_t id, std::shared_ptr<Transport> transport, int device,
                    const CommOptions& options) {
  const std::string name = options.name.empty() ? Format("communicator_{}", id) : options.name;
  return CommHandles().Create(Membership{id, name, std::move(transport)}, device,
                              std::chrono::duration_cast<Clock::duration>(options.timeout));
}

void CheckRankCount(uint32_t count, const char* name) {
  if (count == 0 || count > kMaxRanks)
    Fail(HCCL_E_PARA, "{} is {}, but Foothill's communicators have from 1 to {} ranks", name, count,
         kMaxRanks);
}

void InitFromRootInfo(uint32_t rank_count, const HcclRootInfo* root_info, uint32_t rank,
                      const HcclCommConfig* config, HcclComm* comm) {
  Required(comm, "comm");
  const Invitation invitation = Invitation::From(*Required(root_info, "rootInfo"));
  CheckRankCount(rank_count, "nRanks");
  if (rank >= rank_count)
    Fail(HCCL_E_PARA, "rank is {}, but with nRanks {} it must be below that", rank, rank_count);
  const CollectiveSettings settings = ReadCollectiveSettings();
  const CommOptions options = OptionsOf(config, settings);
  const int device = CurrentDevice();
  Joined joined =
      JoinMeeting(invitation, static_cast<int>(rank), static_cast<int>(rank_count), device, settings);
  *comm = OpenHandle(invitation.id, std::move(joined.transport), device, options);
  Publish(&RuntimeObserver::OnRankJoined, static_cast<int>(rank), joined.twin);
}

void CheckConfigKey(HcclConfig config) {
  if (config != HCCL_DETERMINISTIC) Fail(HCCL_E_PARA, "config is {}, but must be HCCL_DETERMINISTIC", config);
}

}  // namespace

const std::shared_ptr<Communicator>& hccl::CommunicatorOf(HcclComm handle) {
  const CommHandle* found = CommHandles().Find(Required(handle, "comm"));
  if (found == nullptr)
    Fail({Mistake::kDeadHandle, handle}, HCCL_E_PARA, "comm {} was destroyed, or is not a communicator",
         handle);
  return found->communicator;
}

HcclResult HcclGetRootInfo(HcclRootInfo* rootInfo) {
  return HcclCall(__func__, [&] {
    Required(rootInfo, "rootInfo");
    *rootInfo = HostMeeting(ReadCollectiveSettings()).ToRootInfo();
  });
}

HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank,
                                HcclComm* comm) {
  return HcclCall(__func__, [&] { InitFromRootInfo(nRanks, rootInfo, rank, nullptr, comm); });
}

HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank,
                                      const HcclCommConfig* config, HcclComm* comm) {
  return HcclCall(__func__,
                  [&] { InitFromRootInfo(nRanks, rootInfo, rank, Required(config, "config"), comm); });
}

HcclResult HcclCommInitAll(uint32_t ndev, int32_t* devices, HcclComm* comms) {
  return HcclCall(__func__, [&] {
    Required(comms, "comms");
    CheckRankCount(ndev, "ndev");
    const std::span list(Required(devices, "devices"), ndev);
    for (const int32_t device : list) {
      CheckDevice(device);
      if (std::ranges::count(list, device) > 1) Fail(HCCL_E_PARA, "devices has device {} twice", device);
    }
    const CommOptions options = OptionsOf(nullptr, ReadCollectiveSettings());
    const int size = static_cast<int>(ndev);
    std::vector<std::shared_ptr<Transport>> transports;
    for (Descriptor& segment : Segment::Create(size))
      transports.push_back(
          OpenSharedTransport(std::move(segment), static_cast<int>(transports.size()), size));
    const uint64_t id = NewCommunicatorId();
    int opened = 0;
    try {
      for (; opened < size; ++opened)
        comms[opened] = OpenHandle(id, transports[opened], devices[opened], options);
    } catch (...) {
      for (HcclComm& comm : std::span(comms, opened)) CommHandles().Destroy(std::exchange(comm, nullptr));
      throw;
    }
  });
}

HcclResult HcclCommDestroy(HcclComm comm) {
  return HcclCall(__func__, [&] {
    CommunicatorOf(comm);
    CommHandles().Destroy(comm);
  });
}

uint32_t HcclGetCommConfigCapability() { return HCCL_COMM_CONFIG_RESERVED; }

HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue) {
  return HcclCall(__func__, [&] {
    CheckConfigKey(config);
    if (configValue.value < 0 || configValue.value > 2)
      Fail(HCCL_E_PARA, "configValue is {}, but must be 0, 1 or 2", configValue.value);
    deterministic_setting = configValue.value;
  });
}

HcclResult HcclGetConfig(HcclConfig config, HcclConfigValue* configValue) {
  return HcclCall(__func__, [&] {
    CheckConfigKey(config);
    Required(configValue, "configValue")->value = deterministic_setting;
  });
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t* rankSize) {
  return HcclCall(__func__, [&] { *Required(rankSize, "rankSize") = CommunicatorOf(comm)->size(); });
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank) {
  return HcclCall(__func__, [&] { *Required(rank, "rank") = CommunicatorOf(comm)->rank(); });
}

HcclResult HcclGetCommName(HcclComm comm, char* commName) {
  return HcclCall(__func__, [&] {
    const std::string& name = CommunicatorOf(comm)->name();
    std::memcpy(Required(commName, "commName"), name.c_str(), name.size() + 1);
  });
}

HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult* asyncError) {
  return HcclCall(__func__, [&] {
    Required(asyncError, "asyncError");
    const std::optional<Error> failure = CommunicatorOf(comm)->FindFailure();
    *asyncError = failure ? ResultOf(failure->code()) : HCCL_SUCCESS;
    if (!failure) return;
    ClearErrorText();
    AppendErrorText(Format("{} (error {})", failure->what(), static_cast<int>(*asyncError)));
  });
}

const char* HcclGetErrorString(HcclResult code) {
  switch (code) {
    case HCCL_SUCCESS:
      return "no error";
    case HCCL_E_PARA:
      return "an argument is wrong, or the ranks disagree";
    case HCCL_E_PTR:
      return "a pointer is null";
    case HCCL_E_MEMORY:
      return "there is not enough memory";
    case HCCL_E_INTERNAL:
      return "an internal error";
    case HCCL_E_NOT_SUPPORT:
      return "this is not supported";
    case HCCL_E_SYSCALL:
      return "a system call failed";
    case HCCL_E_TIMEOUT:
      return "a rank did not come in time";
    case HCCL_E_TCP_CONNECT:
      return "a connection could not be made";
    case HCCL_E_RUNTIME:
      return "the runtime refused";
    case HCCL_E_NETWORK:
      return "a transfer over the network failed";
    case HCCL_E_REMOTE:
      return "another rank is gone";
    default:
      return "an error that Foothill does not give";
  }
}
