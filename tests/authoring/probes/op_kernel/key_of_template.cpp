#include "kernel_operator.h"
#include "key_of_template_keys.h"

#ifdef __DAV_C220_CUBE__
constexpr int kOfBuild = 1;
#else
constexpr int kOfBuild = 0;
#endif

template <class T, int kTiles, bool kIsSplit>
__global__ __aicore__ void key_of_template(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
  *reinterpret_cast<__gm__ int32_t*>(y) = kTiles * 1000 + sizeof(T) * 100 + kIsSplit * 10 + kOfBuild;
}
