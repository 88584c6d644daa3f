// The text of generated aclnn headers.
#pragma once

#include <string>
#include <vector>

namespace foothill::cli {

// The declarations of both calls of the operator `name`, such as "aclnnAdd". Parameters have type and name.
std::string TwoCalls(const std::string& name, const std::vector<std::string>& parameters,
                     const std::string& comment);

std::string CHeader(const std::string& guard, const std::string& comment, const std::string& declarations);

}  // namespace foothill::cli
