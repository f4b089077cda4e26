#pragma once

/// Compiles a function, with all that it calls, once more for AVX2. The loader picks the version
/// that the processor can run. Clang cannot do this for a template.
#if defined(__x86_64__) && defined(__clang__)
#define ECSD_VECTOR_CODE [[gnu::target_clones("avx2", "default")]]
#elif defined(__x86_64__)
#define ECSD_VECTOR_CODE [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define ECSD_VECTOR_CODE
#endif
