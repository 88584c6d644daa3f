// Every call against a plain reference. Each rank can compute what all the others hold.
#include <bit>
#include <cstring>
#include <numeric>
#include <random>

#include "ranks.h"

namespace test {
namespace {

using Counts = std::vector<uint64_t>;

constexpr int32_t kUntouched = -7;
// The last takes several rounds with any number of ranks.
constexpr uint64_t kCounts[] = {0, 1, 7, 1001, 70001};

Ints HeldBy(uint32_t rank, uint64_t count, uint64_t start = 0) {
  Ints values(count);
  for (uint64_t index = 0; index < count; ++index)
    values[index] = static_cast<int32_t>((start + index) * (2 * rank + 3) + rank);
  return values;
}

Ints SumOf(uint32_t ranks, uint64_t count, uint64_t start = 0) {
  Ints sum(count);
  for (uint32_t rank = 0; rank < ranks; ++rank)
    std::ranges::transform(sum, HeldBy(rank, count, start), sum.begin(), std::plus());
  return sum;
}

void Place(Ints& all, uint64_t start, const Ints& piece) {
  std::ranges::copy(piece, all.begin() + static_cast<int64_t>(start));
}

// The pieces of a V form: uneven, some empty, in reverse order and with gaps.
struct Pieces {
  Pieces(uint32_t ranks, const std::function<uint64_t(uint32_t)>& count_for) : counts(ranks), starts(ranks) {
    for (uint32_t rank = ranks; rank-- > 0;) {
      starts[rank] = size + 3;
      counts[rank] = count_for(rank);
      size = starts[rank] + counts[rank];
    }
  }

