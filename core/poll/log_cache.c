#include "core/poll/log_cache.h"

#include <stdlib.h>

#include "core/base/quote.h"
#include "core/poll/request.h"
#include "core/store/cluster_clock.h"
#include "core/store/log.h"

/* OpenSearch's default index.max_result_window. */
#define PAGE_SIZE 10000
#define PROBES_PER_SPLIT 32
/* Reading this many entries costs less than another round of probes. */
#define FEW_ENTRIES 16
/* Beyond either, reading everything is the cheaper way. */
#define MOST_RANGES 512
#define MOST_ROUNDS 6

/* Sums are unsigned, so that absurd numbers wrap round instead of overflowing. */
struct totals {
    int64_t count;
    uint64_t sum;
};

/* The entries' _seq_no in order, with running sums, to get the totals of any range. */
struct seq_nos {
    int64_t *numbers;
    uint64_t *sums;
    size_t count;
};

struct answer {
    struct token error, aggregations, shards;
    bool timed_out;
    int64_t matches, hits, last_seq_no;
};

struct log_cache *log_cache_new(const char *name, struct log_news *news)
{
    struct log_cache *log = xmalloc(sizeof *log);
    *log = (struct log_cache){.name = xstrdup(name), .news = news, .cursor = -1};
    return log;
}

static void clear_ranges(struct ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct ranges){0};
}

static void add_range(struct ranges *ranges, int64_t from, int64_t to)
{
    *ARRAY_PUSH(ranges->items, ranges->count) = (struct range){from, to};
}

static void clear_requests(struct log_cache *log)
{
    clear_ranges(&log->reads);
    clear_ranges(&log->probes);
}

static void clear_problem(struct log_cache *log)
{
    free(log->problem);
    log->problem = NULL;
    log->protected = false;
}

static void forget(struct log_cache *log)
{
    for (size_t i = 0; i < log->entries.count; i++)
        cached_entry_free(log->entries.items[i].value);
    map_free(&log->entries);
    clear_requests(log);
    clear_problem(log);
    log->cursor = -1;
}

void log_cache_free(struct log_cache *log)
{
    forget(log);
    free(log->name);
    free(log);
}

void log_cache_fail(struct log_cache *log, const char *problem, bool protected)
{
    char *copy = xstrdup(problem);
    forget(log);
    log->problem = copy;
    log->protected = protected;
    log->current = true;
}

static struct cached_entry *put(struct log_cache *log, struct entry *entry, bool is_news)
{
    struct cached_entry *cached = map_get(&log->entries, entry->id);
    bool changed = !cached || cached_entry_replace(cached, entry);
    if (!cached) {
        cached = cached_entry_new(entry);
        map_put(&log->entries, cached->id, cached);
    }
    if (changed && is_news && !cached->nameless)
        text_list_add(&log->news->changed, cached->name);
    cached->pass = log->pass;
    cached->unsearchable = false;
    return cached;
}

struct cached_entry *log_cache_put(struct log_cache *log, struct entry *entry)
{
    return put(log, entry, true);
}

void log_cache_remove(struct log_cache *log, struct cached_entry *cached)
{
    if (!cached->nameless)
        text_list_add(&log->news->changed, cached->name);
    map_remove(&log->entries, cached->id);
    cached_entry_free(cached);
}

/* A pass reads the ranges chosen so far, and everything above the cursor. */
static void open_pass(struct log_cache *log)
{
    add_range(&log->reads, log->cursor + 1, INT64_MAX);
    log->page_start = 0;
    log->pass++;
}

void log_cache_begin(struct log_cache *log, bool whole)
{
    clear_requests(log);
    if (whole)
        log->cursor = -1;
    open_pass(log);
    log->rounds = 0;
    log->current = false;
}

static void write_reads(struct buffer *body, const struct log_cache *log)
{
    buffer_add(body, "\"post_filter\":{\"bool\":{\"should\":[");
    for (size_t i = 0; i < log->reads.count; i++) {
        const struct range *range = &log->reads.items[i];
        buffer_printf(body, "%s{\"range\":{\"_seq_no\":{\"gte\":%lld,\"lt\":%lld}}}", i ? "," : "",
                      (long long)(range->from > log->page_start ? range->from : log->page_start),
                      (long long)range->to);
    }
    buffer_add(body, "]}}");
}

static void write_probes(struct buffer *body, const struct ranges *probes)
{
    buffer_add(body, ",\"probes\":{\"range\":{\"field\":\"_seq_no\",\"ranges\":[");
    for (size_t i = 0; i < probes->count; i++)
        buffer_printf(body, "%s{\"from\":%lld,\"to\":%lld}", i ? "," : "", (long long)probes->items[i].from,
                      (long long)probes->items[i].to);
    buffer_add(body, "]},\"aggs\":{\"sum\":{\"sum\":{\"field\":\"_seq_no\"}}}}");
}

