// libascendcl: sorting. A record has 8 bytes: a score at its start, and an index in its upper half.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "ascendc/api/vector/instruction.h"
#include "base/types/numbers.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

constexpr int64_t kRecordSize = 8;
constexpr int64_t kIndexSize = sizeof(uint32_t);
constexpr int64_t kGroup = 32;
constexpr int64_t kProposalFields = 8;
constexpr int64_t kScoreField = 4;
constexpr int64_t kProposalGroup = 16;
constexpr int kMergedLists = 4;
constexpr int64_t kLongestList = 4095;

float ScoreAt(const uint8_t* score, Type type) {
  return type == Type::kFloat ? LoadUnaligned<float>(score) : FloatOfFloat16(LoadUnaligned<uint16_t>(score));
}

// NaN is above every number.
bool IsAbove(float a, float b) { return a > b || (std::isnan(a) && !std::isnan(b)); }

// The positions of `count` scores from the highest down, or the lowest up; equal ones keep their order.
std::vector<uint32_t> Ranking(const Operand& scores, int64_t first, int64_t count, bool is_falling = true) {
  std::vector<float> keys(count);
  ConvertRun(DType::kFloat32, keys.data(), DTypeOf(scores),
             scores.local.data + first * SizeOf(DTypeOf(scores)), count);
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
    return IsAbove(keys[a], keys[b]) ? is_falling : IsAbove(keys[b], keys[a]) ? !is_falling : a < b;
  });
  return order;
}

int64_t ProposalCount(Core& core, int64_t repeats) {
  if (repeats < 0 || repeats > UINT8_MAX)
    core.Fault("repeatTimes is {}, but must be from 0 to {}", repeats, UINT8_MAX);
  return repeats * kProposalGroup;
}

// Each record has its score `score_offset` bytes in.
void MergeRecords(const char* name, int64_t record_size, int64_t score_offset, Local dst, Type type,
                  const Local* lists, const uint16_t* lengths, uint32_t valid_bits, int64_t repeats,
                  bool stops_early) {
  Core& core = Core::Executing(name);
  if (valid_bits != 0b11 && valid_bits != 0b111 && valid_bits != 0b1111)
    core.Fault("validBit is {}, but must be 3, 7 or 15", valid_bits);
  std::array<int64_t, kMergedLists> counts{};
  for (int list = 0; list < kMergedLists; ++list)
    counts[list] = (valid_bits >> list & 1) != 0 ? lengths[list] : 0;
  if (std::ranges::max(counts) > kLongestList)
    core.Fault("a list has {} records, but can have at most {}", std::ranges::max(counts), kLongestList);
  // Each repeat starts this much further on, in every list and in dst.
  const int64_t step = std::accumulate(counts.begin(), counts.end(), int64_t{0}) * record_size;
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    const auto source = [&](int list) {
      constexpr const char* kRoles[] = {"src1", "src2", "src3", "src4"};
      return DenseOperand{kRoles[list],
                          {lists[list].data + repeat * step, lists[list].end},
                          counts[list] * record_size,
                          0,
                          record_size};
    };
    const std::array sources = {source(0), source(1), source(2), source(3)};
    for (const DenseOperand& each : sources) {
      if (each.size > 0) core.CheckLocal(each.role, each.place, each.size, false, record_size);
    }
    std::array<uint16_t, kMergedLists>& taken = core.state.merged_counts;
    const auto merge = [&](const auto& visit) {
      taken = {};
      for (int64_t at = 0; at < step; at += record_size) {
        const auto head = [&](int list) { return sources[list].place.data + taken[list] * record_size; };
        int best = -1;
        for (int list = 0; list < kMergedLists; ++list) {
          if (taken[list] < counts[list] && (best < 0 || IsAbove(ScoreAt(head(list) + score_offset, type),
                                                                 ScoreAt(head(best) + score_offset, type))))
            best = list;
        }
        visit(at, head(best));
        if (++taken[best] == counts[best] && stops_early) return at + record_size;
      }
      return step;
    };
    const int64_t size = stops_early ? merge([](int64_t /*at*/, const uint8_t* /*record*/) {}) : step;
    const Local out = {dst.data + repeat * step, dst.end};
    CheckDense(core, {{"dst", out, size, 1, repeat == 0 ? kBlockBytes : record_size}},
               {sources[0], sources[1], sources[2], sources[3]});
    std::vector<uint8_t> merged(size);
    merge([&](int64_t at, const uint8_t* record) { std::memcpy(&merged[at], record, record_size); });
    std::ranges::copy(merged, out.data);
  }
}

}  // namespace

