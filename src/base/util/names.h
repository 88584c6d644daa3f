// The spellings of identifiers. Only ASCII counts, whatever the locale.
#pragma once

#include <string>
#include <string_view>

namespace foothill {

bool IsIdentifierCharacter(char letter);
bool IsIdentifier(std::string_view name);
// Of C or C++.
bool IsKeyword(std::string_view name);

// "BEVPoolV3" gives "bev_pool_v3".
std::string SnakeCase(std::string_view name);
// "bev_pool" gives "bevPool", and "BevPool".
std::string CamelCase(std::string_view name);
std::string PascalCase(std::string_view name);
std::string Uppercase(std::string_view text);

}  // namespace foothill
