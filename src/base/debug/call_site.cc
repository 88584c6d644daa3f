// Unwinding takes microseconds, so each stack is unwound once, and kept in a tree with a node for each frame.
// A node knows where the next frame's return address lies, and a later visit only compares those words.
#include "base/debug/call_site.h"

#include <pthread.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <utility>

#include "base/client.h"
#include "base/debug/python_stack.h"
#include "base/system/process.h"
#include "base/util/text.h"

namespace foothill {
namespace {

constexpr size_t kMaxFrames = 48;
constexpr size_t kMaxNodes = size_t{1} << CallSite::kIndexBits;
constexpr size_t kMaxScripts = 65536;

constexpr ptrdiff_t kLastFrame = 0;
constexpr ptrdiff_t kUnknownSlot = PTRDIFF_MAX;

struct Node {
  const Node* parent;
  const void* key;      // a return address; after the last frame, the name of the call
  ptrdiff_t next_slot;  // in bytes from the frame of CallSite::Here
  const CallSite* site = nullptr;
  const Node* next_in_bucket = nullptr;
  mutable std::atomic<const Node*> first_child = nullptr;
};

struct Frame {
  void* return_address;
  uintptr_t stack_pointer;
};

struct Unwinding {
  uintptr_t anchor;
  std::array<Frame, kMaxFrames> frames;
  size_t count = 0;
};

_Unwind_Reason_Code AddFrame(_Unwind_Context* context, void* state) {
  auto& unwinding = *static_cast<Unwinding*>(state);
  int is_interrupted = 0;
  const uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
  const uintptr_t stack_pointer = _Unwind_GetCFA(context);
  if (address != 0 && (unwinding.count > 0 || stack_pointer > unwinding.anchor))
    unwinding.frames[unwinding.count++] = {reinterpret_cast<void*>(address + is_interrupted), stack_pointer};
  return unwinding.count < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((no_sanitize("address", "thread"))) const void* WordAt(uintptr_t address) {
  return *reinterpret_cast<const void* const*>(address);
}

// Where the return address of a frame is kept: somewhere in the frame of the function that it called.
ptrdiff_t SlotOf(const Unwinding& unwinding, size_t index, ByteRange stack) {
  const Frame& frame = unwinding.frames[index];
  const ByteRange callee = {index > 0 ? unwinding.frames[index - 1].stack_pointer : unwinding.anchor,
                            frame.stack_pointer};
  if (!stack.Contains(callee)) return kUnknownSlot;
  for (uintptr_t slot = callee.end - sizeof(void*); slot >= callee.begin; slot -= sizeof(void*)) {
    if (WordAt(slot) == frame.return_address) return static_cast<ptrdiff_t>(slot - unwinding.anchor);
  }
  return kUnknownSlot;
}

class Tree {
 public:
  // Takes no lock.
  const Node* Child(const Node* parent, const void* key) const {
    const Node* node = parent->first_child.load(std::memory_order_acquire);
    if (node != nullptr && node->key == key) return node;
    node = buckets_[BucketOf(parent, key)].load(std::memory_order_acquire);
    while (node != nullptr && (node->parent != parent || node->key != key)) node = node->next_in_bucket;
    return node;
  }

  [[gnu::noinline]] const CallSite* Learn(const char* call, uintptr_t anchor, ByteRange stack) {
    Unwinding unwinding;
    unwinding.anchor = anchor;
    _Unwind_Backtrace(AddFrame, &unwinding);
    std::vector<void*> own;
    size_t depth = 0;
    for (; depth < unwinding.count && own.size() < CallSite::kProgramFrames; ++depth) {
      if (IsProgramCodeCached(unwinding.frames[depth].return_address))
        own.push_back(unwinding.frames[depth].return_address);
    }
    const CallSite* site = Intern(call, own);
    const std::lock_guard lock(mutex_);
    if (nodes_.size() + depth + 2 > kMaxNodes) return site;
    const Node* node = &top;
    for (size_t index = 0; index <= depth; ++index) {
      node = Add(node, index > 0 ? unwinding.frames[index - 1].return_address : nullptr,
                 index < depth ? SlotOf(unwinding, index, stack) : kLastFrame, nullptr);
    }
    Add(node, call, kLastFrame, site);
    return site;
  }

  // When there are too many, they lose their frames.
  const CallSite* Intern(const char* call, std::vector<void*> addresses) {
    const std::lock_guard lock(mutex_);
    if (sites_.size() > kMaxNodes / 2 && !known_.contains({call, addresses})) addresses.clear();
    const CallSite*& site = known_[{call, addresses}];
    if (site == nullptr)
      site = &sites_.emplace_back(
          CallSite{call, std::move(addresses), static_cast<uint32_t>(sites_.size()), {}});
    return site;
  }

  // Equal scripts are one object. Empty when there are too many.
  std::span<const SourcePlace> Intern(const std::vector<SourcePlace>& script) {
    const std::string key = Join(script);
    const std::lock_guard lock(mutex_);
    if (scripts_.size() >= kMaxScripts && !scripts_.contains(key)) return {};
    return scripts_.try_emplace(key, script).first->second;
  }

  const CallSite* CalledFrom(std::span<const SourcePlace> script, const CallSite* native) {
    const std::pair key(script.data(), native);
    {
      const std::lock_guard lock(mutex_);
      if (const auto known = of_scripts_.find(key); known != of_scripts_.end()) return known->second;
      if (sites_.size() > kMaxNodes / 2) return native;
    }
    const std::vector<void*>& all = native->return_addresses;
    const auto binding = std::ranges::find_if(all, IsPythonMachinery, ModuleOf);  // takes the loader's lock
    const std::lock_guard lock(mutex_);
    const CallSite*& site = of_scripts_[key];
    if (site == nullptr)
      site = &sites_.emplace_back(
          CallSite{native->call, {all.begin(), binding}, static_cast<uint32_t>(sites_.size()), script});
    return site;
  }

  const CallSite* WithIndex(uint32_t index) {
    const std::lock_guard lock(mutex_);
    return &sites_[index];
  }

  // Its one child, with a null key, stands for CallSite::Here.
  const Node top = {nullptr, nullptr, kUnknownSlot};

 private:
  static constexpr int kBucketBits = 14;

  static size_t BucketOf(const Node* parent, const void* key) {
    const uintptr_t mixed = reinterpret_cast<uintptr_t>(parent) * 31 + reinterpret_cast<uintptr_t>(key);
    return mixed * 0x9E3779B97F4A7C15 >> (64 - kBucketBits);
  }

  const Node* Add(const Node* parent, const void* key, ptrdiff_t next_slot, const CallSite* site) {
    if (const Node* known = Child(parent, key)) return known;
    std::atomic<const Node*>& bucket = buckets_[BucketOf(parent, key)];
    const Node* node = nodes_.emplace_back(new Node{parent, key, next_slot, site, bucket.load()});
    bucket.store(node, std::memory_order_release);
    if (parent->first_child.load() == nullptr) parent->first_child.store(node, std::memory_order_release);
    return node;
  }

  bool IsProgramCodeCached(const void* address) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto known = is_program_code_.find(address); known != is_program_code_.end())
        return known->second;
    }
    const bool answer = IsProgramCode(address);  // takes the loader's lock
    const std::lock_guard lock(mutex_);
    return is_program_code_[address] = answer;
  }

