// What a kernel launch turns into. `foothill cc` rewrites kernel<<<grid>>>(arguments) as FOOTHILL_LAUNCHER
// does.
#pragma once

#include <type_traits>

#include "abi.h"
#include "by_address.h"
#include "language.h"

// The first lambda gives the kernel's address, if it has just one, so that the arguments convert as in any
// call. The second serves templates whose parameters are deduced. Neither copies what names the kernel, which
// may be a unique_ptr, so the second is called later only if that is a name of functions.
#define FOOTHILL_LAUNCHER(name, grid, ...)                                                     \
  ::foothill::abi::MakeLauncher(                                                               \
      name,                                                                                    \
      [&](auto foothill_pass) -> decltype(foothill_pass(__VA_ARGS__)) {                        \
        return foothill_pass(__VA_ARGS__);                                                     \
      },                                                                                       \
      [&](auto&... foothill_arguments) -> decltype(void(__VA_ARGS__(foothill_arguments...))) { \
        __VA_ARGS__(foothill_arguments...);                                                    \
      },                                                                                       \
      grid)

namespace foothill::abi {

template <class T>
const void* AsPointer(const T& argument) {
  if constexpr (std::is_pointer_v<T> && std::is_object_v<std::remove_pointer_t<T>>) {
    return const_cast<const std::remove_cv_t<std::remove_pointer_t<T>>*>(argument);
  } else {
    return nullptr;
  }
}

// Each block gets its own copies of the arguments.
template <class Kernel, class... Arguments>
int LaunchWith(const char* name, const Grid& grid, const Kernel& kernel, const Arguments&... arguments) {
  auto call = [kernel, arguments...] { [&](Arguments... copies) { kernel(copies...); }(arguments...); };
  using Call = decltype(call);
  const void* const pointers[] = {AsPointer(arguments)..., nullptr};
  const Closure closure = {[](const void* state) { (*static_cast<const Call*>(state))(); },
                           [](void* state) { delete static_cast<Call*>(state); }, new Call(call)};
  return Launch(name, grid, closure, pointers, sizeof...(arguments));
}

// Hosts hold device memory as void*, and pass it for GM_ADDR without a cast.
template <class Pointer>
struct PointerArgument {
  PointerArgument() = default;
  PointerArgument(Pointer given) : pointer(given) {}
  template <class T, std::enable_if_t<std::is_void_v<T> || std::is_same_v<Pointer, uint8_t*>, int> = 0>
  PointerArgument(T* given)
      : pointer(static_cast<Pointer>(const_cast<void*>(static_cast<const void*>(given)))) {}
  template <class T,
            std::enable_if_t<std::is_class_v<std::decay_t<T>> && std::is_convertible_v<T, Pointer>, int> = 0>
  PointerArgument(T&& given) : pointer(given) {}  // NOLINT(bugprone-forwarding-reference-overload)

  operator Pointer() const { return pointer; }

  Pointer pointer = nullptr;
};

template <class Parameter>
using ArgumentFor =
    std::conditional_t<std::is_pointer_v<Parameter> && std::is_object_v<std::remove_pointer_t<Parameter>>,
                       PointerArgument<Parameter>, Parameter>;

template <class Argument>
using BytesForVoid = std::conditional_t<std::is_same_v<Argument, void*>, uint8_t*, Argument>;

template <class Deducing, class Function = void>
struct Launcher {
  template <class... Arguments>
  int operator()(Arguments... arguments) const {
    if constexpr (std::is_invocable_v<Deducing, Arguments&...>) {
      return LaunchWith(name, grid, deducing, arguments...);
    } else {
      static_assert(std::is_invocable_v<Deducing, BytesForVoid<Arguments>&...>,
                    "the kernel cannot be called with these arguments");
      return LaunchWith(name, grid, deducing, static_cast<BytesForVoid<Arguments>>(arguments)...);
    }
  }

  const char* name;
  Grid grid;
  Deducing deducing;
};

template <class Deducing, class... Parameters>
struct Launcher<Deducing, void (*)(Parameters...)> {
  int operator()(ArgumentFor<std::decay_t<Parameters>>... arguments) const {
    return LaunchWith<void (*)(Parameters...), std::decay_t<Parameters>...>(general.name, general.grid,
                                                                            kernel, arguments...);
  }

  // For default arguments and parameter packs.
  template <class... Arguments, class = std::enable_if_t<sizeof...(Arguments) != sizeof...(Parameters)>>
  int operator()(Arguments... arguments) const {
    return general(arguments...);
  }

  Launcher<Deducing> general;
  void (*kernel)(Parameters...);
};

struct PassAddress {
  template <class Function>
  Function operator()(Function function) const {
    return function;
  }
};

template <class Function>
struct IsPlainKernel : std::false_type {};
template <class... Parameters>
struct IsPlainKernel<void (*)(Parameters...)> : std::true_type {};

template <class Address, class Deducing>
auto MakeLauncher(const char* name, Address address, Deducing deducing, const Grid& grid) {
  const Launcher<Deducing> general = {name, grid, deducing};
  if constexpr (std::is_invocable_v<Address, PassAddress>) {
    using Pointer = decltype(address(PassAddress()));
    if constexpr (IsPlainKernel<Pointer>::value) {
      return Launcher<Deducing, Pointer>{general, address(PassAddress())};
    } else {
      return Launcher<Pointer>{name, grid, address(PassAddress())};
    }
  } else {
    return general;
  }
}

template <class Parameter>
inline constexpr bool kTakesNumbers =
    std::is_arithmetic_v<Parameter> || kIsOneOf<Parameter, half, bfloat16_t>;

template <class Parameter, class Argument>
bool Fits(const Argument& argument) {
  if constexpr (!std::is_same_v<Argument, ByAddress>) {
    return true;
  } else if constexpr (std::is_pointer_v<Parameter>) {
    return argument.is_pointer;
  } else {
    return (kTakesNumbers<Parameter> && argument.is_number) || argument.size == sizeof(Parameter);
  }
}

template <class Parameter, class Argument>
Parameter ArgumentAs(Argument argument) {
  if constexpr (std::is_same_v<Argument, ByAddress> && std::is_pointer_v<Parameter>) {
    return ArgumentAs<Parameter>(argument.address);
  } else if constexpr (std::is_same_v<Argument, ByAddress>) {
    if constexpr (kTakesNumbers<Parameter>) {
      if (argument.is_number) return static_cast<Parameter>(argument.number);
    }
    return *static_cast<const Parameter*>(argument.address);
  } else if constexpr (std::is_pointer_v<Parameter>) {
    return static_cast<Parameter>(const_cast<void*>(static_cast<const void*>(argument)));
  } else {
    return argument;
  }
}

// The body of an aclrtlaunch_ function.
template <class... Parameters, class... Arguments>
int LaunchConverting(const char* name, const Grid& grid, const char* const* parameters,
                     void (*kernel)(Parameters...), Arguments... arguments) {
  int status = 0;
  [[maybe_unused]] const auto check = [&](auto argument, bool fits, size_t size) {
    if constexpr (std::is_same_v<decltype(argument), ByAddress>) {
      if (!fits) status = RefuseArgument(name, *parameters, argument.size, size);
    }
    ++parameters;
  };
  (check(arguments, Fits<std::decay_t<Parameters>>(arguments), sizeof(Parameters)), ...);
  return status != 0 ? status
                     : LaunchWith(name, grid, kernel, ArgumentAs<std::decay_t<Parameters>>(arguments)...);
}

}  // namespace foothill::abi
