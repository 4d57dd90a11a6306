// What the memory-bound kernels for CPUs share. A CPU wants few work-items, each with a long contiguous run,
// and moves memory in cache lines of 64 bytes: one float16.
#ifndef CACHE_LINE_CL
#define CACHE_LINE_CL

#if __OPENCL_C_VERSION__ >= 120
#define INLINE static inline __attribute__((always_inline))
#else  // OpenCL C 1.1 has no `static`
#define INLINE __attribute__((always_inline))
#endif

#define LINE 16
#define LANES ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

// LINE floats at any address. vload16 and vstore16 mean the same, but PoCL 3 makes eight accesses of each.
typedef struct __attribute__((packed)) {
  float16 values;
} Unaligned;
#define UNALIGNED(space, address) (((space Unaligned*)(address))->values)

// An ordinary store first reads the line that it is about to overwrite. A streaming store skips that read,
// and the cache with it, so the host sets STREAMING_STORES only for data that are too large to stay there.
#if STREAMING_STORES && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define HAS_STREAMING_STORES
#endif
#endif

// `line` must lie a multiple of LINE floats into its buffer.
INLINE void store_line(float16 values, global float* line) {
#ifdef HAS_STREAMING_STORES
  __builtin_nontemporal_store(values, (global float16*)line);
#else
  *(global float16*)line = values;
#endif
}

// Starts to fetch a line that is needed soon. PoCL ignores the standard prefetch(), and Intel's runtime makes
// a call of it, around which an inner loop must spill its vectors.
INLINE void prefetch_line(global const float* line) {
#if defined(__x86_64__) || defined(__aarch64__)
  __builtin_prefetch((const void*)(size_t)line);
#endif
}

// The same for a line that is needed only after many others, and so should not crowd the first cache.
INLINE void prefetch_far_line(global const float* line) {
#if defined(__x86_64__) || defined(__aarch64__)
  __builtin_prefetch((const void*)(size_t)line, 0, 1);
#else
  prefetch(line, 1);
#endif
}

// How far ahead to prefetch, in floats: enough to cover the memory's latency at one core's pace.
#define PREFETCH_DISTANCE 256

// This work-item's part of [0, count), when the launch's first dimension shares it out evenly.
INLINE uint share_begin(ulong count) { return count * get_global_id(0) / get_global_size(0); }
INLINE uint share_end(ulong count) { return count * (get_global_id(0) + 1) / get_global_size(0); }

#endif
