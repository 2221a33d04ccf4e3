// Formulas that are written once for a GPU thread's float and for a CPU's vector of floats.
//
// Such a formula is a template on the value type and uses only arithmetic operators, which the
// compiler's vector types have too (see Floats in core/simd-inl.h). It must always be inlined, so
// that it is compiled for the instruction set of the kernel that calls it.
#pragma once

#include "core/portable.h"

#ifdef __CUDACC__
#define TIEPOINT_LANES __host__ __device__ __forceinline__
#define TIEPOINT_ALL_LANES __device__ __forceinline__
#define TIEPOINT_LANES_LAMBDA
#else
#define TIEPOINT_LANES [[gnu::always_inline]] inline
// The same for code that all the lanes run together, which on a GPU are a warp.
#define TIEPOINT_ALL_LANES TIEPOINT_LANES
#define TIEPOINT_LANES_LAMBDA __attribute__((always_inline))
#endif
