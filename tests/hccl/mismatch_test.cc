// Ranks that disagree. Each such program would hang on a device, or compute nonsense.
#include "ranks.h"

namespace test {
namespace {

using Parts = std::vector<std::string>;

// Rank 1 is the odd one of three.
void ExpectDisagreement(const std::function<HcclResult(Rank&, bool is_odd, void* in, void* out)>& call,
                        const Parts& parts) {
  RunRanks(3, [&](Rank& self) {
    const Array in(Ints(64, 1));
    const Array out(Ints(64, 2));
    ASSERT_OK(self.Finish(HcclBarrier(self.comm, self.stream)));
    ASSERT_OK(call(self, self.rank == 1, in.data(), out.data()));
    EXPECT_TRUE(FailedWith(self.Sync(), kFailedCollective, parts));
    EXPECT_EQ(out.Read(), Ints(64, 2));
    EXPECT_TRUE(FailedWith(self.AsyncError(), HCCL_E_PARA, parts));
    EXPECT_TRUE(FailedWith(HcclBarrier(self.comm, self.stream), HCCL_E_PARA, parts));
  });
}

TEST(Mismatch, Operation) {
  ExpectDisagreement(
      [](Rank& self, bool is_odd, void* in, void* out) {
        return is_odd ? HcclAllGather(in, out, 4, kInt32, self.comm, self.stream)
                      : HcclAllReduce(in, out, 4, kInt32, kSum, self.comm, self.stream);
      },
      {"in their collective 2, the ranks disagree on the operation",
       "\n  ranks 0, 2: HcclAllReduce(count 4, int32, sum)\n  rank 1: HcclAllGather(count 4, int32)"});
}

TEST(Mismatch, Count) {
  ExpectDisagreement(
      [](Rank& self, bool is_odd, void* in, void* out) {
        return HcclAllReduce(in, out, is_odd ? 0 : 5, kInt32, kSum, self.comm, self.stream);
      },
      {"disagree on the count", "ranks 0, 2: HcclAllReduce(count 5,", "rank 1: HcclAllReduce(count 0,"});
}

TEST(Mismatch, Type) {
  ExpectDisagreement(
      [](Rank& self, bool is_odd, void* in, void* out) {
        return HcclAllGather(in, out, 4, is_odd ? HCCL_DATA_TYPE_FP32 : kInt32, self.comm, self.stream);
      },
      {"disagree on the type", "rank 1: HcclAllGather(count 4, float32)"});
}

TEST(Mismatch, Reduction) {
  ExpectDisagreement(
      [](Rank& self, bool is_odd, void* in, void* out) {
        return HcclReduceScatter(in, out, 4, kInt32, is_odd ? HCCL_REDUCE_MAX : kSum, self.comm, self.stream);
      },
      {"disagree on the reduction", "rank 1: HcclReduceScatter(count 4, int32, max)"});
}

TEST(Mismatch, Root) {
  ExpectDisagreement(
      [](Rank& self, bool is_odd, void* /*in*/, void* out) {
        return HcclBroadcast(out, 4, kInt32, is_odd ? 1 : 0, self.comm, self.stream);
      },
      {"disagree on the root", "ranks 0, 2: HcclBroadcast(count 4, int32, root 0)",
       "rank 1: HcclBroadcast(count 4, int32, root 1)"});
}

TEST(Mismatch, CountOfAVForm) {
  ExpectDisagreement(
      [](Rank& self, bool is_odd, void* in, void* out) {
        const uint64_t sent[] = {1, 1, is_odd ? 2U : 1U};
        const uint64_t received[] = {1, 1, 1};
        const uint64_t starts[] = {0, 4, 8};
        return HcclAlltoAllV(in, sent, starts, kInt32, out, received, starts, kInt32, self.comm, self.stream);
      },
      {"rank 1 sends 2 to rank 2, which expects 1",
       "rank 1: HcclAlltoAllV(sends [1, 1, 2], receives [1, 1, 1], int32)"});
}

TEST(Mismatch, OrderOfCollectives) {
  ExpectDisagreement(
      [](Rank& self, bool is_odd, void* /*in*/, void* out) {
        Must(HcclGroupStart());
        if (is_odd) Must(HcclBarrier(self.comm, self.stream));
        Must(HcclBroadcast(out, 4, kInt32, 0, self.comm, self.stream));
        if (!is_odd) Must(HcclBarrier(self.comm, self.stream));
        return HcclGroupEnd();
      },
      {"or the order of their calls", "ranks 0, 2: HcclBroadcast(", "rank 1: HcclBarrier()"});
}

// Rank 2 has no part in it, and hears of it as it waits for the two.
TEST(Mismatch, SendAndReceive) {
  for (const bool in_type : {false, true}) {
    ExpectDisagreement(
        [&](Rank& self, bool is_odd, void* in, void* out) {
          if (self.rank == 2) return HcclBarrier(self.comm, self.stream);
          return is_odd ? HcclRecv(out, in_type ? 4 : 5, in_type ? HCCL_DATA_TYPE_UINT32 : kInt32, 0,
                                   self.comm, self.stream)
                        : HcclSend(in, 4, kInt32, 1, self.comm, self.stream);
        },
        {"in message 1 from rank 0 to rank 1", in_type ? "on the type" : "on the count",
         "rank 0: HcclSend(count 4, int32, destRank 1)\n  rank 1: HcclRecv(count "});
  }
}

TEST(Mismatch, EveryRankSendsFirst) {
  ExpectDisagreement(
      [](Rank& self, bool /*is_odd*/, void* in, void* /*out*/) {
        return HcclSend(in, 4, kInt32, (self.rank + 1) % 3, self.comm, self.stream);
      },
      {"so each waits for the next", "rank 0 waits in message 1, HcclSend(count 4, int32, destRank 1)",
       "rank 1 waits in", "rank 2 waits in message 1, HcclSend(count 4, int32, destRank 0)"});
}

TEST(Mismatch, AReceiveAgainstACollective) {
  ExpectDisagreement(
      [](Rank& self, bool is_odd, void* /*in*/, void* out) {
        return is_odd ? HcclRecv(out, 4, kInt32, 0, self.comm, self.stream)
                      : HcclBarrier(self.comm, self.stream);
      },
      {"so each waits for the next", "rank 0 waits in collective 2, HcclBarrier()",
       "rank 1 waits in message 1, HcclRecv("});
}

TEST(Mismatch, OrderOfTwoCommunicators) {
  const HcclRootInfo second_root_info = NewRootInfo();
  RunRanks(2, [&](Rank& self) {
    const Rank second(self.rank, 2, second_root_info);
    const Array values(Ints(4, 1));
    const auto broadcast = [&] {
      Must(HcclBroadcast(values.data(), 4, kInt32, 0, second.comm, self.stream));
    };
    Gate gate(self.stream);
    if (self.rank == 1) broadcast();
    ASSERT_OK(HcclAllReduce(values.data(), values.data(), 4, kInt32, kSum, self.comm, self.stream));
    if (self.rank == 0) broadcast();
    gate.Open();
    EXPECT_TRUE(FailedWith(
        self.Sync(), kFailedCollective,
        {"so each waits for the next", "waits in collective 1, HcclAllReduce(",
         "waits in collective 1, HcclBroadcast(", "has queued, behind its other call, HcclAllReduce("}));
  });
}

// These wait long enough to be looked at, and none is a mistake.
TEST(Waiting, ForSlowRanksIsNoDeadlock) {
  const HcclRootInfo second_root_info = NewRootInfo();
  RunRanks(3, [&](Rank& self) {
    const Rank second(self.rank, 3, second_root_info);
    const Array values(Ints(4, 1));
    for (uint32_t slow = 0; slow < 3; ++slow) {
      if (self.rank == slow) usleep(150'000);
      if (self.rank > 0) Must(HcclRecv(values.data(), 4, kInt32, self.rank - 1, self.comm, self.stream));
      if (self.rank < 2) Must(HcclSend(values.data(), 4, kInt32, self.rank + 1, self.comm, self.stream));
      ASSERT_OK(HcclBarrier(second.comm, self.stream));
      ASSERT_OK(self.Finish(HcclBarrier(self.comm, self.stream)));
    }
    // On streams of their own, the order of two communicators is free.
    for (const bool is_second : {self.rank == 1, self.rank != 1}) {
      const Rank& each = is_second ? second : self;
      ASSERT_OK(HcclBarrier(each.comm, each.stream));
      usleep(150'000);
    }
    EXPECT_OK(self.Sync());
    EXPECT_OK(second.Sync());
  });
}

TEST(Waiting, EndsAtTheTimeoutAndNamesTheRank) {
  const Variable timeout("HCCL_EXEC_TIMEOUT", "1");
  RunRanks(3, [](Rank& self) {
    const Array values(Ints(4, 1));
    const Parts parts = {
        "has waited for rank 2 in collective 2, HcclBarrier(), until the HCCL_EXEC_TIMEOUT of 1 s",
        "\n  rank 2 (process ", "is collective 1, HcclBroadcast(count 4, int32, root 0)"};
    ASSERT_OK(self.Finish(HcclBroadcast(values.data(), 4, kInt32, 0, self.comm, self.stream)));
    if (self.rank < 2) {
      EXPECT_TRUE(FailedWith(self.Finish(HcclBarrier(self.comm, self.stream)), kFailedCollective, parts));
    }
    while (self.AsyncError() == HCCL_SUCCESS) usleep(10'000);
    EXPECT_TRUE(FailedWith(self.AsyncError(), HCCL_E_TIMEOUT, parts));
  });
}

TEST(Waiting, EndsWhenTheOtherRankDestroysItsCommunicator) {
  RunRanks(2, [](Rank& self) {
    if (self.rank == 1) return;
    EXPECT_TRUE(FailedWith(
        self.Finish(HcclBarrier(self.comm, self.stream)), kFailedCollective,
        {"rank 1 (process ", "has destroyed its communicator", "rank 0 needs it for collective 1"}));
    EXPECT_EQ(self.AsyncError(), HCCL_E_REMOTE);
  });
}

TEST(Waiting, GoesOnWithoutARankThatIsNotNeeded) {
  RunRanks(3, [](Rank& self) {
    if (self.rank == 0) return;
    const Array values(Ints(4, static_cast<int32_t>(self.rank)));
    if (self.rank == 1) usleep(200'000);
    ASSERT_OK(self.Finish((self.rank == 1 ? HcclSend : HcclRecv)(values.data(), 4, kInt32, 3 - self.rank,
                                                                 self.comm, self.stream)));
    EXPECT_EQ(values.Read(), Ints(4, 1));
    EXPECT_EQ(self.AsyncError(), HCCL_SUCCESS);
  });
}

}  // namespace
}  // namespace test
