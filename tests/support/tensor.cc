#include "support/tensor.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace test {
namespace {

constexpr size_t kGranule = size_t{2} << 20;
constexpr size_t kBandSize = 256;
constexpr int kBandByte = 0xA5;

struct Geometry {
  Dims strides;
  int64_t offset;
  int64_t span;  // in elements
};

Geometry RandomGeometry(Random& random, const Dims& shape) {
  std::vector<size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  const bool is_plain = random.OneIn(3);
  for (size_t index = 1; index < order.size() && !is_plain; ++index) {
    if (random.OneIn(3)) std::swap(order[index], order[random.Between(0, static_cast<int64_t>(index) - 1)]);
  }
  const int64_t lead = random.OneIn(2) ? 0 : random.Between(1, 9);
  Geometry geometry = {Dims(shape.size()), lead, lead + 1};
  int64_t stride = !is_plain && random.OneIn(5) ? random.Between(2, 3) : 1;
  for (const size_t axis : order) {
    const int64_t last = std::max<int64_t>(shape[axis] - 1, 0);
    const bool is_reversed = !is_plain && random.OneIn(10);
    geometry.strides[axis] = is_reversed ? -stride : stride;
    if (shape[axis] == 1) geometry.strides[axis] = random.Pick<int64_t>({0, 1, -7, INT64_MAX});
    geometry.offset += is_reversed ? last * stride : 0;
    geometry.span += last * stride;
    stride = stride * (last + 1) + (!is_plain && random.OneIn(4) ? random.Between(1, 5) : 0);
  }
  return geometry;
}

}  // namespace

int64_t Count(const Dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Storage::Storage(size_t size, bool ends_at_guard) : size_(size) {
  const size_t mapped = (size + kBandSize + kGranule - 1) / kGranule * kGranule;
  aclrtPhysicalMemProp properties = {};
  properties.location.type = ACL_MEM_LOCATION_TYPE_DEVICE;
  aclrtDrvMemHandle physical = nullptr;
  Must(aclrtReserveMemAddress(&reservation_, mapped + 2 * kGranule, 0, nullptr, 0));
  mapping_ = static_cast<std::byte*>(reservation_) + kGranule;
  Must(aclrtMallocPhysical(&physical, mapped, &properties, 0));
  Must(aclrtMapMem(mapping_, mapped, 0, physical, 0));
  Must(aclrtFreePhysical(physical));
  data_ = ends_at_guard ? mapping_ + mapped - size : mapping_;
  band_ = ends_at_guard ? data_ - kBandSize : data_ + size;
  Must(aclrtMemset(band_, kBandSize, kBandByte, kBandSize));
}

Storage::~Storage() {
  EXPECT_OK(aclrtUnmapMem(mapping_));
  EXPECT_OK(aclrtReleaseMemAddress(reservation_));
}

std::vector<std::byte> Storage::Download() const {
  std::vector<std::byte> bytes(size_);
  Must(aclrtMemcpy(bytes.data(), size_, data_, size_, ACL_MEMCPY_DEVICE_TO_HOST));
  return bytes;
}

void Storage::Upload(const std::vector<std::byte>& bytes) const {
  Must(aclrtMemcpy(data_, size_, bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE));
}

bool Storage::IsBandIntact() const {
  std::array<uint8_t, kBandSize> band{};
  Must(aclrtMemcpy(band.data(), kBandSize, band_, kBandSize, ACL_MEMCPY_DEVICE_TO_HOST));
  return std::ranges::count(band, kBandByte) == kBandSize;
}

Tensor Tensor::Dense(aclDataType dtype, const Dims& shape, const Values& values) {
  Dims strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  Tensor tensor = {dtype, shape, strides, 0, std::make_shared<Storage>(Count(shape) * SizeOf(dtype), true)};
  if (!values.empty()) tensor.Write(values);
  return tensor;
}

Tensor Tensor::WithRandomLayout(Random& random, aclDataType dtype, const Dims& shape) {
  const Geometry geometry = RandomGeometry(random, shape);
  const int64_t misalignment = random.OneIn(10) ? random.Between(1, 3) : 0;
  const size_t size = misalignment + geometry.span * SizeOf(dtype);
  const auto storage = std::make_shared<Storage>(size, misalignment == 0 && !random.OneIn(3));
  Must(aclrtMemset(storage->data(), size, 0x5B, size));
  return {dtype, shape, geometry.strides, geometry.offset, storage, misalignment};
}

Tensor Tensor::Viewed(const Dims& new_shape, const Dims& new_strides, int64_t new_offset) const {
  return {dtype, new_shape, new_strides, new_offset, storage, misalignment};
}

Tensor Tensor::BroadcastTo(const Dims& target) const {
  Dims expanded(target.size(), 0);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) expanded[target.size() - shape.size() + axis] = strides[axis];
  }
  return Viewed(target, expanded, offset);
}

Tensor Tensor::RandomAlias(Random& random, aclDataType alias_dtype, const Dims& alias_shape) const {
  const int64_t room = (static_cast<int64_t>(storage->size()) - misalignment) / SizeOf(alias_dtype);
  for (int attempt = 0; attempt < 10; ++attempt) {
    const Geometry geometry = RandomGeometry(random, alias_shape);
    if (geometry.span > room) continue;
    return {alias_dtype,      alias_shape,
            geometry.strides, geometry.offset + random.Between(0, room - geometry.span),
            storage,          misalignment};
  }
  return WithRandomLayout(random, alias_dtype, alias_shape);
}

