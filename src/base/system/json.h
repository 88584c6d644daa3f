// JSON text. Files are refused if they are nested too deeply for code that copies or prints them.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/util/error.h"

namespace foothill {

inline constexpr int kMaxJsonDepth = 64;

// Throws the library's exceptions for what is not JSON. Comments are allowed.
template <class Json>
Json ParseJson(std::string_view text) {
  const auto within_limit = [](int depth, typename Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kMaxJsonDepth) Fail(ACL_ERROR_PARSE_FILE, "it is nested more than {} deep", kMaxJsonDepth);
    return true;
  };
  return Json::parse(text, within_limit, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

// Bytes that are not UTF-8 become U+FFFD.
template <class Json>
std::string JsonText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace foothill
