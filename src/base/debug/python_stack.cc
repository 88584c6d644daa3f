#include "base/debug/python_stack.h"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "base/debug/call_site.h"
#include "base/system/process.h"

namespace foothill {
namespace {

// The functions of Python's C API that the walk needs.
struct PythonApi {
  template <class Function>
  Function* Find(const char* name) {
    void* found = dlsym(RTLD_DEFAULT, name);
    is_whole = is_whole && found != nullptr;
    return reinterpret_cast<Function*>(found);
  }

  bool is_whole = true;
  int (*is_initialized)() = Find<int()>("Py_IsInitialized");
  int (*has_gil)() = Find<int()>("PyGILState_Check");
  int (*take_gil)() = Find<int()>("PyGILState_Ensure");
  void (*release_gil)(int) = Find<void(int)>("PyGILState_Release");
  int (*disable_gc)() = Find<int()>("PyGC_Disable");
  int (*enable_gc)() = Find<int()>("PyGC_Enable");
  void (*fetch_error)(void**, void**, void**) = Find<void(void**, void**, void**)>("PyErr_Fetch");
  void (*restore_error)(void*, void*, void*) = Find<void(void*, void*, void*)>("PyErr_Restore");
  void (*clear_error)() = Find<void()>("PyErr_Clear");
  void (*release)(void*) = Find<void(void*)>("Py_DecRef");
  void* (*of_sys)(const char*) = Find<void*(const char*)>("PySys_GetObject");
  void* (*call)(void*) = Find<void*(void*)>("PyObject_CallNoArgs");
  void* (*attribute)(void*, const char*) = Find<void*(void*, const char*)>("PyObject_GetAttrString");
  void* (*item)(void*, void*) = Find<void*(void*, void*)>("PyObject_GetItem");
  void* (*named_item)(void*, const char*) = Find<void*(void*, const char*)>("PyDict_GetItemString");
  void* (*number)(size_t) = Find<void*(size_t)>("PyLong_FromSize_t");
  void* (*encoded)(void*) = Find<void*(void*)>("PyUnicode_EncodeFSDefault");
  char* (*bytes_of)(void*) = Find<char*(void*)>("PyBytes_AsString");
  void* (*caller_of)(void*) = Find<void*(void*)>("PyFrame_GetBack");
  int (*line_of)(void*) = Find<int(void*)>("PyFrame_GetLineNumber");
};

const PythonApi& Python() { return Immortal<PythonApi>(); }

struct ReleaseObject {
  void operator()(void* object) const { Python().release(object); }
};
using PythonObject = std::unique_ptr<void, ReleaseObject>;

PythonObject Owned(void* object) {
  if (object == nullptr) Python().clear_error();
  return PythonObject(object);
}

PythonObject AttributeOf(const PythonObject& object, const char* name) {
  return object ? Owned(Python().attribute(object.get(), name)) : nullptr;
}

// A path may have any bytes in it.
std::string EncodedText(void* text) {
  const PythonObject bytes = text != nullptr ? Owned(Python().encoded(text)) : nullptr;
  return bytes ? Python().bytes_of(bytes.get()) : "";
}

bool IsHidden(const PythonObject& frame) {
  const PythonObject globals = AttributeOf(frame, "f_globals");
  const std::string module = globals ? EncodedText(Python().named_item(globals.get(), "__name__")) : "";
  const std::string_view package = std::string_view(module).substr(0, module.find('.'));
  return package == "torch" || package == "torch_npu" || package == "foothill" || package == "contextlib";
}

bool IsInstalled(const SourcePlace& place) { return place.file.find("-packages/") != std::string::npos; }

// A model from a library may be many calls deep, so the last place is kept for the user's own code.
std::vector<SourcePlace> PlacesFrom(PythonObject frame) {
  std::vector<SourcePlace> places;
  for (; frame; frame = Owned(Python().caller_of(frame.get()))) {
    if (IsHidden(frame)) continue;
    if (places.size() == CallSite::kProgramFrames) {
      if (!std::ranges::all_of(places, IsInstalled)) break;
      places.pop_back();
    }
    const PythonObject code = AttributeOf(frame, "f_code");
    places.push_back({"python", 0, EncodedText(AttributeOf(code, "co_name").get()),
                      EncodedText(AttributeOf(code, "co_filename").get()), Python().line_of(frame.get())});
  }
  return places;
}

// Needs the GIL. No finaliser runs, since it could free a tensor, and an exception on its way is kept.
std::vector<SourcePlace> StackOfThread(pthread_t thread) {
  static std::atomic<pthread_t> last_with_frames = {};
  const PythonApi& python = Python();
  const bool collects = python.disable_gc() != 0;
  void* error[3] = {};
  python.fetch_error(&error[0], &error[1], &error[2]);
  std::vector<SourcePlace> places;
  void* const list_frames = python.of_sys("_current_frames");
  if (const PythonObject frames = list_frames != nullptr ? Owned(python.call(list_frames)) : nullptr) {
    const auto places_of = [&](pthread_t id) {
      const PythonObject key = Owned(python.number(id));
      return PlacesFrom(key ? Owned(python.item(frames.get(), key.get())) : nullptr);
    };
    places = places_of(thread);
    if (places.empty()) {
      places = places_of(last_with_frames);
    } else {
      last_with_frames = thread;
    }
  }
  python.restore_error(error[0], error[1], error[2]);
  if (collects) python.enable_gc();
  return places;
}

// Takes the GIL on behalf of threads that must not wait for it without limit: torch_npu calls with its
// allocator's lock held, for which the holder of the GIL may be waiting.
class StackReader {
 public:
  StackReader() {
    OnFork(nullptr, nullptr, [] { new (&Immortal<StackReader>().state_) State; });
  }

  std::vector<SourcePlace> Read() {
    const auto request = std::make_shared<Request>(Request{pthread_self()});
    std::unique_lock lock(state_.mutex);
    if (!std::exchange(state_.has_thread, true)) StartThread("foothill-python", [this] { Serve(); });
    state_.requests.push_back(request);
    state_.changed.notify_all();
    state_.changed.wait_for(lock, kLongestWait, [&] { return request->places.has_value(); });
    return request->places.value_or(std::vector<SourcePlace>());
  }

 private:
  static constexpr auto kLongestWait = std::chrono::seconds(2);

  struct Request {
    pthread_t thread;
    std::optional<std::vector<SourcePlace>> places{};
  };

  struct State {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::shared_ptr<Request>> requests;
    bool has_thread = false;
  };

  void Serve() {
    std::unique_lock lock(state_.mutex);
    for (;;) {
      state_.changed.wait(lock, [&] { return !state_.requests.empty(); });
      const std::shared_ptr<Request> request = std::move(state_.requests.front());
      state_.requests.pop_front();
      lock.unlock();
      std::vector<SourcePlace> places;
      if (Python().is_initialized() != 0) {
        const int before = Python().take_gil();
        places = StackOfThread(request->thread);
        Python().release_gil(before);
      }
      lock.lock();
      request->places = std::move(places);
      state_.changed.notify_all();
    }
  }

  State state_;
};

}  // namespace

std::vector<SourcePlace> PythonStack() {
  if (!Python().is_whole || Python().is_initialized() == 0) return {};
  return Python().has_gil() != 0 ? StackOfThread(pthread_self()) : Immortal<StackReader>().Read();
}

bool IsPythonMachinery(std::string_view module) {
  const std::string_view name = module.substr(module.rfind('/') + 1);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"python", "libpython", "_native.", "_ctypes.", "_multiarray",
                                              "libffi", "libtorch", "libc10", "libgomp"},
      [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace foothill
