#pragma once

// Include before Highway. Handlers are compiled for AVX-512, AVX2, NEON and plain C++; each further set would only
// lengthen the build.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
