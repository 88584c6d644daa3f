#include <vector>

#include "acl/acl_op_compiler.h"
#include "support/streams.h"

namespace test {
namespace {

class AclopTensor {
 public:
  AclopTensor(const std::vector<int64_t>& dims, aclFormat format, int fill, aclDataType dtype = ACL_FLOAT16)
      : memory(12, fill),
        descriptor(aclCreateTensorDesc(dtype, static_cast<int>(dims.size()), dims.data(), ACL_FORMAT_ND)),
        buffer(aclCreateDataBuffer(memory.data(), 12)) {
    Must(aclSetTensorFormat(descriptor, format));
  }
  ~AclopTensor() {
    aclDestroyTensorDesc(descriptor);
    EXPECT_OK(aclDestroyDataBuffer(buffer));
  }
  AclopTensor(const AclopTensor&) = delete;
  AclopTensor& operator=(const AclopTensor&) = delete;

  const Allocation memory;
  aclTensorDesc* const descriptor;
  aclDataBuffer* const buffer;
};

aclError RunAclop(const char* name, const AclopTensor& in, const AclopTensor& out) {
  const aclError status =
      aclopCompileAndExecute(name, 1, &in.descriptor, &in.buffer, 1, &out.descriptor, &out.buffer, nullptr,
                             ACL_ENGINE_SYS, ACL_COMPILE_SYS, nullptr, nullptr);
  Must(aclrtSynchronizeStream(nullptr));
  return status;
}

TEST(Aclop, IdentityCopiesBetweenEqualFormats) {
  const AclopTensor in({1, 5}, ACL_FORMAT_ND, 'a');
  const AclopTensor out({1, 1, 1, 5}, ACL_FORMAT_NCHW, 'b');
  ASSERT_OK(RunAclop("Identity", in, out));
  EXPECT_EQ(out.memory.Read(), "aaaaaaaaaabb");
}

TEST(Aclop, RefusesTheRestAndWritesNothing) {
  const AclopTensor out({2, 3}, ACL_FORMAT_ND, 'b');
  EXPECT_FAILS(RunAclop("Relu", out, out), ACL_ERROR_OP_NOT_FOUND, "no aclop operator Relu");
  EXPECT_FAILS(RunAclop("Identity", {{2, 3}, ACL_FORMAT_FRACTAL_NZ, 'a'}, out), ACL_ERROR_FORMAT_NOT_MATCH,
               "format FRACTAL_NZ to ND");
  EXPECT_FAILS(RunAclop("Identity", {{2, 3}, ACL_FORMAT_ND, 'a', ACL_BF16}, out), ACL_ERROR_INVALID_PARAM,
               "input is bfloat16 [2, 3], but its output is float16 [2, 3]");
  for (const int64_t extent : {int64_t{7}, int64_t{-1}, INT64_MAX}) {
    EXPECT_FAILS(RunAclop("Identity", {{extent}, ACL_FORMAT_ND, 'a'}, out), ACL_ERROR_INVALID_PARAM,
                 "does not fit in its buffer of 12 bytes");
  }
  EXPECT_EQ(out.memory.Read(), "bbbbbbbbbbbb");
}

TEST(Aclop, DescriptorsTellWhatTheyWereGiven) {
  const std::vector<int64_t> dims = {4, 7};
  aclTensorDesc* descriptor = aclCreateTensorDesc(ACL_INT8, 2, dims.data(), ACL_FORMAT_NHWC);
  int64_t extent = 0;
  ASSERT_OK(aclGetTensorDescDimV2(descriptor, 1, &extent));
  EXPECT_EQ(std::tuple(aclGetTensorDescType(descriptor), aclGetTensorDescFormat(descriptor),
                       aclGetTensorDescNumDims(descriptor), extent),
            std::tuple(ACL_INT8, ACL_FORMAT_NHWC, 2U, 7));
  EXPECT_FAILS(aclGetTensorDescDimV2(descriptor, 2, &extent), ACL_ERROR_INVALID_PARAM, "the rank is 2");
  for (const auto& [first, count] : {std::pair<int64_t, size_t>{4, 28}, {-1, 0}, {INT64_MAX, 0}}) {
    const int64_t extents[] = {first, 7};
    const aclTensorDesc* floats = aclCreateTensorDesc(ACL_FLOAT, 2, extents, ACL_FORMAT_ND);
    EXPECT_EQ(std::pair(aclGetTensorDescElementCount(floats), aclGetTensorDescSize(floats)),
              std::pair(count, 4 * count));
    aclDestroyTensorDesc(floats);
  }
  aclDestroyTensorDesc(descriptor);
  EXPECT_FAILS(aclSetTensorFormat(descriptor, ACL_FORMAT_ND), ACL_ERROR_INVALID_PARAM, "desc was destroyed");
  EXPECT_EQ(aclCreateTensorDesc(ACL_INT8, -1, nullptr, ACL_FORMAT_ND), nullptr);
  EXPECT_FAILS(aclopSetAttrInt(nullptr, "axis", 0), ACL_ERROR_INVALID_PARAM, "attr is null");
}

TEST(Aclop, CompileOptionsAreKept) {
  std::string value(aclGetCompileoptSize(ACL_OP_JIT_COMPILE), '?');
  ASSERT_OK(aclGetCompileopt(ACL_OP_JIT_COMPILE, value.data(), value.size()));
  EXPECT_STREQ(value.c_str(), "disable");
  ASSERT_OK(aclSetCompileopt(ACL_ALLOW_HF32, "10"));
  EXPECT_FAILS(aclGetCompileopt(ACL_ALLOW_HF32, value.data(), 2), ACL_ERROR_INVALID_PARAM, "needs 3 bytes");
  EXPECT_FAILS(aclSetCompileopt(static_cast<aclCompileOpt>(-1), ""), ACL_ERROR_INVALID_PARAM, "opt is -1");
}

}  // namespace
}  // namespace test
