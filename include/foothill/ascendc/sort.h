// Sorting. A record has 8 bytes: a score at its start, and an index in its upper half. The order is
// descending and stable, with NaN first. Scratch tensors are not touched.
#pragma once

#include "library_tiling.h"
#include "vector.h"

namespace AscendC {

// Sorts each 32 scores into records.
template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            uint8_t repeat) {
  FOOTHILL_TAKES(Sort32, kIsFloat);
  ::foothill::abi::Sort32(dst.place(), ::foothill::abi::Strided(scores), indices.place(), repeat);
}

// Makes the scores for Sort, which on Atlas A2 are src itself.
template <class T>
void Concat(LocalTensor<T>& scores, const LocalTensor<T>& src, const LocalTensor<T>& /*scratch*/,
            int32_t /*repeat*/) {
  FOOTHILL_TAKES(Concat, kIsFloat);
  scores = src;
}

// 32 scores for each repeat: all as one list with kIsFullSort, and else as Sort32.
template <class T, bool kIsFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& /*scratch*/, int32_t repeat) {
  FOOTHILL_TAKES(Sort, kIsFloat);
  ::foothill::abi::SortGroups("Sort", dst.place(), ::foothill::abi::Strided(scores), indices.place(),
                              static_cast<uint32_t>(repeat), kIsFullSort);
}

// Takes 32 records apart for each repeat.
template <class T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
             const LocalTensor<T>& records, int32_t repeat) {
  FOOTHILL_TAKES(Extract, kIsFloat);
  ::foothill::abi::ExtractRecords(::foothill::abi::Strided(scores), indices.place(), records.place(),
                                  static_cast<uint32_t>(repeat));
}

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                 const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

// validBit has a bit for each list in use. With ifExhaustedSuspension the merge stops at the end of any list.
// Each repeat starts as many records further on, in dst and in every list, as the lists have together.
struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t* lengths, bool stopsEarly, uint16_t valid, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stopsEarly),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(MrgSort, kIsFloat);
  const abi::Local lists[] = {src.src1.place(), src.src2.place(), src.src3.place(), src.src4.place()};
  abi::MergeSorted(dst.place(), abi::TypeOf<T>(), lists, params.elementLengths, params.validBit,
                   params.repeatTimes, params.ifExhaustedSuspension);
}

// The older chips sort proposals: 8 numbers, of which the fifth is the score. A repeat has 16 of them, and
// `field` says which number of each is moved.
template <class T>
void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat, int32_t field) {
  FOOTHILL_TAKES(ProposalConcat, kIsFloat);
  ::foothill::abi::MoveProposalField(dst.place(), ::foothill::abi::Strided(src), repeat, field, false);
}

template <class T>
void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat, int32_t field) {
  FOOTHILL_TAKES(ProposalExtract, kIsFloat);
  ::foothill::abi::MoveProposalField(src.place(), ::foothill::abi::Strided(dst), repeat, field, true);
}

template <class T>
void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat) {
  FOOTHILL_TAKES(RpSort16, kIsFloat);
  ::foothill::abi::SortProposals(dst.place(), ::foothill::abi::Strided(src), repeat);
}

template <class T>
void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(MrgSort4, kIsFloat);
  const abi::Local lists[] = {src.src1.place(), src.src2.place(), src.src3.place(), src.src4.place()};
  abi::MergeProposals(dst.place(), abi::TypeOf<T>(), lists, params.elementLengths, params.validBit,
                      params.repeatTimes, params.ifExhaustedSuspension);
}

// How many records the last MrgSort took from each list.
inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  const uint16_t* counts = ::foothill::abi::MergedCounts();
  first = counts[0];
  second = counts[1];
  third = counts[2];
  fourth = counts[3];
}

// `outter` rows that are `inner` elements apart, of which the first n count.
struct TopKInfo {
  int32_t outter = 1;
  int32_t inner = 0;
  int32_t n = 0;
};

// The first k of each row in order, and their positions; with kHasIndices, those entries of `srcIndices`,
// which all rows share. Each row of a result starts a block.
template <class T, bool kHasIndices = false, bool kHasFinish = false, bool kReuseSource = false,
          TopKMode kMode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& /*finished*/, int32_t k,
          const tiling::TopkTiling& /*tiling*/, const TopKInfo& info, bool isLargest = true) {
  FOOTHILL_TAKES(TopK, kIsFloat);
  static_assert(!kHasFinish, "TopK has no finished rows here");
  const ::foothill::abi::Local given = srcIndices.place();
  ::foothill::abi::SelectTop(values.place(), indices.place(), ::foothill::abi::Strided(src),
                             kHasIndices ? &given : nullptr, k, info.outter, info.inner, info.n, isLargest);
}

template <class T, bool kHasIndices = false, bool kHasFinish = false, bool kReuseSource = false,
          TopKMode kMode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finished,
          const LocalTensor<uint8_t>& /*scratch*/, int32_t k, const tiling::TopkTiling& tiling,
          const TopKInfo& info, bool isLargest = true) {
  AscendC::TopK<T, kHasIndices, kHasFinish>(values, indices, src, srcIndices, finished, k, tiling, info,
                                            isLargest);
}

}  // namespace AscendC