void Sort32(Local dst, const Operand& scores, Local indices, int64_t repeats) {
  SortGroups("Sort32", dst, scores, indices, repeats, false);
}

void SortGroups(const char* name, Local dst, const Operand& scores, Local indices, int64_t repeats,
                bool as_one) {
  Core& core = Core::Executing(name);
  const int64_t size = SizeOf(DTypeOf(scores));
  const int64_t count = repeats * kGroup;
  const int64_t group = as_one ? count : kGroup;
  CheckDense(core, {{"dst", dst, count * kRecordSize, group * kRecordSize}},
             {{"the score tensor", scores.local, count * size, size},
              {"the index tensor", indices, count * kIndexSize}});
  std::vector<uint8_t> records(group * kRecordSize);
  for (int64_t first = 0; first < count; first += group) {
    uint8_t* record = records.data();
    for (const uint32_t position : Ranking(scores, first, group)) {
      std::memcpy(record, scores.local.data + (first + position) * size, size);
      std::memcpy(record + kIndexSize, indices.data + (first + position) * kIndexSize, kIndexSize);
      record += kRecordSize;
    }
    std::ranges::copy(records, dst.data + first * kRecordSize);
  }
}

void MergeSorted(Local dst, Type type, const Local* lists, const uint16_t* lengths, uint32_t valid_bits,
                 int64_t repeats, bool stops_early) {
  MergeRecords("MrgSort", kRecordSize, 0, dst, type, lists, lengths, valid_bits, repeats, stops_early);
}

void MergeProposals(Local dst, Type type, const Local* lists, const uint16_t* lengths, uint32_t valid_bits,
                    int64_t repeats, bool stops_early) {
  const int64_t size = SizeOf(DTypeOf(type));
  MergeRecords("MrgSort4", kProposalFields * size, kScoreField * size, dst, type, lists, lengths, valid_bits,
               repeats, stops_early);
}

void MoveProposalField(Local proposals, const Operand& values, int64_t repeats, int32_t field,
                       bool extracts) {
  Core& core = Core::Executing(extracts ? "ProposalExtract" : "ProposalConcat");
  if (field < 0 || field > kScoreField + 1)
    core.Fault("modeNumber is {}, but must be from 0 to {}", field, kScoreField + 1);
  const int64_t count = ProposalCount(core, repeats);
  const int64_t size = SizeOf(DTypeOf(values));
  const int64_t pitch = kProposalFields * size;
  core.CheckLocal(extracts ? "src" : "dst", proposals, count * pitch, !extracts);
  core.CheckLocal(extracts ? "dst" : "src", values.local, count * size, extracts);
  uint8_t* const first = proposals.data + field * size;
  core.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    Use& result = operation.Writes(extracts ? values.local : proposals, size);
    Use& source = operation.Reads("src", extracts ? proposals : values.local, true, size);
    (extracts ? source : result).AddRows(first, count, size, pitch);
    (extracts ? result : source).Add(values.local.data, count * size);
  });
  for (int64_t index = 0; index < count; ++index) {
    uint8_t* const value = values.local.data + index * size;
    extracts ? MoveElement(value, first + index * pitch, size)
             : MoveElement(first + index * pitch, value, size);
  }
}

