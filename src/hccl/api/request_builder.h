// Checks the arguments of a call, and cuts its buffers into the pieces that go to and come from each rank.
#pragma once

#include "hccl/hccl.h"
#include "hccl/launch.h"

namespace foothill::hccl {

// Throws unless the handle is alive.
const std::shared_ptr<Communicator>& CommunicatorOf(HcclComm handle);

struct Argument {
  const char* name;
  const void* pointer;
};

class RequestBuilder {
 public:
  enum class Side : uint8_t { kSent, kReceived };

  RequestBuilder(const char* function, Operation operation, HcclDataType type, HcclComm comm,
                 aclrtStream stream);

  // After Peer.
  bool IsRoot() const { return request_.call.signature.peer == request_.communicator->rank(); }

  RequestBuilder& Count(uint64_t count);
  RequestBuilder& Reduction(HcclReduceOp reduction);
  RequestBuilder& Peer(uint32_t peer);

  // The same `count` elements for all ranks, or for only one.
  RequestBuilder& Whole(Side side, Argument buffer, uint64_t count, std::optional<int> only = std::nullopt);
  // `count` elements for each rank in turn.
  RequestBuilder& Split(Side side, Argument buffer, uint64_t count);
  RequestBuilder& Split(Side side, Argument buffer, Argument counts, Argument displacements);

  // Throws if pieces overlap, other than in place.
  Request Finish();

 private:
  Piece PieceOf(Argument buffer, uint64_t start, uint64_t count) const;
  void Set(Side side, int other, Piece piece);
  void AddOperand(Side side, Argument buffer, Piece piece);

  Request request_;
};

}  // namespace foothill::hccl