std::vector<int64_t> Tensor::BytePositions() const {
  std::vector<int64_t> positions = {misalignment + offset * SizeOf(dtype)};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<int64_t> inner;
    for (const int64_t outer : positions) {
      for (int64_t index = 0; index < shape[axis]; ++index)
        inner.push_back(outer + index * strides[axis] * SizeOf(dtype));
    }
    positions = std::move(inner);
  }
  return positions;
}

Values Tensor::Read() const {
  const std::vector<std::byte> bytes = storage->Download();
  Values values;
  for (const int64_t position : BytePositions()) values.push_back(Decode(&bytes[position], dtype));
  return values;
}

void Tensor::Write(const Values& values) const {
  size_t index = 0;
  Fill([&] { return Converted(values.at(index++), Kind::kFloat, dtype); });
}

const Tensor& Tensor::Fill(const std::function<Value()>& next) const {
  std::vector<std::byte> bytes = storage->Download();
  for (const int64_t position : BytePositions()) Encode(next(), dtype, &bytes[position]);
  storage->Upload(bytes);
  return *this;
}

aclTensor* Tensor::NewDescriptor() const {
  const int64_t too_short = 1;  // real programs understate their storage, so it must not matter
  return aclCreateTensor(shape.data(), shape.size(), dtype, strides.data(), offset, format, &too_short, 1,
                         storage ? storage->data() + misalignment : nullptr);
}

Tensor::operator aclTensor*() const {
  return descriptors.emplace_back(NewDescriptor(), aclDestroyTensor).get();
}

List::List(const std::vector<Tensor>& members) {
  std::vector<const aclTensor*> descriptors(members.size());
  std::ranges::transform(members, descriptors.begin(), &Tensor::NewDescriptor);
  list_.reset(aclCreateTensorList(descriptors.data(), descriptors.size()), aclDestroyTensorList);
}

Dims ShapeOf(const aclTensor* descriptor) {
  int64_t* extents = nullptr;
  uint64_t rank = 0;
  Must(aclGetViewShape(descriptor, &extents, &rank));
  const std::unique_ptr<int64_t[]> owner(extents);
  return {extents, extents + rank};
}

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  return stream << "{dtype " << tensor.dtype << ", shape " << testing::PrintToString(tensor.shape)
                << ", strides " << testing::PrintToString(tensor.strides) << ", offset " << tensor.offset
                << ", storage " << tensor.storage << "+" << tensor.misalignment << "}";
}

Scalar::Scalar(Value value, aclDataType dtype) {
  std::array<std::byte, 16> bytes{};
  Encode(Converted(value, Kind::kFloat, dtype), dtype, bytes.data());
  descriptor_.reset(aclCreateScalar(bytes.data(), dtype), aclDestroyScalar);
}

WriteCheck::WriteCheck(const Tensor& out, const std::vector<Tensor>& inputs) : out_(out) {
  before_.emplace_back(out.storage, out.storage->Download());
  for (const Tensor& input : inputs) before_.emplace_back(input.storage, input.storage->Download());
}

testing::AssertionResult WriteCheck::OnlyOutputChanged() const {
  for (const auto& [storage, before] : before_) {
    std::vector<std::byte> after = storage->Download();
    if (storage == out_.storage) {
      for (const int64_t position : out_.BytePositions())
        std::copy_n(&before[position], SizeOf(out_.dtype), &after[position]);
    }
    if (after != before || !storage->IsBandIntact()) {
      return testing::AssertionFailure() << "bytes outside the output changed in storage " << storage;
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult EachElement(const Tensor& tensor,
                                     const std::function<bool(size_t, Value)>& accepts) {
  const Values values = tensor.Read();
  for (size_t index = 0; index < values.size(); ++index) {
    if (!accepts(index, values[index])) {
      return testing::AssertionFailure()
             << "element " << index << " of " << tensor << " is " << values[index];
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Holds(const Tensor& tensor, const Values& expected) {
  if (Count(tensor.shape) != std::ssize(expected))
    return testing::AssertionFailure() << "wrong count for " << tensor;
  Value wanted;
  return EachElement(tensor,
                     [&](size_t index, Value value) { return Identical(value, wanted = expected[index]); })
         << ", not " << wanted;
}

Dims RandomShape(Random& random) {
  if (random.OneIn(40)) return {random.Between(1, 2), random.Between(100, 300), random.Between(100, 300)};
  if (random.OneIn(60)) return {random.Between(2000, 9000), random.Between(1, 9)};
  Dims shape(random.OneIn(4) ? random.Between(0, 8) : random.Between(1, 3));
  const Dims short_extents = {1, 1, 2, 2, 3, 4, 5};
  const Dims long_extents = {7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 257};
  int64_t count = 1;
  for (int64_t& extent : shape) {
    extent = random.Pick(shape.size() <= 3 && count < 70 && !random.OneIn(3) ? long_extents : short_extents);
    count *= extent;
  }
  if (!shape.empty() && random.OneIn(30)) shape[random.Between(0, std::ssize(shape) - 1)] = 0;
  return shape;
}

Dims RandomSourceShape(Random& random, const Dims& shape) {
  if (random.OneIn(2)) return shape;
  Dims source(shape.begin() + (random.OneIn(2) ? random.Between(0, std::ssize(shape)) : 0), shape.end());
  for (int64_t& extent : source) extent = random.OneIn(3) ? 1 : extent;
  return source;
}

}  // namespace test
