#include "hccl/api/request_builder.h"

#include "hccl/result.h"
#include "runtime/device.h"

namespace foothill::hccl {
namespace {

// Far more than any memory, and far less than would overflow.
constexpr uint64_t kMaxElements = uint64_t{1} << 52;

DType DTypeOf(HcclDataType type) {
  constexpr std::array kTypes = {DType::kInt8,    DType::kInt16,  DType::kInt32,   DType::kFloat16,
                                 DType::kFloat32, DType::kInt64,  DType::kUInt64,  DType::kUInt8,
                                 DType::kUInt16,  DType::kUInt32, DType::kFloat64, DType::kBFloat16};
  if (type < 0 || type >= static_cast<int>(kTypes.size()))
    Fail(HCCL_E_NOT_SUPPORT, "the type is {}, but must be an HcclDataType from 0 to {}", type,
         kTypes.size() - 1);
  return kTypes[type];
}

bool Overlap(Piece a, Piece b) { return !a.empty() && !b.empty() && RangeOf(a).Intersects(RangeOf(b)); }

}  // namespace

RequestBuilder::RequestBuilder(const char* function, Operation operation, HcclDataType type, HcclComm comm,
                               aclrtStream stream)
    : request_{function, CommunicatorOf(comm), StreamOf(stream).shared_from_this(), {}, {}} {
  Call& call = request_.call;
  call.signature.operation = operation;
  call.signature.dtype = DTypeOf(type);
  call.to.resize(request_.communicator->size());
  call.from.resize(request_.communicator->size());
}

RequestBuilder& RequestBuilder::Count(uint64_t count) {
  if (count > kMaxElements) Fail(HCCL_E_PARA, "the count is {}; has it overflowed?", count);
  request_.call.signature.count = count;
  return *this;
}

RequestBuilder& RequestBuilder::Reduction(HcclReduceOp reduction) {
  if (reduction < HCCL_REDUCE_SUM || reduction > HCCL_REDUCE_MIN)
    Fail(HCCL_E_PARA, "op is {}, but must be HCCL_REDUCE_SUM, _PROD, _MAX or _MIN", reduction);
  request_.call.signature.reduction = reduction;
  return *this;
}

RequestBuilder& RequestBuilder::Peer(uint32_t peer) {
  const uint32_t size = request_.communicator->size();
  if (peer >= size)
    Fail(HCCL_E_PARA, "{} is {}, but the ranks go from 0 to {}", request_.call.traits().peer, peer, size - 1);
  request_.call.signature.peer = static_cast<int>(peer);
  return *this;
}

RequestBuilder& RequestBuilder::Whole(Side side, Argument buffer, uint64_t count, std::optional<int> only) {
  const Piece piece = PieceOf(buffer, 0, count);
  for (int other = 0; other < request_.communicator->size(); ++other) {
    if (other == only.value_or(other)) Set(side, other, piece);
  }
  AddOperand(side, buffer, piece);
  return *this;
}

RequestBuilder& RequestBuilder::Split(Side side, Argument buffer, uint64_t count) {
  const int size = request_.communicator->size();
  for (int other = 0; other < size; ++other) Set(side, other, PieceOf(buffer, other * count, count));
  AddOperand(side, buffer, PieceOf(buffer, 0, size * count));
  return *this;
}

RequestBuilder& RequestBuilder::Split(Side side, Argument buffer, Argument counts, Argument displacements) {
  const auto entry = [](Argument array, int index) {
    return LoadUnaligned<uint64_t>(static_cast<const std::byte*>(Required(array.pointer, array.name)) +
                                   8 * index);
  };
  for (int other = 0; other < request_.communicator->size(); ++other) {
    const Piece piece = PieceOf(buffer, entry(displacements, other), entry(counts, other));
    Set(side, other, piece);
    AddOperand(side, buffer, piece);
  }
  return *this;
}

Request RequestBuilder::Finish() {
  const Call& call = request_.call;
  for (size_t one = 0; one < call.from.size(); ++one) {
    const Piece written = call.from[one];
    for (size_t other = 0; other < call.to.size(); ++other) {
      if (Overlap(written, call.to[other]) && written.data() != call.to[other].data())
        Fail(HCCL_E_PARA,
             "sendBuf and recvBuf overlap, but not in place: what is sent must start where a received piece "
             "does");
      if (other < one && !call.traits().reduces && Overlap(written, call.from[other]))
        Fail(HCCL_E_PARA, "the pieces of recvBuf for ranks {} and {} overlap", other, one);
    }
  }
  return std::move(request_);
}

Piece RequestBuilder::PieceOf(Argument buffer, uint64_t start, uint64_t count) const {
  if (count == 0) return {};
  if (start > kMaxElements || count > kMaxElements)
    Fail(HCCL_E_PARA, "{} is to have {} elements from element {}; has that overflowed?", buffer.name, count,
         start);
  const uint64_t size = SizeOf(request_.call.signature.dtype);
  return {static_cast<std::byte*>(const_cast<void*>(Required(buffer.pointer, buffer.name))) + start * size,
          count * size};
}

void RequestBuilder::Set(Side side, int other, Piece piece) {
  Call& call = request_.call;
  (side == Side::kSent ? call.to : call.from)[other] = piece;
  (side == Side::kSent ? call.signature.sent : call.signature.received)[other] =
      piece.size() / SizeOf(call.signature.dtype);
}

void RequestBuilder::AddOperand(Side side, Argument buffer, Piece piece) {
  if (!piece.empty())
    request_.operands.push_back({buffer.name, buffer.pointer, piece, side == Side::kReceived});
}

}  // namespace foothill::hccl
