#pragma once

#include <string>
#include <vector>

// Bodies of kernels that a schedule must take, each another way to spell what it is for. They have i and j,
// their ids, and keep to the limits of KernelGenerator.
namespace clgauge::test::spellings {

using Bodies = std::vector<std::string>;

inline const Bodies kProducts{
    // The loop lies in a branch that not all take, and what comes before it depends on data.
    R"(uint sum = j, scale = in[in[i] & 63], twice = 2 * scale;
       if (i < 40 && j <= i) for (int k = 0; k < 4 * n + 1; k++) sum += (in[j * 64 + k] ^ in[k * 64 + i]) * twice;
       OWN = sum;)",
    R"(if (i >= 4 * n + 20) return;
       global const uint *row = in + j * 40, *column = in + i;
       uint least = -1, at = 0;
       int k = 1;
       while (k < 4 * n) { uint d = *row++ - *column; column += 64; if (d < least) { least = d; at = k; } k++; }
       OWN = least + at;)",
    R"(uint sum = 0;
       for (int c = 0; c < n; c++)
         for (int tap = -1; tap <= 1; tap++) if (i + tap >= 0) sum += in[(j * n + c) * 3 + tap + 1] * in[c * 70 + i + tap];
       OWN = sum;)"};

inline const Bodies kStencils{
    R"(float sum = 0;
       for (int v = -1; v <= 1; v++)
         for (int u = -n / 2; u <= n / 2; u++) sum += reals[clamp(j + v, 0, 19) * 64 + clamp(i + u, 0, 50)] * (u + 2 * v);
       sums[j * 64 + i] = sum;)",
    R"(if (i < 1 || j < 1 || i > 5 * n + 9) return;
       int at = j * 64 + i;
       OWN = in[at - 64] + 2 * in[at - 1] + 3 * in[at + 1] + 5 * in[at + 65];)",
    R"(for (int k = 0; k < 9; k++) {
         int x = i + k % 3 - 1, y = j + k / 3 - 1;
         if (x < 0) x = 0;
         if (y >= 0) OWN = OWN * 3 + in[y * 64 + x];
       })"};

// Their rows begin and end with the buffer, and the second is shorter than a vector.
inline const Bodies kClamps{
    R"(for (int u = -n; u <= n; u++) sums[j * 64 + i] += u * reals[j * 64 + clamp(i + u, 0, 40)];)",
    R"(global const uchar* bytes = (global const uchar*)in;
       if (i != 2 * n) OWN = bytes[16383 - j * 64 - 9 + min(max(i - n, 0), 9)] + 256 * in[min(4095 - 20 + i, 4095)];)"};

inline const Bodies kImageFilters{
    R"(const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
       int2 at = (int2)(i, j);
       float4 sum = 0;
       for (int v = -1; v <= 1; v++)
         for (int u = -n / 2; u <= n / 2; u++) sum += read_imagef(picture, edge, at + (int2)(u, v)) * (u + 2 * v);
       sums[j * 64 + at.x] = sum.x + 3 * sum.w;)",
    R"(const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
       for (int k = 0; k < 9; k++)
         sums[j * 64 + i] += k * read_imagef(picture, border, (float2)(i + k % 3 - 1, j + k / 3) + 0.5f).y;)",
    // Only the kernel's own test keeps these reads within the image.
    R"(const sampler_t plain = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
       if (i < 1 || i > 30 || j > 29) return;
       sums[j * 64 + i] = read_imagef(picture, plain, (int2)(i - 1, j)).x - read_imagef(picture, plain, (int2)(i + 1, j + 2)).x;)"};

inline const Bodies kAdjacent{
    R"(if (i < 5 * n + 9) OWN = OWN * 3 + (i & 1 ? in[j * 64 + i] : mine[j * 64 + i]);)",
    R"(((global uchar*)out)[j * 64 + i] = ((global const uchar*)in)[j * 128 + i] + n; sums[j * 64 + i] += 1;)"};

