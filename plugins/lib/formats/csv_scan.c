#include "lib/formats/csv_scan.h"

#include "lib/formats/csv_syntax.h"

void csv_scan_portably(struct csv_scan *scan, struct slice text, char separator, int quote)
{
    size_t count = 0, lines = 0;
    unsigned char seen = 0;
    for (size_t at = 0; at < text.length; at++) {
        char c = text.data[at];
        if (c == quote || (c == '\r' && text.data[at + 1] != '\n'))
            break;
        scan->ends[count] = (uint16_t)at;
        count += (c == separator) | (c == '\n');
        lines += c == '\n';
        seen |= (unsigned char)c;
    }
    scan->count = count;
    scan->lines = lines;
    scan->ascii = seen < 0x80;
}

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,bmi,popcnt")))

WITH_AVX2 static inline uint64_t bits_of(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

WITH_AVX2 static inline uint64_t find(__m256i low, __m256i high, char c)
{
    __m256i wanted = _mm256_set1_epi8(c);
    return bits_of(_mm256_cmpeq_epi8(low, wanted), _mm256_cmpeq_epi8(high, wanted));
}

WITH_AVX2 static void scan_with_avx2(struct csv_scan *scan, struct slice text, char separator, int quote)
{
    uint16_t *out = scan->ends;
    uint64_t stops = 0, wide = 0, lines = 0, has_quote = quote == CSV_NONE ? 0 : UINT64_MAX;
    for (size_t at = 0; at < text.length && !stops; at += CSV_SCAN_BLOCK) {
        __m256i low = _mm256_loadu_si256((const void *)(text.data + at));
        __m256i high = _mm256_loadu_si256((const void *)(text.data + at + sizeof low));
        uint64_t feeds = find(low, high, '\n');
        uint64_t before_feeds = feeds >> 1 | (uint64_t)(text.data[at + CSV_SCAN_BLOCK] == '\n') << 63;
        stops = (find(low, high, (char)quote) & has_quote) | (find(low, high, '\r') & ~before_feeds);
        uint64_t taken = _blsi_u64(stops) - 1, ends = (feeds | find(low, high, separator)) & taken;
        wide |= bits_of(low, high);
        lines += (uint64_t)_mm_popcnt_u64(feeds & taken);
        /* Eight at a time, whether there are so many or not: a loop over the bits would be mispredicted. */
        uint16_t *next = out;
        out += _mm_popcnt_u64(ends);
        do {
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++, ends = _blsr_u64(ends))
                *next++ = (uint16_t)(at + _tzcnt_u64(ends));
        } while (ends);
    }
    scan->count = (size_t)(out - scan->ends);
    scan->lines = lines;
    scan->ascii = !wide;
}
#endif

void csv_scan(struct csv_scan *scan, struct slice text, char separator, int quote)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) {
        scan_with_avx2(scan, text, separator, quote);
        return;
    }
#endif
    csv_scan_portably(scan, text, separator, quote);
}
