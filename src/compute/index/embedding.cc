#include "compute/index/embedding.h"

#include <vector>

#include "compute/index/host_lists.h"
#include "compute/index/linked_rows.h"

namespace foothill::compute {

void EmbeddingGradient(const View& out, const View& grad, const View& indices, int64_t padding_index,
                       bool averages) {
  const std::vector<int64_t> rows = ListIndices(indices, out.layout.shape[0]);
  std::vector<RowLink> links;
  links.reserve(rows.size());
  for (int64_t at = 0; at < std::ssize(rows); ++at) {
    if (rows[at] != padding_index) links.push_back({rows[at], at});
  }
  PoolLinkedRows(out, grad, links, averages ? RowPooling::kMean : RowPooling::kSum);
}

}  // namespace foothill::compute
