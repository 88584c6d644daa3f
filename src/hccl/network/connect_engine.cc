#include "hccl/network/connect_engine.h"

#include <sched.h>

#include <future>

#include "base/system/process.h"
#include "base/util/error.h"
#include "hccl/network/module.h"

namespace foothill::hccl {
namespace {

constexpr auto kConnectPoll = std::chrono::milliseconds(50);

std::string ConnectedKey(int rank) { return Format("connected {}", rank); }

// The ranks that have left without having connected.
RankSet Dropouts(const Mesh& mesh, int size) {
  RankSet ranks;
  for (int rank = 0; rank < size; ++rank)
    ranks[rank] = !mesh.IsConnected(rank) && !mesh.Find(rank, ConnectedKey(rank));
  return ranks;
}

void CheckStillConnecting(const Mesh& mesh, const Application& own, Clock::time_point deadline) {
  if (const RankSet gone = Dropouts(mesh, own.rank_count); gone.any())
    Fail(HCCL_E_REMOTE, "{} failed or died while the ranks connected to each other", RanksText(gone));
  if (Clock::now() >= deadline)
    Fail(HCCL_E_TIMEOUT, "the ranks did not connect to each other within the HCCL_CONNECT_TIMEOUT of {} s",
         own.timeout);
}

std::unique_ptr<Engine> ConnectOnThisThread(const std::shared_ptr<Mesh>& mesh, const Application& own,
                                            Clock::time_point deadline) {
  // Gloo's thread inherits this. It spins on a lock that a sender holds, so it must not take the sender's
  // CPU.
  const sched_param none = {};
  sched_setscheduler(0, SCHED_BATCH, &none);

  const auto set = [mesh](const std::string& key, const std::string& value) {
    mesh->Post("store " + key, std::as_bytes(std::span(value)), std::nullopt);
  };
  const auto await = [=](const std::string& key) {
    for (;;) {
      const uint32_t ticket = mesh->doorbell().Ticket();
      for (int rank = 0; rank < own.rank_count; ++rank) {
        if (const std::optional<std::string> notice = mesh->Find(rank, key)) return *notice;
      }
      CheckStillConnecting(*mesh, own, deadline);
      mesh->doorbell().Wait(ticket, kConnectPoll);
    }
  };
  std::unique_ptr<Engine> engine(
      GlooModule::Get().connect({own.rank, own.rank_count, own.attendee.address.Host(),
                                 std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()), set,
                                 [await](const std::string& key) { return await("store " + key); }}));
  mesh->Post(ConnectedKey(own.rank), {}, std::nullopt);
  for (int rank = 0; rank < own.rank_count; ++rank) await(ConnectedKey(rank));
  return engine;
}

}  // namespace

// On a thread of ours, which can be left behind if Gloo waits for a dead rank. Gloo's own thread inherits its
// signal mask, so a write to such a rank raises no SIGPIPE.
std::unique_ptr<Engine> ConnectEngine(const std::shared_ptr<Mesh>& mesh, const Application& own) {
  const Clock::time_point deadline = After(CollectiveSettings::Seconds(own.timeout));
  const auto task = std::make_shared<std::packaged_task<std::unique_ptr<Engine>()>>(
      [=] { return ConnectOnThisThread(mesh, own, deadline); });
  auto connected = task->get_future();
  StartThread("foothill-gloo", [task] { (*task)(); });
  while (connected.wait_for(kConnectPoll) != std::future_status::ready)
    CheckStillConnecting(*mesh, own, deadline);
  try {
    return connected.get();
  } catch (const std::exception& error) {
    CheckStillConnecting(*mesh, own, deadline);
    Fail(HCCL_E_TCP_CONNECT, "cannot connect to the other ranks: {}", error.what());
  }
}

}  // namespace foothill::hccl
