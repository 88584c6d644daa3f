// The kinds of round. Each draws its sizes, checks its results, and leaves nothing behind, even if it throws.
#pragma once

#include "acl/acl.h"
#include "soak/verdict.h"

namespace soak {

inline constexpr int kDevices = 3;

// streams.cc
void HandBetweenStreams(Random& random);
void CaptureAndReplay(Random& random);

// kernels.cc
void RunVectorKernels(Random& random);
void RunCubeKernel(Random& random);
// In half of the draws it queues a kernel, so that the next call cannot run in its caller.
void SometimesOccupy(aclrtStream stream, Random& random);

// operator_table.cc. The first must come before any other use of the library.
void LearnOperatorResults();
void CallAnyOperator(Random& random);
void CallLargeOperator(Random& random);

// early_release.cc
void SelectByMask(Random& random);
void TransformRows(Random& random);

// collectives.cc
void RunRanks(Random& random);

}  // namespace soak