  Counts counts;
  Counts starts;
  uint64_t size = 0;
};

uint64_t Uneven(uint64_t count, uint32_t from, uint32_t to) { return count * ((from + 2 * to + 2) % 3) / 2; }

class Values : public testing::TestWithParam<uint32_t> {
 protected:
  static void ForEachCount(const std::function<void(Rank&, uint64_t)>& body) {
    RunRanks(GetParam(), [&](Rank& self) {
      for (const uint64_t count : kCounts) {
        SCOPED_TRACE(count);
        body(self, GetParam() == 8 && count > 10000 ? count / 2 : count);
      }
    });
  }
};
INSTANTIATE_TEST_SUITE_P(Ranks, Values, testing::Values(1, 2, 3, 8));

TEST_P(Values, AllReduce) {
  ForEachCount([](Rank& self, uint64_t count) {
    const Array in(HeldBy(self.rank, count));
    const Array out(Ints(count, kUntouched));
    ASSERT_OK(self.Finish(HcclAllReduce(in.data(), out.data(), count, kInt32, kSum, self.comm, self.stream)));
    EXPECT_EQ(out.Read(), SumOf(self.size, count));
    EXPECT_EQ(in.Read(), HeldBy(self.rank, count));
    ASSERT_OK(self.Finish(HcclAllReduce(in.data(), in.data(), count, kInt32, kSum, self.comm, self.stream)));
    EXPECT_EQ(in.Read(), out.Read());
  });
}

TEST_P(Values, Reduce) {
  ForEachCount([](Rank& self, uint64_t count) {
    const uint32_t root = (count + 1) % self.size;
    const Array in(HeldBy(self.rank, count));
    const Array out(Ints(count, kUntouched));
    ASSERT_OK(
        self.Finish(HcclReduce(in.data(), out.data(), count, kInt32, kSum, root, self.comm, self.stream)));
    EXPECT_EQ(out.Read(), self.rank == root ? SumOf(self.size, count) : Ints(count, kUntouched));
    ASSERT_OK(
        self.Finish(HcclReduce(in.data(), in.data(), count, kInt32, kSum, root, self.comm, self.stream)));
    EXPECT_EQ(in.Read(), self.rank == root ? out.Read() : HeldBy(self.rank, count));
  });
}

TEST_P(Values, ReduceScatter) {
  ForEachCount([](Rank& self, uint64_t count) {
    const Ints expected = SumOf(self.size, count, self.rank * count);
    const Array out(Ints(count, kUntouched));
    for (const uint64_t start : {self.rank * count, uint64_t{0}}) {
      Ints all = HeldBy(self.rank, self.size * count);
      const Array in(all);
      for (int32_t* to : {out.data(), in.data() + start})
        ASSERT_OK(self.Finish(HcclReduceScatter(in.data(), to, count, kInt32, kSum, self.comm, self.stream)));
      EXPECT_EQ(out.Read(), expected);
      Place(all, start, expected);
      EXPECT_EQ(in.Read(), all);
    }
  });
}

TEST_P(Values, ReduceScatterV) {
  ForEachCount([](Rank& self, uint64_t count) {
    const Pieces sent(self.size, [&](uint32_t to) { return Uneven(count, 0, to); });
    const uint64_t own = sent.counts[self.rank];
    const Array in(HeldBy(self.rank, sent.size));
    const Array out(Ints(own, kUntouched));
    ASSERT_OK(self.Finish(HcclReduceScatterV(in.data(), sent.counts.data(), sent.starts.data(), out.data(),
                                             own, kInt32, kSum, self.comm, self.stream)));
    EXPECT_EQ(out.Read(), SumOf(self.size, own, sent.starts[self.rank]));
  });
}

TEST_P(Values, BroadcastAndScatter) {
  ForEachCount([](Rank& self, uint64_t count) {
    const uint32_t root = (count + 1) % self.size;
    const Array buffer(HeldBy(self.rank, count));
    ASSERT_OK(self.Finish(HcclBroadcast(buffer.data(), count, kInt32, root, self.comm, self.stream)));
    EXPECT_EQ(buffer.Read(), HeldBy(root, count));
    const Array all(HeldBy(self.rank, self.size * count, 5));
    ASSERT_OK(self.Finish(HcclScatter(self.rank == root ? all.data() : nullptr, buffer.data(), count, kInt32,
                                      root, self.comm, self.stream)));
    EXPECT_EQ(buffer.Read(), HeldBy(root, count, 5 + self.rank * count));
  });
}

TEST_P(Values, AllGather) {
  ForEachCount([](Rank& self, uint64_t count) {
    Ints expected(self.size * count);
    for (uint32_t rank = 0; rank < self.size; ++rank) Place(expected, rank * count, HeldBy(rank, count));
    const Array in(HeldBy(self.rank, count));
    for (const uint64_t start : {self.rank * count, uint64_t{0}}) {
      Ints before(expected.size(), kUntouched);
      Place(before, start, HeldBy(self.rank, count));
      const Array apart(Ints(expected.size(), kUntouched));
      const Array in_place(before);
      ASSERT_OK(HcclAllGather(in.data(), apart.data(), count, kInt32, self.comm, self.stream));
      ASSERT_OK(self.Finish(
          HcclAllGather(in_place.data() + start, in_place.data(), count, kInt32, self.comm, self.stream)));
      EXPECT_EQ(apart.Read(), expected);
      EXPECT_EQ(in_place.Read(), expected);
    }
  });
}

TEST_P(Values, AllGatherV) {
  ForEachCount([](Rank& self, uint64_t count) {
    const Pieces received(self.size, [&](uint32_t from) { return Uneven(count, from, 0); });
    Ints expected(received.size, kUntouched);
    const Array out(expected);
    for (uint32_t rank = 0; rank < self.size; ++rank)
      Place(expected, received.starts[rank], HeldBy(rank, received.counts[rank]));
    const Array in(HeldBy(self.rank, received.counts[self.rank]));
    ASSERT_OK(
        self.Finish(HcclAllGatherV(in.data(), received.counts[self.rank], out.data(), received.counts.data(),
                                   received.starts.data(), kInt32, self.comm, self.stream)));
    EXPECT_EQ(out.Read(), expected);
  });
}

TEST_P(Values, AlltoAll) {
  ForEachCount([](Rank& self, uint64_t count) {
    Ints expected(self.size * count, kUntouched);
    const Array out(expected);
    for (uint32_t rank = 0; rank < self.size; ++rank)
      Place(expected, rank * count, HeldBy(rank, count, self.rank * count));
    const Array in(HeldBy(self.rank, self.size * count));
    for (const Array<int32_t>* to : {&out, &in}) {
      ASSERT_OK(self.Finish(
          HcclAlltoAll(in.data(), count, kInt32, to->data(), count, kInt32, self.comm, self.stream)));
      EXPECT_EQ(to->Read(), expected);
    }
  });
}

TEST_P(Values, AlltoAllV) {
  ForEachCount([](Rank& self, uint64_t count) {
    const auto sent_by = [&](uint32_t from) {
      return Pieces(self.size, [&](uint32_t to) { return Uneven(count, from, to); });
    };
    const Pieces sent = sent_by(self.rank);
    const Pieces received(self.size, [&](uint32_t from) { return Uneven(count, from, self.rank); });
    Ints expected(received.size, kUntouched);
    const Array out(expected);
    for (uint32_t rank = 0; rank < self.size; ++rank)
      Place(expected, received.starts[rank],
            HeldBy(rank, received.counts[rank], sent_by(rank).starts[self.rank]));
    const Array in(HeldBy(self.rank, sent.size));
    ASSERT_OK(self.Finish(HcclAlltoAllV(in.data(), sent.counts.data(), sent.starts.data(), kInt32, out.data(),
                                        received.counts.data(), received.starts.data(), kInt32, self.comm,
                                        self.stream)));
    EXPECT_EQ(out.Read(), expected);
  });
}

TEST_P(Values, SendAndReceiveDownALine) {
  ForEachCount([](Rank& self, uint64_t count) {
    const Array buffer(HeldBy(self.rank, count));
    if (self.rank > 0) Must(HcclRecv(buffer.data(), count, kInt32, self.rank - 1, self.comm, self.stream));
    if (self.rank + 1 < self.size)
      Must(HcclSend(buffer.data(), count, kInt32, self.rank + 1, self.comm, self.stream));
    ASSERT_OK(self.Finish(HcclBarrier(self.comm, self.stream)));
    EXPECT_EQ(buffer.Read(), HeldBy(0, count));
  });
}

// Each rank sends first, to itself too, which would never end if the items ran one by one.
TEST_P(Values, BatchOfAllPairs) {
  ForEachCount([](Rank& self, uint64_t count) {
    const Array in(HeldBy(self.rank, self.size * count));
    Ints expected(self.size * count, kUntouched);
    const Array out(expected);
    std::vector<HcclSendRecvItem> items;
    for (const HcclSendRecvType type : {HCCL_SEND, HCCL_RECV}) {
      for (uint32_t rank = 0; rank < self.size; ++rank) {
        int32_t* const piece = (type == HCCL_SEND ? in : out).data() + rank * count;
        items.push_back({type, piece, count / 3, kInt32, rank});
        items.push_back({type, piece + count / 3, count - count / 3, kInt32, rank});
        Place(expected, rank * count, HeldBy(rank, count, self.rank * count));
      }
    }
    ASSERT_OK(self.Finish(HcclBatchSendRecv(items.data(), items.size(), self.comm, self.stream)));
    EXPECT_EQ(out.Read(), expected);
  });
}

TEST_P(Values, GroupOfARingAndCollectives) {
  ForEachCount([](Rank& self, uint64_t count) {
    const uint32_t before = (self.rank + self.size - 1) % self.size;
    const Array in(HeldBy(self.rank, count));
    const Array passed(Ints(count, kUntouched));
    const Array sum(Ints(count, kUntouched));
    const Stream second;
    ASSERT_OK(HcclGroupStart());
    ASSERT_OK(HcclSend(in.data(), count, kInt32, (self.rank + 1) % self.size, self.comm, self.stream));
    ASSERT_OK(HcclGroupStart());
    ASSERT_OK(HcclAllReduce(in.data(), sum.data(), count, kInt32, kSum, self.comm, self.stream));
    ASSERT_OK(HcclGroupEnd());
    ASSERT_OK(HcclRecv(passed.data(), count, kInt32, before, self.comm, second));
    ASSERT_OK(HcclBarrier(self.comm, self.stream));
    ASSERT_OK(self.Finish(HcclGroupEnd()));
    ASSERT_OK(aclrtSynchronizeStream(second));
    EXPECT_EQ(passed.Read(), HeldBy(before, count));
    EXPECT_EQ(sum.Read(), SumOf(self.size, count));
  });
}

// Integers have any bits, and wrap. Floats are small whole numbers, so any order gives the exact result.
template <class Stored, class Number = Stored>
void ExpectReductions(
    Rank& self, HcclDataType type, Stored (*store)(Number) = [](Number value) { return value; }) {
  SCOPED_TRACE(type);
  using Wide = std::conditional_t<std::is_integral_v<Number>, uint64_t, Number>;
  constexpr size_t kCount = 333;
  for (const HcclReduceOp op : {HCCL_REDUCE_SUM, HCCL_REDUCE_PROD, HCCL_REDUCE_MAX, HCCL_REDUCE_MIN}) {
    std::mt19937_64 random(type);
    std::vector<Stored> own(kCount);
    std::vector<Stored> expected(kCount);
    for (size_t index = 0; index < kCount; ++index) {
      Number result{};
      for (uint32_t rank = 0; rank < self.size; ++rank) {
        const auto value =
            static_cast<Number>(std::is_integral_v<Number> ? static_cast<int64_t>(random())
                                                           : std::array{-2, -1, 1, 2}[random() % 4]);
        const std::array combined = {
            static_cast<Number>(static_cast<Wide>(result) + static_cast<Wide>(value)),
            static_cast<Number>(static_cast<Wide>(result) * static_cast<Wide>(value)),
            std::max(result, value), std::min(result, value)};
        result = rank == 0 ? value : combined[op];
        if (rank == self.rank) own[index] = store(value);
      }
      expected[index] = store(result);
    }
    const Array values(own);
    ASSERT_OK(
        self.Finish(HcclAllReduce(values.data(), values.data(), kCount, type, op, self.comm, self.stream)));
    EXPECT_EQ(values.Read(), expected) << "reduction " << op;
  }
}

TEST_P(Values, EveryTypeAndReduction) {
  RunRanks(GetParam(), [](Rank& self) {
    ExpectReductions<int8_t>(self, HCCL_DATA_TYPE_INT8);
    ExpectReductions<int16_t>(self, HCCL_DATA_TYPE_INT16);
    ExpectReductions<int32_t>(self, HCCL_DATA_TYPE_INT32);
    ExpectReductions<int64_t>(self, HCCL_DATA_TYPE_INT64);
    ExpectReductions<uint8_t>(self, HCCL_DATA_TYPE_UINT8);
    ExpectReductions<uint16_t>(self, HCCL_DATA_TYPE_UINT16);
    ExpectReductions<uint32_t>(self, HCCL_DATA_TYPE_UINT32);
    ExpectReductions<uint64_t>(self, HCCL_DATA_TYPE_UINT64);
    ExpectReductions<float>(self, HCCL_DATA_TYPE_FP32);
    ExpectReductions<double>(self, HCCL_DATA_TYPE_FP64);
    ExpectReductions<uint16_t, float>(self, HCCL_DATA_TYPE_FP16, aclFloatToFloat16);
    ExpectReductions<uint16_t, float>(self, HCCL_DATA_TYPE_BFP16, [](float value) {
      return static_cast<uint16_t>(std::bit_cast<uint32_t>(value) >> 16);
    });
  });
}

TEST_P(Values, ASumHasTheSameBitsEverywhereAndEveryTime) {
  ForEachCount([](Rank& self, uint64_t count) {
    const auto held_by = [&](uint32_t rank) {
      std::vector<float> values(count);
      for (uint64_t index = 0; index < count; ++index)
        values[index] = 1.0F / static_cast<float>(1 + (index * 31 + rank * 977) % 1009);
      return values;
    };
    const Array in(held_by(self.rank));
    const Array first(held_by(0));
    const Array again(held_by(0));
    for (const Array<float>* out : {&first, &again})
      ASSERT_OK(
          HcclAllReduce(in.data(), out->data(), count, HCCL_DATA_TYPE_FP32, kSum, self.comm, self.stream));
    ASSERT_OK(
        self.Finish(HcclBroadcast(again.data(), count, HCCL_DATA_TYPE_FP32, 0, self.comm, self.stream)));
    EXPECT_EQ(first.Read(), again.Read());
    std::vector<float> in_order = held_by(0);
    for (uint32_t rank = 1; rank < self.size; ++rank)
      std::ranges::transform(in_order, held_by(rank), in_order.begin(), std::plus());
    // Gloo adds around a ring.
    EXPECT_TRUE(std::ranges::equal(first.Read(), in_order, [](float a, float b) {
      return UsesNetwork() ? std::abs(a - b) <= 1e-6F * b : a == b;
    }));
  });
}

// Across machines, data goes in stretches of 4 MiB.
TEST(LongMessages, ArriveWhole) {
  RunRanks(3, [](Rank& self) {
    constexpr uint64_t kPiece = 400003;
    constexpr uint64_t kAll = 3 * kPiece;
    const Array all(HeldBy(self.rank, kAll));
    int32_t* const own = all.data() + self.rank * kPiece;
    ASSERT_OK(HcclReduceScatter(all.data(), own, kPiece, kInt32, kSum, self.comm, self.stream));
    ASSERT_OK(HcclAllGather(own, all.data(), kPiece, kInt32, self.comm, self.stream));
    ASSERT_OK(HcclAlltoAll(all.data(), kPiece, kInt32, all.data(), kPiece, kInt32, self.comm, self.stream));
    ASSERT_OK(HcclAlltoAll(all.data(), kPiece, kInt32, all.data(), kPiece, kInt32, self.comm, self.stream));
    const Array sum(HeldBy(self.rank, kAll));
    ASSERT_OK(self.Finish(HcclAllReduce(sum.data(), sum.data(), kAll, kInt32, kSum, self.comm, self.stream)));
    EXPECT_TRUE(all.Read() == SumOf(3, kAll) && sum.Read() == all.Read());
    const Array passed(HeldBy(self.rank, kAll));
    if (self.rank == 2) Must(HcclSend(passed.data(), kAll, kInt32, 1, self.comm, self.stream));
    if (self.rank == 1) Must(HcclRecv(passed.data(), kAll, kInt32, 2, self.comm, self.stream));
    ASSERT_OK(self.Finish(HcclBroadcast(passed.data(), kAll, kInt32, 1, self.comm, self.stream)));
    EXPECT_TRUE(passed.Read() == HeldBy(2, kAll));
  });
}

}  // namespace
}  // namespace test
