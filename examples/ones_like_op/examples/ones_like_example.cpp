// The program that calls the built-in operator serves here unchanged. Being linked with this package, it gets
// the package's aclnnInplaceOne.
#include "../../ones_like.cc"  // NOLINT(bugprone-suspicious-include)