inline const Bodies kGroups{
    R"(local uint rows[4][16], columns[4][16], seen;
       int x = get_local_id(0), y = get_local_id(1);
       uint sum = 0;
       if (x + y == 0) seen = 0;
       for (int k = 0; k < n; k++) {
         barrier(CLK_LOCAL_MEM_FENCE);
         rows[y][x] = in[j * 64 + k + x];
         columns[y][x] = in[(k + y) * 64 + i];
         if (x + y == 0 && get_group_id(0) > 0) seen += get_group_id(1) + 1;
         barrier(CLK_LOCAL_MEM_FENCE);
         for (int t = 0; t < 4; t++) sum += rows[y][t] * columns[t][x] + seen;
       }
       OWN += sum;)"};

inline const Bodies kAtomics{
    R"(if (in[j * 64 + i] & 1) atomic_sub(&bins[n % 8], i); for (int k = 0; k < j; k++) atomic_inc(bins); )",
    R"(if (i > 6 * n) atomic_min((global int*)bins + 1, (int)in[j * 64 + i] | INT_MIN);)",
    R"(union { uint bits; float real; } expected, next, found;
       found.bits = 0;
       do {
         expected.real = found.real;
         next.real = expected.real + reals[j * 64 + i];
         found.bits = atomic_cmpxchg((volatile global uint*)sums + n, expected.bits, next.bits);
       } while (found.bits != expected.bits);)"};

// The others are launched in one dimension.

// For groups of 99: a scan whose step doubles, a triangle of loops, and tests of memory that lead to stores.
inline const Bodies kLongGroups{
    R"(local uint parts[99];
       int me = get_local_id(0);
       parts[me] = in[i];
       for (int step = 1; step < get_local_size(0); step *= 2) {
         barrier(CLK_LOCAL_MEM_FENCE);
         uint before = me >= step ? parts[me - step] : 0;
         barrier(CLK_LOCAL_MEM_FENCE);
         parts[me] += before;
       }
       if (in[i] % 3 > 0 && in[i + n] > parts[me]) out[i] = parts[me]; else if (in[i] & 4) out[i] += 2;)",
    R"(local uint rows[4][99];
       int me = get_local_id(0);
       for (int y = 3; y >= 0; y--) rows[y][me] = in[i + y];
       barrier(CLK_LOCAL_MEM_FENCE);
       for (int y = 1; y < 4; y++) {
         for (int x = 0; x < y; x++) rows[y][me] -= n * rows[x][98 - me];
         barrier(CLK_LOCAL_MEM_FENCE);
       }
       out[i] = rows[3][98 - me];)"};

inline const Bodies kGroupSums{
    R"(local uint parts[48];
       int me = get_local_id(0);
       parts[me] = in[i];
       barrier(CLK_LOCAL_MEM_FENCE);
       for (int gap = 1; gap < 48; gap *= 2) {
         if (me % (2 * gap) == 0 && me + gap < 48) parts[me] = max(parts[me], parts[me + gap]);
         barrier(CLK_LOCAL_MEM_FENCE);
       }
       out[i] = parts[0] - in[i];)",
    R"(local float values[48];
       values[get_local_id(0)] = reals[i];
       barrier(CLK_LOCAL_MEM_FENCE);
       if (get_local_id(0) == 3) {
         float sum = 1, most = -2;
         for (int k = n; k < 40; k++) { sum += values[k] * k; most = fmax(most, values[k] + reals[k]); }
         sums[get_group_id(0)] = sum * most;
       })"};

inline const Bodies kStrides{
    R"(for (int k = i; k < 300 * n + 1; k += get_global_size(0)) out[k] += in[k] * k;)",
    R"(uint k = get_group_id(0) * get_local_size(0) + get_local_id(0) + 4;
       while (k < 200 * n) { out[2 * k] = in[k]; out[2 * k + 1] = k; k += get_num_groups(0) * get_local_size(0); })"};

inline const Bodies kFlatProducts{
    R"(int row = i / (n + 7), column = i - row * (n + 7);
       for (int k = 0; k < 3 * n; k++) out[i] += in[row * 32 + k] * in[k * 32 + column];)"};

inline const Bodies kTables{
    R"(global const float4* bodies = (global const float4*)reals;
       for (int k = 0; k < 30 * n; k++) sums[i] += (bodies[k].x - bodies[i].x) * bodies[k].w;)"};

inline const Bodies kFilters{
    R"(out[i] = 0; for (int tap = 0; tap < n; tap++) out[i] += in[i + 2 * tap] * in[tap];)"};

}  // namespace clgauge::test::spellings
