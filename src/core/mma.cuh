// Exact products of byte matrices on the tensor cores.
#pragma once

#include <cstdint>

namespace tiepoint {

// C (16 x 8) += A (16 x 32) B (32 x 8), for unsigned bytes, by a whole warp. With g = lane / 4 and
// t = lane % 4, and four consecutive k in each word, a lane holds
//   a[0], a[2]: row g at k = 4t and 4t + 16      a[1], a[3]: row g + 8 at the same k
//   b0, b1:     column g at k = 4t and 4t + 16
//   c[0], c[1]: row g, columns 2t and 2t + 1     c[2], c[3]: row g + 8, the same columns
__device__ __forceinline__ void mma_u8(int (&c)[4], const std::uint32_t (&a)[4], std::uint32_t b0,
                                       std::uint32_t b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#else
  // Turing has only the 8 x 8 x 16 shape, whose fragments are the quarters of the above.
#pragma unroll
  for (int part = 0; part < 4; ++part) {
    asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+r"(c[2 * (part % 2)]), "+r"(c[2 * (part % 2) + 1])
        : "r"(a[part]), "r"(part < 2 ? b0 : b1));
  }
#endif
}

// Loads four matrices of 8 rows by 16 bytes from shared memory. Lane l gives the address of row
// l % 8 of matrix l / 8, and receives word l % 4 of row l / 4 of each.
__device__ __forceinline__ void load_matrices(std::uint32_t (&words)[4], const void* row) {
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(row));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(address)
               : "memory");
}

}  // namespace tiepoint
