// libhccl: the calls that move data.
#include "hccl/api/request_builder.h"
#include "hccl/result.h"

using namespace foothill;
using namespace foothill::hccl;

namespace {

constexpr auto kSent = RequestBuilder::Side::kSent;
constexpr auto kReceived = RequestBuilder::Side::kReceived;

HcclResult CollectiveCall(Operation operation, HcclDataType type, HcclComm comm, aclrtStream stream,
                          FunctionRef<void(RequestBuilder&)> describe) {
  const char* function = TraitsOf(operation).name;
  return HcclCall(function, [&] {
    RequestBuilder builder(function, operation, type, comm, stream);
    describe(builder);
    std::vector<Request> requests;
    requests.push_back(builder.Finish());
    Submit(std::move(requests));
  });
}

void CheckSameType(HcclDataType sendType, HcclDataType recvType) {
  if (sendType != recvType) Fail(HCCL_E_PARA, "sendType is {}, but recvType is {}", sendType, recvType);
}

void DescribeMessage(RequestBuilder& call, RequestBuilder::Side side, Argument buffer, uint64_t count,
                     uint32_t peer) {
  call.Count(count).Peer(peer).Whole(side, buffer, count, static_cast<int>(peer));
}

}  // namespace

HcclResult HcclAllReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kAllReduce, dataType, comm, stream, [&](RequestBuilder& call) {
    call.Count(count)
        .Reduction(op)
        .Whole(kSent, {"sendBuf", sendBuf}, count)
        .Whole(kReceived, {"recvBuf", recvBuf}, count);
  });
}

HcclResult HcclReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                      uint32_t root, HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kReduce, dataType, comm, stream, [&](RequestBuilder& call) {
    call.Count(count).Reduction(op).Peer(root).Whole(kSent, {"sendBuf", sendBuf}, count,
                                                     static_cast<int>(root));
    if (call.IsRoot()) call.Whole(kReceived, {"recvBuf", recvBuf}, count);
  });
}

HcclResult HcclReduceScatter(void* sendBuf, void* recvBuf, uint64_t recvCount, HcclDataType dataType,
                             HcclReduceOp op, HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kReduceScatter, dataType, comm, stream, [&](RequestBuilder& call) {
    call.Count(recvCount).Reduction(op).Split(kSent, {"sendBuf", sendBuf}, recvCount);
    call.Whole(kReceived, {"recvBuf", recvBuf}, recvCount);
  });
}

HcclResult HcclReduceScatterV(const void* sendBuf, const void* sendCounts, const void* sendDispls,
                              void* recvBuf, uint64_t recvCount, HcclDataType dataType, HcclReduceOp op,
                              HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kReduceScatterV, dataType, comm, stream, [&](RequestBuilder& call) {
    call.Split(kSent, {"sendBuf", sendBuf}, {"sendCounts", sendCounts}, {"sendDispls", sendDispls});
    call.Reduction(op).Whole(kReceived, {"recvBuf", recvBuf}, recvCount);
  });
}

HcclResult HcclBroadcast(void* buf, uint64_t count, HcclDataType dataType, uint32_t root, HcclComm comm,
                         aclrtStream stream) {
  return CollectiveCall(Operation::kBroadcast, dataType, comm, stream, [&](RequestBuilder& call) {
    call.Count(count).Peer(root);
    if (call.IsRoot()) {
      call.Whole(kSent, {"buf", buf}, count);
    } else {
      call.Whole(kReceived, {"buf", buf}, count, static_cast<int>(root));
    }
  });
}

HcclResult HcclScatter(void* sendBuf, void* recvBuf, uint64_t recvCount, HcclDataType dataType, uint32_t root,
                       HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kScatter, dataType, comm, stream, [&](RequestBuilder& call) {
    call.Count(recvCount).Peer(root).Whole(kReceived, {"recvBuf", recvBuf}, recvCount,
                                           static_cast<int>(root));
    if (call.IsRoot()) call.Split(kSent, {"sendBuf", sendBuf}, recvCount);
  });
}

