// How ranks find each other. The process that makes a root info hosts a meeting. Each rank applies there, and
// all get the same answer once the last has come.
#pragma once

#include <array>
#include <cstdint>

#include "hccl/call.h"
#include "hccl/meeting/address.h"
#include "hccl/message.h"

namespace foothill::hccl {

// The secret of one meeting.
using Token = std::array<uint32_t, 8>;

// Processes with the same place can reach each other's local sockets.
using Place = FixedText<96>;
Place OwnPlace();

uint64_t NewCommunicatorId();

// What a root info holds.
struct Invitation {
  static Invitation New(const Address& address);
  // Throws if the bytes are not those of ToRootInfo.
  static Invitation From(const HcclRootInfo& root_info);
  HcclRootInfo ToRootInfo() const;

  Token token;
  uint64_t id;  // of the communicator. It is no secret
  Address address;
  Place place;
  FixedText<96> host;
  FixedText<512> missing_module;  // why the address is local, though the host's settings name another
};

struct Attendee {
  Place place;
  FixedText<96> process;
  FixedText<16> device;  // as the machine numbers it
  Address address;       // at which it listens for the other ranks, across machines
};

struct Application {
  Token token;
  int32_t rank;
  int32_t rank_count;
  double timeout;  // in seconds
  Attendee attendee;
  // Of a rank that cannot take part, so that the others need not wait for it.
  HcclResult code;
  FixedText<636> cause;
};

// On one machine, the rank's descriptor of the segment comes with it.
struct Answer {
  HcclResult code;
  FixedText<1020> cause;
  std::array<Attendee, kMaxRanks> attendees;
};

}  // namespace foothill::hccl