void log_cache_write_search(struct buffer *body, const struct log_cache *log, bool ask_clock)
{
    /* Copies of a shard refresh at different times. A fixed preference keeps to one of them. */
    buffer_add(body, "{\"preference\":\"flintop\",\"index\":");
    buffer_add_quoted(body, log->name);
    buffer_printf(body,
                  "}\n{\"size\":%d,\"seq_no_primary_term\":true,\"track_total_hits\":true,"
                  "\"sort\":[\"_seq_no\"],\"query\":{\"term\":{\"type\":\"" ENTRY_TYPE "\"}},",
                  PAGE_SIZE);
    write_reads(body, log);
    buffer_add(body, ",\"aggs\":{\"all\":{\"stats\":{\"field\":\"_seq_no\"}}");
    if (log->probes.count)
        write_probes(body, &log->probes);
    if (!log->entries.count)
        buffer_add(body, ",\"any\":{\"global\":{}}");
    if (ask_clock)
        buffer_add(body, "," CLOCK_AGGREGATION);
    buffer_add(body, "}}\n");
}

static void scan_hits(struct answer *answer, struct log_cache *log, struct scanner *scanner)
{
    for (struct token key; scan_member(&key, scanner);) {
        if (token_is(key, "total")) {
            answer->matches = token_int(token_at(scan_value(scanner), "value"), -1);
        } else if (!token_is(key, "hits")) {
            scan_value(scanner);
        } else if (scan_array(scanner)) {
            for (struct token type; scan_item(scanner); answer->hits++) {
                struct entry *entry = entry_scan(&type, scanner);
                answer->last_seq_no = entry->seq_no;
                /* In the first pass every entry is new, which is no reason to read its index again. */
                if (entry->id && !scanner->failed)
                    put(log, entry, log->pass > 1);
                else
                    entry_unref(entry);
            }
        }
    }
}

static void scan_answer(struct answer *answer, struct log_cache *log, struct scanner *scanner)
{
    for (struct token key; scan_member(&key, scanner);) {
        if (token_is(key, "hits")) {
            if (scan_object(scanner))
                scan_hits(answer, log, scanner);
            continue;
        }
        struct token value = scan_value(scanner);
        if (token_is(key, "error"))
            answer->error = value;
        else if (token_is(key, "aggregations"))
            answer->aggregations = value;
        else if (token_is(key, "_shards"))
            answer->shards = value;
        else if (token_is(key, "timed_out"))
            answer->timed_out = value.type == TOKEN_TRUE;
    }
}

static bool in_ranges(const struct ranges *ranges, int64_t seq_no)
{
    for (size_t i = 0; i < ranges->count; i++)
        if (seq_no >= ranges->items[i].from && seq_no < ranges->items[i].to)
            return true;
    return false;
}

/* An entry that this pass asked for and did not get is deleted. Gives the totals of the others. */
static struct totals drop_deleted(struct log_cache *log)
{
    struct totals totals = {0};
    for (size_t i = log->entries.count; i-- > 0;) {
        struct cached_entry *cached = log->entries.items[i].value;
        if (cached->unsearchable)
            continue;
        if (cached->pass != log->pass && in_ranges(&log->reads, cached->entry->seq_no)) {
            log_cache_remove(log, cached);
        } else {
            totals.count++;
            totals.sum += (uint64_t)cached->entry->seq_no;
        }
    }
    return totals;
}

static struct seq_nos seq_nos_of(const struct log_cache *log)
{
    struct seq_nos held = {xcalloc(log->entries.count, sizeof(int64_t)),
                           xcalloc(log->entries.count + 1, sizeof(uint64_t)), 0};
    for (size_t i = 0; i < log->entries.count; i++) {
        const struct cached_entry *cached = log->entries.items[i].value;
        if (!cached->unsearchable)
            held.numbers[held.count++] = cached->entry->seq_no;
    }
    qsort(held.numbers, held.count, sizeof *held.numbers, compare_int64);
    for (size_t i = 0; i < held.count; i++)
        held.sums[i + 1] = held.sums[i] + (uint64_t)held.numbers[i];
    return held;
}

