// `foothill cc --cce-auto-sync=off` includes this, and starts the body of each kernel with the call.
#pragma once

namespace foothill {
namespace abi {

// Tells `foothill check` that the device's compiler would insert no barrier in the rest of this block.
__attribute__((visibility("default"))) void TurnAutoSyncOff();

}  // namespace abi
}  // namespace foothill
