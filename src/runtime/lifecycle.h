// Start-up and shut-down. Nothing else depends on them having been called.
#pragma once

namespace foothill {

// Throws if a setting is bad, or if `config_path` is given and is not a JSON file.
void CheckConfiguration(const char* config_path);

void Initialize(const char* config_path);
void Finalize();

}  // namespace foothill
