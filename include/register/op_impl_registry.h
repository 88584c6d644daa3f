// Registers an operator's functions apart from its definition:
//
//   IMPL_OP_OPTILING(Add).Tiling(TileAdd).TilingParse<AddInfo>(PrepareAdd);
//   IMPL_OP_INFERSHAPE(Add).InferShape(InferAddShape).InferDataType(InferAddType);
#pragma once

#include <initializer_list>
#include <memory>

#include "../exe_graph/runtime/infer_datatype_context.h"
#include "../exe_graph/runtime/infer_shape_context.h"
#include "../exe_graph/runtime/tiling_context.h"
#include "../foothill/authoring/package.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

struct HostFunctions {
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_dtype)(gert::InferDataTypeContext*) = nullptr;
  ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*prepare_tiling)(gert::TilingParseContext*) = nullptr;
  std::shared_ptr<void> (*make_compile_info)() = nullptr;
};

// Those that are not null join what the operator has.
bool RegisterFunctions(const Package& package, const char* type, const HostFunctions& functions) noexcept;

}  // namespace foothill::abi
#pragma GCC visibility pop

namespace gert {

class OpImplRegisterV2 {
 public:
  OpImplRegisterV2(const ::foothill::abi::Package& package, const char* type)
      : package_(package), type_(type) {}

  OpImplRegisterV2& InferShape(ge::graphStatus (*function)(InferShapeContext*)) {
    functions_.infer_shape = function;
    return *this;
  }
  OpImplRegisterV2& InferDataType(ge::graphStatus (*function)(InferDataTypeContext*)) {
    functions_.infer_dtype = function;
    return *this;
  }
  OpImplRegisterV2& Tiling(ge::graphStatus (*function)(TilingContext*), size_t /*max_data_size*/ = 0) {
    functions_.tile = function;
    return *this;
  }

  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(ge::graphStatus (*function)(TilingParseContext*)) {
    functions_.prepare_tiling = function;
    functions_.make_compile_info = []() -> std::shared_ptr<void> { return std::make_shared<CompileInfo>(); };
    return *this;
  }

  // The values of every host tensor can be read anyway.
  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> /*inputs*/) { return *this; }
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> /*inputs*/) { return *this; }

  // The end of the chain of calls.
  operator bool() const { return ::foothill::abi::RegisterFunctions(package_, type_, functions_); }

 private:
  ::foothill::abi::Package package_;
  const char* type_;
  ::foothill::abi::HostFunctions functions_;
};

}  // namespace gert

#define IMPL_OP(Type) FOOTHILL_AT_LOAD = ::gert::OpImplRegisterV2(FOOTHILL_THIS_PACKAGE, #Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
// A device may run this tiling function itself. Here the host does.
#define DEVICE_IMPL_OP_OPTILING(Type) IMPL_OP(Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
