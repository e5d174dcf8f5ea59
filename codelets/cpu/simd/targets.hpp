// The instruction sets that kernels are compiled for. To be included before Highway.
#pragma once

// The least target of each architecture is SSE2 or NEON_WITHOUT_AES. Highway 1.0.3 has only reserved their bits.
#define TEGULA_SSE2 (1LL << HWY_HIGHEST_TARGET_BIT_X86)
#ifdef __aarch64__
#define TEGULA_NEON (HWY_NEON | (1LL << HWY_HIGHEST_TARGET_BIT_ARM))
// Every such processor has NEON. Highway would dispatch only for AES, with attributes that keep GCC from inlining.
#define HWY_COMPILE_ONLY_STATIC
#define TOOLCHAIN_MISS_SYS_AUXV_H  // The only way to tell Highway 1.0.3 to leave them out.
#else
#define TEGULA_NEON 0LL  // That of 32-bit processors has no doubles.
#endif

// These have fused multiply-add, and vectors of a known size, which can be kept in arrays.
#define TEGULA_PRODUCT_TARGETS (HWY_AVX2 | HWY_AVX3 | TEGULA_NEON)

// Highway takes the newest target that is not disabled, so all are disabled but those and the baseline.
#define HWY_DISABLED_TARGETS (~(TEGULA_PRODUCT_TARGETS | TEGULA_SSE2 | HWY_EMU128 | HWY_SCALAR))

// Whether the target that is being compiled has our own products. On the others they are left to the BLAS.
#define TEGULA_OWN_PRODUCTS ((HWY_TARGET & TEGULA_PRODUCT_TARGETS) != 0)