HcclResult HcclAllGather(void* sendBuf, void* recvBuf, uint64_t sendCount, HcclDataType dataType,
                         HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kAllGather, dataType, comm, stream, [&](RequestBuilder& call) {
    call.Count(sendCount)
        .Whole(kSent, {"sendBuf", sendBuf}, sendCount)
        .Split(kReceived, {"recvBuf", recvBuf}, sendCount);
  });
}

HcclResult HcclAllGatherV(const void* sendBuf, uint64_t sendCount, void* recvBuf, const void* recvCounts,
                          const void* recvDispls, HcclDataType dataType, HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kAllGatherV, dataType, comm, stream, [&](RequestBuilder& call) {
    call.Whole(kSent, {"sendBuf", sendBuf}, sendCount);
    call.Split(kReceived, {"recvBuf", recvBuf}, {"recvCounts", recvCounts}, {"recvDispls", recvDispls});
  });
}

HcclResult HcclAlltoAll(const void* sendBuf, uint64_t sendCount, HcclDataType sendType, const void* recvBuf,
                        uint64_t recvCount, HcclDataType recvType, HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kAlltoAll, sendType, comm, stream, [&](RequestBuilder& call) {
    CheckSameType(sendType, recvType);
    if (sendCount != recvCount)
      Fail(HCCL_E_PARA, "sendCount is {}, but recvCount is {}", sendCount, recvCount);
    call.Count(sendCount)
        .Split(kSent, {"sendBuf", sendBuf}, sendCount)
        .Split(kReceived, {"recvBuf", recvBuf}, recvCount);
  });
}

HcclResult HcclAlltoAllV(const void* sendBuf, const void* sendCounts, const void* sdispls,
                         HcclDataType sendType, const void* recvBuf, const void* recvCounts,
                         const void* rdispls, HcclDataType recvType, HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kAlltoAllV, sendType, comm, stream, [&](RequestBuilder& call) {
    CheckSameType(sendType, recvType);
    call.Split(kSent, {"sendBuf", sendBuf}, {"sendCounts", sendCounts}, {"sdispls", sdispls});
    call.Split(kReceived, {"recvBuf", recvBuf}, {"recvCounts", recvCounts}, {"rdispls", rdispls});
  });
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream) {
  return CollectiveCall(Operation::kBarrier, HCCL_DATA_TYPE_UINT8, comm, stream,
                        [](RequestBuilder& /*call*/) {});
}

HcclResult HcclSend(void* sendBuf, uint64_t count, HcclDataType dataType, uint32_t destRank, HcclComm comm,
                    aclrtStream stream) {
  return CollectiveCall(Operation::kSend, dataType, comm, stream, [&](RequestBuilder& call) {
    DescribeMessage(call, kSent, {"sendBuf", sendBuf}, count, destRank);
  });
}

HcclResult HcclRecv(void* recvBuf, uint64_t count, HcclDataType dataType, uint32_t srcRank, HcclComm comm,
                    aclrtStream stream) {
  return CollectiveCall(Operation::kRecv, dataType, comm, stream, [&](RequestBuilder& call) {
    DescribeMessage(call, kReceived, {"recvBuf", recvBuf}, count, srcRank);
  });
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem* sendRecvInfo, uint32_t itemNum, HcclComm comm,
                             aclrtStream stream) {
  constexpr const char* kName = "HcclBatchSendRecv";
  return HcclCall(kName, [&] {
    CommunicatorOf(comm);
    if (itemNum > 0) Required(sendRecvInfo, "sendRecvInfo");
    std::vector<Request> requests;
    for (const HcclSendRecvItem& item : std::span(sendRecvInfo, itemNum)) {
      try {
        const bool sends = item.sendRecvType == HCCL_SEND;
        if (!sends && item.sendRecvType != HCCL_RECV)
          Fail(HCCL_E_PARA, "sendRecvType is {}, but must be HCCL_SEND or HCCL_RECV", item.sendRecvType);
        RequestBuilder call(kName, sends ? Operation::kSend : Operation::kRecv, item.dataType, comm, stream);
        DescribeMessage(call, sends ? kSent : kReceived, {"buf", item.buf}, item.count, item.remoteRank);
        requests.push_back(call.Finish());
      } catch (const Error& error) {
        Fail(error.blame(), error.code(), "item {}: {}", requests.size(), error.what());
      }
    }
    Submit(std::move(requests));
  });
}
