#include "runtime/streams/callbacks.h"

#include <algorithm>
#include <list>
#include <map>
#include <new>

#include "base/system/process.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

struct Subscription {
  uint64_t thread;
  bool active = true;
};

struct Callback {
  aclrtCallback function;
  void* argument;
  std::shared_ptr<Subscription> subscription;
  std::shared_ptr<Signal> returned;
  std::weak_ptr<Stream> held;
};

struct Mailroom {
  Mailroom() {
    OnFork(nullptr, nullptr, [] { new (&Immortal<Mailroom>().posted) std::condition_variable; });
  }

  ForkSafeMutex mutex;
  std::condition_variable posted;
  std::map<std::weak_ptr<Stream>, std::shared_ptr<Subscription>, std::owner_less<>> subscriptions;
  std::list<Callback> due;
};

// `returned` stands for the callback among observers.
void End(const std::shared_ptr<Signal>& returned) {
  Publish(&RuntimeObserver::OnMarkDropped, returned.get());
  Publish(&RuntimeObserver::OnCallbackEnd, returned.get());
  returned->Raise();
}

void Post(const Callback& callback) {
  auto& room = Immortal<Mailroom>();
  std::unique_lock<std::mutex> lock(room.mutex);
  if (callback.subscription->active) {
    room.due.push_back(callback);
    room.posted.notify_all();
    return;
  }
  lock.unlock();
  End(callback.returned);
}

Callback TakeCallback(int32_t timeout_ms) {
  auto& room = Immortal<Mailroom>();
  std::unique_lock<std::mutex> lock(room.mutex);
  auto mine = room.due.end();
  const auto found = [&] {
    mine = std::ranges::find_if(
        room.due, [](const Callback& each) { return IsCallingThread(each.subscription->thread); });
    return mine != room.due.end();
  };
  if (timeout_ms < 0) {
    room.posted.wait(lock, found);
  } else if (!room.posted.wait_for(lock, std::chrono::milliseconds(timeout_ms), found)) {
    Fail(ACL_ERROR_RT_WAIT_TIMEOUT, "no callback was due on this thread within {} ms", timeout_ms);
  }
  Callback callback = *mine;
  room.due.erase(mine);
  return callback;
}

}  // namespace

void Subscribe(uint64_t thread, Stream& stream) {
  auto& room = Immortal<Mailroom>();
  const std::lock_guard lock(room.mutex);
  std::erase_if(room.subscriptions, [](const auto& entry) { return entry.first.expired(); });
  const auto [entry, added] = room.subscriptions.emplace(
      stream.weak_from_this(), std::make_shared<Subscription>(Subscription{thread}));
  if (!added) {
    Fail(ACL_ERROR_RT_PARAM_INVALID, "thread {} is already subscribed to the stream", entry->second->thread);
  }
}

void Unsubscribe(uint64_t thread, Stream& stream) {
  auto& room = Immortal<Mailroom>();
  std::vector<std::shared_ptr<Signal>> dropped;
  {
    const std::lock_guard lock(room.mutex);
    const auto entry = room.subscriptions.find(stream.weak_from_this());
    if (entry == room.subscriptions.end() || entry->second->thread != thread) {
      Fail(ACL_ERROR_RT_PARAM_INVALID, "thread {} is not subscribed to the stream", thread);
    }
    entry->second->active = false;
    room.subscriptions.erase(entry);
    room.due.remove_if([&](const Callback& callback) {
      if (!callback.subscription->active) dropped.push_back(callback.returned);
      return !callback.subscription->active;
    });
  }
  for (const auto& signal : dropped) End(signal);
}

void LaunchCallback(aclrtCallback function, void* argument, bool blocks, Stream& stream) {
  auto& room = Immortal<Mailroom>();
  std::unique_lock<std::mutex> lock(room.mutex);
  const auto entry = room.subscriptions.find(stream.weak_from_this());
  if (entry == room.subscriptions.end()) {
    Fail(ACL_ERROR_RT_PARAM_INVALID,
         "no thread is subscribed to the stream; call aclrtSubscribeReport first");
  }
  const Callback callback = {function, argument, entry->second, Signal::RaisedByThread(entry->second->thread),
                             blocks ? stream.weak_from_this() : std::weak_ptr<Stream>()};
  lock.unlock();
  Publish(&RuntimeObserver::OnMark, callback.returned.get(), &stream);
  if (blocks) Publish(&RuntimeObserver::OnStreamHeld, callback.returned.get(), &stream);
  stream.Submit("aclrtLaunchCallback", {}, [callback] { Post(callback); });
  if (blocks) stream.WaitFor(callback.returned);
}

void RunOneCallback(int32_t timeout_ms) {
  const Callback callback = TakeCallback(timeout_ms);
  Publish(&RuntimeObserver::OnMarkReached, callback.returned.get());
  Publish(&RuntimeObserver::OnCallbackBegin, callback.returned.get());
  try {
    callback.function(callback.argument);
  } catch (...) {
    End(callback.returned);
    throw;
  }
  End(callback.returned);
  if (const std::shared_ptr<Stream> held = callback.held.lock()) held->CatchUp();
}

}  // namespace foothill
