// One call of an operator, from its text:
//
//   aclnnAdd self=T[2,3] other=float32[3].values(1,2,nan) alpha=2 out=>T[2,3]
//
// A tensor is a dtype and a shape, and may go on with .values(...), .format(ND), .strides(...) and
// .storage(...). Its values repeat, and are by default 1, or 0 in an integer dtype that is spelled out. An
// array is [1,2], and a list is (a;b). What is left out is null or 0. The values of a tensor after => or ~>
// are recorded, to be compared exactly or to four digits.
//
// A call with the dtype T is made once with each dtype. F is then float32 where T is an integer or bool, and
// R is real where T is complex.
#include <acl/acl.h>
#include <aclnn/acl_meta.h>
#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

using Texts = std::vector<std::string>;
using Integers = std::vector<int64_t>;

struct Argument {
  void* pointer;
  int64_t integer;
  double real;
};

struct Operator {
  const char* name;
  // Each is a letter for its C type, a colon, and its name.
  const char* parameters;
  int (*first_call)(void* function, const Argument* arguments, uint64_t* size, aclOpExecutor** executor);
};

// The last has no name.
extern const Operator kOperators[];

// Beside the statuses of a device.
constexpr int kCrashed = -1;
constexpr int kNotInLibrary = -2;

inline Texts Split(const std::string& text, char separator) {
  Texts parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

inline void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

inline double NumberOf(const std::string& text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  Require(!text.empty() && *end == '\0', "\"" + text + "\" is no number");
  return number;
}

inline int64_t IntegerOf(double number) {
  return std::isnan(number) ? 0
         : number >= 9.2e18 ? INT64_MAX
                            : static_cast<int64_t>(std::max(number, -9.2e18));
}

// What follows `open`, up to `close`; `otherwise` if the text has no `open`.
inline std::string Between(const std::string& text, const std::string& open, char close,
                           const std::string& otherwise = "") {
  const size_t start = text.find(open);
  if (start == std::string::npos) return otherwise;
  const size_t end = text.find(close, start);
  Require(end != std::string::npos, open + " is not closed in " + text);
  return text.substr(start + open.size(), end - start - open.size());
}

inline Integers IntegersOf(const std::string& list) {
  Integers integers;
  for (const std::string& each : Split(list, ',')) integers.push_back(IntegerOf(NumberOf(each)));
  return integers;
}

struct DType {
  const char* name;
  aclDataType number;
  size_t size;
  // Of the real part.
  void (*store)(void* to, double value);
  double (*load)(const void* from);
};

template <class T>
DType PlainDType(const char* name, aclDataType number, size_t parts = 1) {
  return {name, number, parts * sizeof(T),
          [](void* to, double value) {
            *static_cast<T*>(to) =
                std::is_integral<T>::value ? static_cast<T>(IntegerOf(value)) : static_cast<T>(value);
          },
          [](const void* from) { return static_cast<double>(*static_cast<const T*>(from)); }};
}

// T is each but the last.
inline const std::vector<DType>& DTypes() {
  static const std::vector<DType> dtypes = {
      PlainDType<float>("float32", ACL_FLOAT),
      {"float16", ACL_FLOAT16, 2,
       [](void* to, double value) {
         *static_cast<aclFloat16*>(to) = aclFloatToFloat16(static_cast<float>(value));
       },
       [](const void* from) {
         return static_cast<double>(aclFloat16ToFloat(*static_cast<const aclFloat16*>(from)));
       }},
      {"bfloat16", ACL_BF16, 2,
       [](void* to, double value) {
         const auto wide = static_cast<float>(value);
         std::memcpy(to, reinterpret_cast<const char*>(&wide) + 2, 2);
       },
       [](const void* from) {
         float wide = 0;
         std::memcpy(reinterpret_cast<char*>(&wide) + 2, from, 2);
         return static_cast<double>(wide);
       }},
      PlainDType<double>("float64", ACL_DOUBLE),
      PlainDType<float>("complex64", ACL_COMPLEX64, 2),
      PlainDType<double>("complex128", ACL_COMPLEX128, 2),
      PlainDType<int8_t>("int8", ACL_INT8),
      PlainDType<int16_t>("int16", ACL_INT16),
      PlainDType<int32_t>("int32", ACL_INT32),
      PlainDType<int64_t>("int64", ACL_INT64),
      PlainDType<uint8_t>("uint8", ACL_UINT8),
      PlainDType<uint16_t>("uint16", ACL_UINT16),
      PlainDType<uint32_t>("uint32", ACL_UINT32),
      PlainDType<uint64_t>("uint64", ACL_UINT64),
      PlainDType<uint8_t>("bool", ACL_BOOL),
      PlainDType<uint8_t>("int4", ACL_INT4)};  // a value fills a byte
  return dtypes;
}

inline bool IsInexact(const std::string& dtype) {
  return dtype.find("float") != std::string::npos || dtype.find("complex") != std::string::npos;
}

struct Outcome {
  int status;
  bool is_fault;  // after which a device may be of no use to this process
  std::string values;
};

class Call {
 public:
  // Without a stream it only checks the text, and throws what is wrong with it.
  Call(const std::string& text, const std::string& each_dtype, aclrtStream stream)
      : each_dtype_(each_dtype), stream_(stream) {
    const Texts words = Split(text, ' ');
    name_ = words.at(0);
    Require(
        std::all_of(name_.begin(), name_.end(), [](unsigned char c) { return std::isalnum(c) || c == '_'; }),
        '"' + name_ + "\" is no name of an operator");
    while (operator_->name != nullptr && name_ != operator_->name) ++operator_;
    if (operator_->name == nullptr) return;
    std::map<std::string, std::string> given;
    for (size_t index = 1; index < words.size(); ++index) {
      const size_t sign = words[index].find_first_of("=~");
      Require(sign != std::string::npos, words[index] + " has no value");
      given[words[index].substr(0, sign)] = words[index].substr(sign + 1);
    }
    for (const std::string& parameter : Split(operator_->parameters, ' ')) {
      const auto value = given.find(parameter.substr(2));
      arguments_.push_back(value == given.end() ? Argument{} : ArgumentOf(parameter[0], value->second));
      if (value != given.end()) given.erase(value);
    }
    if (!given.empty()) Require(false, name_ + " has no parameter " + given.begin()->first);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    for (const std::function<void()>& clean_up : clean_ups_) clean_up();
  }

  bool uses_each_dtype() const { return uses_each_dtype_; }

  Outcome Run(void* library) {
    void* const first = dlsym(library, (name_ + "GetWorkspaceSize").c_str());
    void* const second = dlsym(library, name_.c_str());
    if (operator_->name == nullptr || first == nullptr || second == nullptr)
      return {kNotInLibrary, false, ""};
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    int status = operator_->first_call(first, arguments_.data(), &size, &executor);
    if (status != 0) return {status, false, ""};
    using SecondCall = int(void*, uint64_t, aclOpExecutor*, aclrtStream);
    status =
        reinterpret_cast<SecondCall*>(second)(size > 0 ? Allocate(size) : nullptr, size, executor, stream_);
    const int fault = aclrtSynchronizeStream(stream_);
    return status != 0 || fault != 0 ? Outcome{status != 0 ? status : fault, fault != 0, ""}
                                     : Outcome{0, false, Values()};
  }

 private:
  static constexpr double kMostElements = 1 << 24;

  struct Recorded {
    const DType* dtype;
    const void* memory;
    size_t count;
  };

  Argument ArgumentOf(char type, const std::string& text) {
    switch (type) {
      case 't':
        return {Owned(TensorOf(text), aclDestroyTensor), 0, 0};
      case 's':
        return {Owned(ScalarOf(text), aclDestroyScalar), 0, 0};
      case 'T':
        return {ListOf(text, &Call::TensorOf, aclCreateTensorList, aclDestroyTensorList), 0, 0};
      case 'S':
        return {ListOf(text, &Call::ScalarOf, aclCreateScalarList, aclDestroyScalarList), 0, 0};
      case 'I':
        return {ArrayOf(text, aclCreateIntArray, aclDestroyIntArray), 0, 0};
      case 'F':
        return {ArrayOf(text, aclCreateFloatArray, aclDestroyFloatArray), 0, 0};
      case 'B':
        return {ArrayOf(text, aclCreateBoolArray, aclDestroyBoolArray), 0, 0};
      case 'c':
        texts_.push_back(text);
        return {&texts_.back()[0], 0, 0};
      case 'd':
        return {nullptr, DTypeOf(text).number, 0};
      default:
        return {nullptr, IntegerOf(NumberOf(text)), NumberOf(text)};
    }
  }

  const DType& DTypeOf(std::string name) {
    if (name == "T" || name == "F" || name == "R") {
      uses_each_dtype_ = true;
      const bool becomes_float =
          (name == "F" && !IsInexact(each_dtype_)) || (name == "R" && each_dtype_ == "complex64");
      name = becomes_float ? "float32" : name == "R" && each_dtype_ == "complex128" ? "float64" : each_dtype_;
    }
    for (const DType& dtype : DTypes()) {
      if (name == dtype.name) return dtype;
    }
    throw std::invalid_argument("\"" + name + "\" is no dtype");
  }

  // By default it is that of the rank, as torch_npu has it.
  static aclFormat FormatOf(const std::string& text, size_t rank) {
    static const std::map<std::string, aclFormat> formats = {
        {"ND", ACL_FORMAT_ND},     {"NCL", ACL_FORMAT_NCL},     {"NCHW", ACL_FORMAT_NCHW},
        {"NHWC", ACL_FORMAT_NHWC}, {"NCDHW", ACL_FORMAT_NCDHW}, {"FRACTAL_NZ", ACL_FORMAT_FRACTAL_NZ}};
    const std::string name = Between(text, ".format(", ')',
                                     rank == 3   ? "NCL"
                                     : rank == 4 ? "NCHW"
                                     : rank == 5 ? "NCDHW"
                                                 : "ND");
    Require(formats.count(name) > 0, "\"" + name + "\" is no format");
    return formats.at(name);
  }

  aclTensor* TensorOf(const std::string& marked) {
    const std::string text = marked.substr(marked.compare(0, 1, ">") == 0 ? 1 : 0);
    Require(text.find('[') != std::string::npos, "\"" + text + "\" has no shape");
    const std::string spelled = text.substr(0, text.find('['));
    const DType& dtype = DTypeOf(spelled);
    for (const std::string& part : Split(text.substr(std::min(text.find(']'), text.size() - 1) + 1), ')')) {
      const std::string head = part.substr(0, part.find('(') + 1);
      Require(head == ".values(" || head == ".format(" || head == ".strides(" || head == ".storage(",
              (head.empty() ? part : head) + " is unknown");
    }
    const Integers shape = IntegersOf(Between(text, "[", ']'));
    Integers strides = IntegersOf(Between(text, ".strides(", ')'));
    const bool is_dense = strides.empty();
    Require(is_dense || strides.size() == shape.size(), text + " needs a stride for each axis");
    strides.resize(shape.size());
    double reach = 1;
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (is_dense) strides[axis] = static_cast<int64_t>(reach);
      reach += static_cast<double>(strides[axis]) * (std::max(static_cast<double>(shape[axis]), 1.0) - 1);
      Require(shape[axis] >= 0 && strides[axis] >= 0 &&
                  std::max(reach, static_cast<double>(shape[axis])) <= kMostElements,
              text + " has a negative size, or more than 2^24 elements");
    }
    const auto count = static_cast<size_t>(reach);
    const Integers storage = IntegersOf(Between(text, ".storage(", ')', std::to_string(count)));
    const aclFormat format = FormatOf(text, shape.size());
    std::vector<double> values;
    for (const std::string& each : Split(Between(text, ".values(", ')'), ','))
      values.push_back(NumberOf(each));
    if (values.empty()) values.push_back(spelled.size() == 1 || IsInexact(spelled) ? 1 : 0);
    if (stream_ == nullptr) return nullptr;
    std::vector<char> bytes(count * dtype.size);
    for (size_t index = 0; index < count; ++index)
      dtype.store(&bytes[index * dtype.size], values[index % values.size()]);
    void* const memory = Allocate(bytes.size());
    aclrtMemcpy(memory, bytes.size(), bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE);
    if (text != marked) recorded_.push_back({&dtype, memory, count});
    return aclCreateTensor(shape.data(), shape.size(), dtype.number, strides.data(), 0, format,
                           storage.data(), storage.size(), memory);
  }

  // As torch_npu passes Python's numbers.
  aclScalar* ScalarOf(const std::string& text) {
    const double number = NumberOf(text);
    const DType& dtype = DTypeOf(text == "true" || text == "false"                ? "bool"
                                 : text.find_first_of(".en") == std::string::npos ? "int64"
                                                                                  : "float64");
    int64_t bytes = 0;
    dtype.store(&bytes, number);
    return stream_ != nullptr ? aclCreateScalar(&bytes, dtype.number) : nullptr;
  }

  // A list destroys its members.
  template <class List, class Member>
  void* ListOf(const std::string& text, Member* (Call::*member_of)(const std::string&),
               List* (*create)(const Member* const*, uint64_t), aclnnStatus (*destroy)(const List*)) {
    Require(text.size() >= 2 && text.front() == '(' && text.back() == ')',
            "\"" + text + "\" is no list in parentheses");
    std::vector<const Member*> members;
    for (const std::string& each : Split(text.substr(1, text.size() - 2), ';'))
      members.push_back((this->*member_of)(each));
    return stream_ != nullptr ? Owned(create(members.data(), members.size()), destroy) : nullptr;
  }

  template <class Array, class T>
  void* ArrayOf(const std::string& text, Array* (*create)(const T*, uint64_t),
                aclnnStatus (*destroy)(const Array*)) {
    Require(text.compare(0, 1, "[") == 0, "\"" + text + "\" is no array in brackets");
    const Texts members = Split(Between(text, "[", ']'), ',');
    const std::unique_ptr<T[]> values(new T[members.size() + 1]);
    for (size_t index = 0; index < members.size(); ++index) {
      const double number = NumberOf(members[index]);
      values[index] = std::is_integral<T>::value ? static_cast<T>(IntegerOf(number)) : static_cast<T>(number);
    }
    return stream_ != nullptr ? Owned(create(values.get(), members.size()), destroy) : nullptr;
  }

  template <class Handle>
  void* Owned(Handle* handle, aclnnStatus (*destroy)(const Handle*)) {
    if (handle != nullptr) clean_ups_.push_back([=] { destroy(handle); });
    return handle;
  }

  void* Allocate(size_t size) {
    void* memory = nullptr;
    if (aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS)
      throw std::runtime_error("the device is out of memory");
    clean_ups_.push_back([=] { aclrtFree(memory); });
    return memory;
  }

  // With a space between.
  std::string Values() const {
    std::string text;
    for (const Recorded& tensor : recorded_) {
      std::vector<char> bytes(tensor.count * tensor.dtype->size);
      aclrtMemcpy(bytes.data(), bytes.size(), tensor.memory, bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST);
      for (size_t at = 0; at < bytes.size(); at += tensor.dtype->size) {
        const double value = tensor.dtype->load(&bytes[at]);
        char digits[32];
        std::snprintf(digits, sizeof(digits), "%.*g", IsInexact(tensor.dtype->name) ? 9 : 19,
                      std::isnan(value) ? NAN : value);
        text += (text.empty() ? "" : " ") + std::string(digits);
      }
    }
    return text;
  }

  std::string each_dtype_;
  aclrtStream stream_;
  std::string name_;
  const Operator* operator_ = kOperators;
  bool uses_each_dtype_ = false;
  std::vector<Argument> arguments_;
  std::list<std::string> texts_;
  std::vector<Recorded> recorded_;
  std::vector<std::function<void()>> clean_ups_;
};
