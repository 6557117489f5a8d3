#include "lib/formats/csv_scan.h"

#include "lib/formats/csv_syntax.h"

static void scan_portably(struct csv_scan *scan, struct slice text, char separator, int quote)
{
    size_t count = 0, lines = 0;
    unsigned char seen = 0;
    for (size_t at = 0; at < text.length; at++) {
        char c = text.data[at];
        if (c == quote || (c == '\r' && text.data[at + 1] != '\n'))
            break;
        scan->marks[1 + count] = (int16_t)at;
        count += (c == separator) | (c == '\n');
        lines += c == '\n';
        seen |= (unsigned char)c;
    }
    scan->marks[0] = -1;
    scan->has_returns = memchr(text.data, '\r', text.length) != NULL;
    scan->count = count;
    scan->lines = lines;
    scan->ascii = seen < 0x80;
}

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,bmi,popcnt")))
#define WITH_AVX512 __attribute__((target("avx512bw,avx512vbmi2,bmi,popcnt")))

/* A bit for each such byte of a block. */
struct block {
    uint64_t separators, feeds, returns, quotes;
};

/* Drops the separators and line feeds after the place where the scan stops, and returns whether it does. */
static inline bool cut_at_stop(struct block *block, struct csv_scan *scan, const char *next, int quote)
{
    if (!(block->returns | block->quotes))
        return false;
    scan->has_returns |= block->returns != 0;
    uint64_t before_feeds = block->feeds >> 1 | (uint64_t)(*next == '\n') << 63;
    uint64_t stops = (quote == CSV_NONE ? 0 : block->quotes) | (block->returns & ~before_feeds);
    block->separators &= (stops & -stops) - 1;
    block->feeds &= (stops & -stops) - 1;
    return stops;
}

static inline int16_t *begin_scan(struct csv_scan *scan)
{
    scan->has_returns = false;
    scan->marks[0] = -1;
    return scan->marks + 1;
}

WITH_AVX2 static inline uint64_t find(__m256i low, __m256i high, char c)
{
    __m256i wanted = _mm256_set1_epi8(c);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, wanted)) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, wanted)) << 32;
}

WITH_AVX2 static void scan_with_avx2(struct csv_scan *scan, struct slice text, char separator, int quote)
{
    int16_t *out = begin_scan(scan);
    __m256i seen = _mm256_setzero_si256();
    size_t lines = 0;
    bool stopped = false;
    for (size_t at = 0; at < text.length && !stopped; at += CSV_SCAN_BLOCK) {
        __m256i low = _mm256_loadu_si256((const void *)(text.data + at));
        __m256i high = _mm256_loadu_si256((const void *)(text.data + at + sizeof low));
        struct block block = {find(low, high, separator), find(low, high, '\n'), find(low, high, '\r'),
                              find(low, high, (char)quote)};
        stopped = cut_at_stop(&block, scan, text.data + at + CSV_SCAN_BLOCK, quote);
        seen |= low | high;
        lines += (size_t)_mm_popcnt_u64(block.feeds);
        /* Eight at a time, whether there are so many or not: a loop over the bits would be mispredicted. */
        uint64_t ends = block.separators | block.feeds;
        int16_t *next = out;
        out += _mm_popcnt_u64(ends);
        do {
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++, ends = _blsr_u64(ends))
                *next++ = (int16_t)(at + _tzcnt_u64(ends));
        } while (ends);
    }
    scan->count = (size_t)(out - scan->marks - 1);
    scan->lines = lines;
    scan->ascii = !_mm256_movemask_epi8(seen);
}

WITH_AVX512 static inline uint64_t find_wide(__m512i bytes, char c)
{
    return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(c));
}

WITH_AVX512 static inline void store_offsets(int16_t *out, __m256i places, __m512i block_start)
{
    _mm512_storeu_si512(out, _mm512_add_epi16(_mm512_cvtepu8_epi16(places), block_start));
}

/* One instruction turns a block's bits into offsets, which is most of the work with AVX2. */
WITH_AVX512 static void scan_with_avx512(struct csv_scan *scan, struct slice text, char separator, int quote)
{
    uint8_t counting[CSV_SCAN_BLOCK];
    for (size_t i = 0; i < sizeof counting; i++)
        counting[i] = (uint8_t)i;
    const __m512i places = _mm512_loadu_si512(counting);
    int16_t *out = begin_scan(scan);
    __m512i seen = _mm512_setzero_si512(), block_start = _mm512_setzero_si512();
    size_t lines = 0;
    bool stopped = false;
    for (size_t at = 0; at < text.length && !stopped; at += CSV_SCAN_BLOCK) {
        __m512i bytes = _mm512_loadu_si512(text.data + at);
        struct block block = {find_wide(bytes, separator), find_wide(bytes, '\n'), find_wide(bytes, '\r'),
                              find_wide(bytes, (char)quote)};
        stopped = cut_at_stop(&block, scan, text.data + at + CSV_SCAN_BLOCK, quote);
        seen |= bytes;
        lines += (size_t)_mm_popcnt_u64(block.feeds);
        uint64_t ends = block.separators | block.feeds;
        __m512i found = _mm512_mask_compress_epi8(bytes, ends, places);
        store_offsets(out, _mm512_castsi512_si256(found), block_start);
        if (_mm_popcnt_u64(ends) > CSV_SCAN_BLOCK / 2)
            store_offsets(out + CSV_SCAN_BLOCK / 2, _mm512_extracti64x4_epi64(found, 1), block_start);
        out += _mm_popcnt_u64(ends);
        block_start = _mm512_add_epi16(block_start, _mm512_set1_epi16(CSV_SCAN_BLOCK));
    }
    scan->count = (size_t)(out - scan->marks - 1);
    scan->lines = lines;
    scan->ascii = !_mm512_movepi8_mask(seen);
}
#endif

csv_scanner *csv_scanner_from(enum csv_scan_way way)
{
#ifdef __x86_64__
    if (way <= CSV_SCAN_AVX512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2"))
        return scan_with_avx512;
    if (way <= CSV_SCAN_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return scan_with_avx2;
#endif
    (void)way;
    return scan_portably;
}
