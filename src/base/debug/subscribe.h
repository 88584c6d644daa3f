#pragma once

#include "base/system/process.h"

namespace foothill {

// Makes the one Observer of the process listen to the events of each of these interfaces.
template <class Observer, class... Interfaces>
void Subscribe() {
  (Interfaces::All().push_back(&Immortal<Observer>()), ...);
}

}  // namespace foothill