static size_t count_below(const struct seq_nos *held, int64_t seq_no)
{
    size_t low = 0, high = held->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (held->numbers[middle] < seq_no)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Each part gets as many entries, not as many numbers: heartbeats leave most numbers unused. */
static void narrow(struct log_cache *log, const struct seq_nos *held, struct range range)
{
    size_t first = count_below(held, range.from), count = count_below(held, range.to) - first;
    if (count <= FEW_ENTRIES) {
        add_range(&log->reads, range.from, range.to);
        return;
    }
    for (size_t part = 1; part <= PROBES_PER_SPLIT; part++) {
        int64_t to =
            part < PROBES_PER_SPLIT ? held->numbers[first + count * part / PROBES_PER_SPLIT] : range.to;
        if (to > range.from)
            add_range(&log->probes, range.from, to);
        range.from = to;
    }
}

static void narrow_probes(struct log_cache *log, const struct seq_nos *held, const struct ranges *probes,
                          struct token buckets)
{
    struct scanner scanner = scan_start(buckets.at);
    if (!scan_array(&scanner))
        return;
    for (size_t i = 0; i < probes->count && scan_item(&scanner); i++) {
        struct token bucket = scan_value(&scanner);
        size_t from = count_below(held, probes->items[i].from), to = count_below(held, probes->items[i].to);
        if (token_int(token_at(bucket, "doc_count"), 0) != (int64_t)(to - from) ||
            (uint64_t)token_rounded(token_at(bucket, "sum.value"), 0) != held->sums[to] - held->sums[from])
            narrow(log, held, probes->items[i]);
    }
}

static void locate_difference(struct log_cache *log, struct token aggregations)
{
    struct ranges probed = log->probes;
    log->probes = (struct ranges){0};
    clear_requests(log);
    struct seq_nos held = seq_nos_of(log);
    narrow_probes(log, &held, &probed, token_at(aggregations, "probes.buckets"));
    if (!log->reads.count && !log->probes.count)
        narrow(log, &held, (struct range){0, log->cursor + 1});
    if (log->rounds == MOST_ROUNDS || log->reads.count + log->probes.count > MOST_RANGES) {
        clear_requests(log);
        log->cursor = -1;
    }
    open_pass(log);
    clear_ranges(&probed);
    free(held.numbers);
    free(held.sums);
}

static void finish_pass(struct log_cache *log, struct token aggregations)
{
    struct totals held = drop_deleted(log);
    int64_t highest = token_rounded(token_at(aggregations, "all.max"), -1);
    log->cursor = highest < 0 ? -1 : highest;
    bool agrees = held.count == token_int(token_at(aggregations, "all.count"), 0) &&
                  held.sum == (uint64_t)token_rounded(token_at(aggregations, "all.sum"), 0);
    /* After a whole read, what still differs changed between its pages, and the next poll finds it. */
    log->current = agrees || ++log->rounds > MOST_ROUNDS;
    if (!log->current)
        locate_difference(log, aggregations);
}

MUST_CHECK static int take_failure(struct log_cache *log, struct token error, struct error *err)
{
    char *type = token_text(token_at(item_root_cause(error), "type")), *why = item_describe_failure(error);
    int rc = 0;
    if (text_equal(type, "index_not_found_exception")) {
        log_cache_begin(log, true);
        finish_pass(log, (struct token){.at = ""});
        log->index.presence = PRESENCE_ABSENT;
    } else if (text_has_suffix(type, "rejected_execution_exception") ||
               text_equal(type, "circuit_breaking_exception")) {
        rc = error_set(err, ERROR_UNREACHABLE, "cannot read %s: %s", log->name, why);
    } else {
        log_cache_fail(log, why, text_equal(type, "security_exception"));
    }
    free(why);
    free(type);
    return rc;
}

static int64_t read_clock(struct token aggregations)
{
    struct scanner scanner = scan_start(token_at(aggregations, "clock.buckets").at);
    if (!scan_array(&scanner) || !scan_item(&scanner))
        return 0;
    return token_rounded(token_at(scan_value(&scanner), "from"), 0);
}

int log_cache_take_answer(struct log_cache *log, struct scanner *scanner, struct error *err)
{
    struct answer answer = {.matches = -1};
    if (scan_object(scanner))
        scan_answer(&answer, log, scanner);
    if (!scanner->failed && answer.error.type != TOKEN_MISSING)
        return take_failure(log, answer.error, err);
    if (scanner->failed || answer.matches < 0 || answer.aggregations.type != TOKEN_OBJECT)
        return error_set(err, ERROR_MALFORMED, "the cluster's answer for %s is not that of a search",
                         log->name);
    if (answer.timed_out || token_int(token_at(answer.shards, "failed"), 0) > 0) {
        log_cache_fail(log, "some of its shards did not answer", false);
        return 0;
    }
    clear_problem(log);
    log->looks_empty = token_int(token_at(answer.aggregations, "any.doc_count"), -1) == 0;
    int64_t cluster_now_ms = read_clock(answer.aggregations);
    if (cluster_now_ms)
        log->news->cluster_now_ms = cluster_now_ms;
    if (answer.matches <= answer.hits) {
        finish_pass(log, answer.aggregations);
        return 0;
    }
    if (answer.last_seq_no <= log->page_start)
        return error_set(err, ERROR_MALFORMED, "paging through %s does not advance", log->name);
    /* Shards share sequence numbers, so the next page starts with this one's last. */
    log->page_start = answer.last_seq_no;
    return 0;
}
