#include "compute/elementwise/families.h"

#include <map>

#include "base/util/error.h"

namespace foothill::compute {

const LoopFamily& FindLoops(std::string_view name) {
  static const auto* const by_name = [] {
    auto* joined = new std::map<std::string_view, LoopFamily>();
    for (const Families table :
         {ActiveArithmeticLoops(), ActiveChoiceLoops(), ActiveMathLoops(), ScalarLoops()}) {
      for (const LoopFamily& family : table) {
        LoopFamily& known = joined->try_emplace(family.name, family).first->second;
        for (const DType dtype : kElementDTypes) {
          if (known.uniform[dtype].blocks == nullptr) known.uniform[dtype] = family.uniform[dtype];
        }
      }
    }
    return joined;
  }();
  const auto found = by_name->find(name);
  if (found == by_name->end()) Fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "there are no loops named {}", name);
  return found->second;
}

}  // namespace foothill::compute