  std::array<std::atomic<const Node*>, size_t{1} << kBucketBits> buckets_{};
  ForkSafeMutex mutex_;
  std::vector<const Node*> nodes_;
  std::deque<CallSite> sites_;
  std::map<std::pair<std::string, std::vector<void*>>, const CallSite*> known_;
  std::map<const void*, bool> is_program_code_;
  std::map<std::string, std::vector<SourcePlace>> scripts_;
  std::map<std::pair<const SourcePlace*, const CallSite*>, const CallSite*> of_scripts_;
};

thread_local std::span<const SourcePlace> current_script;

ByteRange StackOfThisThread() {
  thread_local ByteRange stack;
  pthread_attr_t attributes;
  if (stack.end == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* start = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    stack = ByteRange::Of(start, size);
  }
  return stack;
}

}  // namespace

const CallSite* CallSite::Here(const char* call) { return Here(call, StackOfThisThread())->WithScript(); }

const CallSite* CallSite::QuicklyHere(const char* call) {
  const CallSite* native = Here(call, StackOfThisThread());
  return current_script.empty() ? native : native->WithScript();
}

const CallSite* CallSite::WithScript() const {
  auto& tree = Immortal<Tree>();
  const auto lines =
      current_script.empty() && IsUnderTorchNpu() ? tree.Intern(PythonStack()) : current_script;
  return lines.empty() ? this : tree.CalledFrom(lines, this);
}

// A frame whose size varies makes the words differ, and so is unwound each time.
[[gnu::noinline]] const CallSite* CallSite::Here(const char* call, ByteRange stack) {
  auto& tree = Immortal<Tree>();
  const auto anchor = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const auto room = static_cast<ptrdiff_t>(stack.Contains({anchor, anchor}) ? stack.end - anchor : 0);
  const Node* node = tree.top.first_child.load(std::memory_order_acquire);
  while (node != nullptr && node->next_slot != kLastFrame)
    node = node->next_slot < room ? tree.Child(node, WordAt(anchor + node->next_slot)) : nullptr;
  if (node != nullptr) node = tree.Child(node, call);
  const CallSite* site = node != nullptr ? node->site : tree.Learn(call, anchor, stack);
  asm volatile("" ::: "memory");  // keeps this frame in place during Learn
  return site;
}

const CallSite* CallSite::Of(const char* call, std::span<void* const> return_addresses) {
  return Immortal<Tree>().Intern(call, {return_addresses.begin(), return_addresses.end()});
}

const CallSite* CallSite::WithIndex(uint32_t index) { return Immortal<Tree>().WithIndex(index); }

std::vector<SourcePlace> CallSite::Places() const {
  std::vector<SourcePlace> places = PlacesOf(return_addresses);
  places.insert(places.end(), script.begin(), script.end());
  return places;
}

ScriptCall::ScriptCall(const std::string& module) : outer_(current_script) {
  std::vector<SourcePlace> places = PythonStack();
  for (SourcePlace& place : places) place.module = module;
  current_script = Immortal<Tree>().Intern(places);
}

ScriptCall::~ScriptCall() { current_script = outer_; }

}  // namespace foothill