void SortProposals(Local dst, const Operand& src, int64_t repeats) {
  Core& core = Core::Executing("RpSort16");
  const int64_t size = SizeOf(DTypeOf(src));
  const int64_t pitch = kProposalFields * size;
  const int64_t total = ProposalCount(core, repeats) * pitch;
  // Most fields of a proposal are never written.
  CheckDense(core, {{"dst", dst, total}}, {{"src", src.local, total}});
  for (int64_t first = 0; first < total; first += kProposalGroup * pitch) {
    std::array<uint8_t, kProposalGroup * kProposalFields * sizeof(float)> group;
    std::memcpy(group.data(), src.local.data + first, kProposalGroup * pitch);
    std::array<float, kProposalGroup> scores;
    for (int64_t index = 0; index < kProposalGroup; ++index)
      scores[index] = ScoreAt(&group[index * pitch + kScoreField * size], src.type);
    const Operand keys = {{reinterpret_cast<uint8_t*>(scores.data()), nullptr}, Type::kFloat, 0, 0, nullptr};
    for (uint8_t* to = dst.data + first; const uint32_t position : Ranking(keys, 0, kProposalGroup))
      to = std::copy_n(&group[position * pitch], pitch, to);
  }
}

const uint16_t* MergedCounts() { return Core::Executing("GetMrgSortResult").state.merged_counts.data(); }

void ExtractRecords(const Operand& scores, Local indices, Local records, int64_t repeats) {
  Core& core = Core::Executing("Extract");
  const int64_t size = SizeOf(DTypeOf(scores));
  const int64_t count = repeats * kGroup;
  CheckDense(core,
             {{"the score tensor", scores.local, count * size, size},
              {"the index tensor", indices, count * kIndexSize, kIndexSize}},
             {{"src", records, count * kRecordSize, kRecordSize}});
  for (int64_t index = 0; index < count; ++index) {
    const auto record = LoadUnaligned<std::array<uint8_t, kRecordSize>>(records.data + index * kRecordSize);
    std::memcpy(scores.local.data + index * size, record.data(), size);
    std::memcpy(indices.data + index * kIndexSize, record.data() + kIndexSize, kIndexSize);
  }
}

void SelectTop(Local values, Local indices, const Operand& src, const Local* given_indices, int32_t k,
               int32_t rows, int32_t pitch, int32_t length, bool is_largest) {
  Core& core = Core::Executing("TopK");
  if (rows < 1 || pitch % kGroup != 0 || k < 1 || k > length || length > pitch)
    core.Fault(
        "it needs 1 <= k <= n <= inner, a multiple of 32, and a row; k is {}, n {}, inner {} and outter {}",
        k, length, pitch, rows);
  const int64_t size = SizeOf(DTypeOf(src));
  const int64_t value_pitch = RoundUp(k * size, kBlockBytes);
  const int64_t index_pitch = RoundUp(k * kIndexSize, kBlockBytes);
  CheckDense(
      core,
      {{"the value tensor", values, rows * value_pitch}, {"the index tensor", indices, rows * index_pitch}},
      {{"src", src.local, int64_t{rows} * pitch * size},
       {"the source indices", given_indices != nullptr ? *given_indices : Local{},
        given_indices != nullptr ? length * kIndexSize : 0}});
  for (int64_t row = 0; row < rows; ++row) {
    const std::vector<uint32_t> order = Ranking(src, row * pitch, length, is_largest);
    const std::vector<uint8_t> line(src.local.data + row * pitch * size,
                                    src.local.data + (row * pitch + length) * size);
    for (int64_t rank = 0; rank < k; ++rank) {
      std::memcpy(values.data + row * value_pitch + rank * size, &line[order[rank] * size], size);
      const uint32_t index = given_indices != nullptr
                                 ? LoadUnaligned<uint32_t>(given_indices->data + order[rank] * kIndexSize)
                                 : order[rank];
      StoreUnaligned(index, indices.data + row * index_pitch + rank * kIndexSize);
    }
  }
}

}  // namespace foothill::abi
