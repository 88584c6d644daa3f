// How `foothill build` calls an operator's kernel entry. Not for kernels to use.
#pragma once

#include <utility>

#include "../authoring/package.h"
#include "abi.h"

namespace foothill::abi {

template <class... Parameters>
constexpr size_t ParameterCount(void (* /*entry*/)(Parameters...)) {
  return sizeof...(Parameters);
}

template <class... Parameters, size_t... kIndex>
void CallEntry(void (*entry)(Parameters...), void* const* arguments,
               std::index_sequence<kIndex...> /*indices*/) {
  entry(static_cast<Parameters>(arguments[kIndex])...);
}

template <auto kEntry, bool kUsesMatmul = false>
void RunEntryBlock(const void* arguments) {
  // As on a device, that is settled before the kernel starts.
  if (kUsesMatmul) DeclareTask("REGIST_MATMUL_OBJ", TaskType::kMatmulClients, /*is_default=*/true);
  CallEntry(kEntry, static_cast<void* const*>(arguments), std::make_index_sequence<ParameterCount(kEntry)>());
}

}  // namespace foothill::abi
