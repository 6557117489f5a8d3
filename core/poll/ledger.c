#include "core/poll/ledger.h"

#include <stdlib.h>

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

/* The sorted _seq_no of a ledger's entries, and the sum of those before each. */
struct tally {
    int64_t *numbers;
    uint64_t *sums;
    size_t count;
};

struct answer {
    struct token error, aggregations, shards;
    bool timed_out;
    int64_t matches, hits, last_seq_no;
};

struct ledger *ledger_new(const char *name)
{
    struct ledger *ledger = xcalloc(1, sizeof *ledger);
    ledger->name = xstrdup(name);
    ledger->cursor = -1;
    return ledger;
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

static void forget(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->slots.count; i++)
        slot_free(ledger->slots.items[i].value);
    map_free(&ledger->slots);
    clear_ranges(&ledger->reads);
    clear_ranges(&ledger->probes);
    free(ledger->problem);
    ledger->problem = NULL;
    ledger->protected = false;
    ledger->cursor = -1;
}

void ledger_free(struct ledger *ledger)
{
    if (!ledger)
        return;
    forget(ledger);
    free(ledger->name);
    free(ledger);
}

void ledger_fail(struct ledger *ledger, const char *problem, bool protected)
{
    char *copy = xstrdup(problem);
    forget(ledger);
    ledger->problem = copy;
    ledger->protected = protected;
    ledger->settled = true;
}

struct slot *ledger_put(struct ledger *ledger, struct ledger_news *news, struct entry *entry)
{
    struct slot *slot = map_get(&ledger->slots, entry->id);
    bool changed = !slot || slot_replace(slot, entry);
    if (!slot) {
        slot = slot_new(entry);
        map_put(&ledger->slots, slot->id, slot);
    }
    if (changed && news && !slot->nameless)
        text_list_add(&news->changed, slot->name);
    slot->pass = ledger->pass;
    slot->unlisted = false;
    return slot;
}

void ledger_remove(struct ledger *ledger, struct ledger_news *news, struct slot *slot)
{
    if (!slot->nameless)
        text_list_add(&news->changed, slot->name);
    map_remove(&ledger->slots, slot->id);
    slot_free(slot);
}

/* Ranges are added after this, and the last of `reads` is added by open_pass. */
static void close_pass(struct ledger *ledger)
{
    clear_ranges(&ledger->reads);
    clear_ranges(&ledger->probes);
}

static void open_pass(struct ledger *ledger)
{
    add_range(&ledger->reads, ledger->cursor + 1, INT64_MAX);
    ledger->floor = 0;
    ledger->pass++;
}

void ledger_begin(struct ledger *ledger, bool whole)
{
    close_pass(ledger);
    if (whole)
        ledger->cursor = -1;
    open_pass(ledger);
    ledger->rounds = 0;
    ledger->settled = false;
}

static void scan_hits(struct answer *answer, struct ledger *ledger, struct ledger_news *news,
                      struct scanner *scanner)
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
                if (entry->id && !scanner->failed)
                    ledger_put(ledger, news, entry);
                else
                    entry_unref(entry);
            }
        }
    }
}

static void scan_answer(struct answer *answer, struct ledger *ledger, struct ledger_news *news,
                        struct scanner *scanner)
{
    for (struct token key; scan_member(&key, scanner);) {
        if (token_is(key, "hits")) {
            if (scan_object(scanner))
                scan_hits(answer, ledger, news, scanner);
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

/* Removes what this pass should have read and did not, and gives the totals of the rest. */
static struct totals sweep(struct ledger *ledger, struct ledger_news *news)
{
    struct totals totals = {0};
    for (size_t i = ledger->slots.count; i-- > 0;) {
        struct slot *slot = ledger->slots.items[i].value;
        if (slot->unlisted)
            continue;
        if (slot->pass != ledger->pass && in_ranges(&ledger->reads, slot->entry->seq_no)) {
            ledger_remove(ledger, news, slot);
        } else {
            totals.count++;
            totals.sum += (uint64_t)slot->entry->seq_no;
        }
    }
    return totals;
}

static struct tally tally_new(const struct ledger *ledger)
{
    struct tally tally = {xcalloc(ledger->slots.count, sizeof(int64_t)),
                          xcalloc(ledger->slots.count + 1, sizeof(uint64_t)), 0};
    for (size_t i = 0; i < ledger->slots.count; i++) {
        const struct slot *slot = ledger->slots.items[i].value;
        if (!slot->unlisted)
            tally.numbers[tally.count++] = slot->entry->seq_no;
    }
    qsort(tally.numbers, tally.count, sizeof *tally.numbers, compare_int64);
    for (size_t i = 0; i < tally.count; i++)
        tally.sums[i + 1] = tally.sums[i] + (uint64_t)tally.numbers[i];
    return tally;
}

static size_t tally_below(const struct tally *tally, int64_t seq_no)
{
    size_t low = 0, high = tally->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tally->numbers[middle] < seq_no)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Splits by entries held, not by width: heartbeats leave most sequence numbers unused. */
static void narrow(struct ledger *ledger, const struct tally *tally, struct range range)
{
    size_t first = tally_below(tally, range.from), count = tally_below(tally, range.to) - first;
    if (count <= FEW_ENTRIES) {
        add_range(&ledger->reads, range.from, range.to);
        return;
    }
    for (size_t part = 1; part <= PROBES_PER_SPLIT; part++) {
        int64_t to =
            part < PROBES_PER_SPLIT ? tally->numbers[first + count * part / PROBES_PER_SPLIT] : range.to;
        if (to > range.from)
            add_range(&ledger->probes, range.from, to);
        range.from = to;
    }
}

static void narrow_probes(struct ledger *ledger, const struct tally *tally, const struct ranges *probes,
                          struct token buckets)
{
    struct scanner scanner = scan_start(buckets.at);
    if (!scan_array(&scanner))
        return;
    for (size_t i = 0; i < probes->count && scan_item(&scanner); i++) {
        struct token bucket = scan_value(&scanner);
        size_t from = tally_below(tally, probes->items[i].from), to = tally_below(tally, probes->items[i].to);
        if (token_int(token_at(bucket, "doc_count"), 0) != (int64_t)(to - from) ||
            (uint64_t)token_rounded(token_at(bucket, "sum.value"), 0) != tally->sums[to] - tally->sums[from])
            narrow(ledger, tally, probes->items[i]);
    }
}

static void look_closer(struct ledger *ledger, struct token aggregations)
{
    struct ranges probed = ledger->probes;
    ledger->probes = (struct ranges){0};
    close_pass(ledger);
    struct tally tally = tally_new(ledger);
    narrow_probes(ledger, &tally, &probed, token_at(aggregations, "probes.buckets"));
    if (!ledger->reads.count && !ledger->probes.count)
        narrow(ledger, &tally, (struct range){0, ledger->cursor + 1});
    if (ledger->rounds == MOST_ROUNDS || ledger->reads.count + ledger->probes.count > MOST_RANGES) {
        close_pass(ledger);
        ledger->cursor = -1;
    }
    open_pass(ledger);
    clear_ranges(&probed);
    free(tally.numbers);
    free(tally.sums);
}

static void settle(struct ledger *ledger, struct ledger_news *news, struct token aggregations)
{
    struct totals held = sweep(ledger, news);
    int64_t highest = token_rounded(token_at(aggregations, "all.max"), -1);
    ledger->cursor = highest < 0 ? -1 : highest;
    bool agrees = held.count == token_int(token_at(aggregations, "all.count"), 0) &&
                  held.sum == (uint64_t)token_rounded(token_at(aggregations, "all.sum"), 0);
    /* After a whole read, what still differs changed between its pages, and the next poll finds it. */
    ledger->settled = agrees || ++ledger->rounds > MOST_ROUNDS;
    if (!ledger->settled)
        look_closer(ledger, aggregations);
}

char *ledger_describe_failure(struct token error)
{
    struct token causes = token_at(error, "root_cause");
    struct scanner scanner = scan_start(causes.at);
    if (causes.type == TOKEN_ARRAY && scan_array(&scanner) && scan_item(&scanner))
        error = scan_value(&scanner);
    char *type = token_text(token_at(error, "type")), *reason = token_text(token_at(error, "reason"));
    char *text = xasprintf("%s%s%s", text_or(type, "error"), reason ? ": " : "", text_or(reason, ""));
    free(type);
    free(reason);
    return text;
}

static int absorb_failure(struct ledger *ledger, struct ledger_news *news, struct token error,
                          struct error *err)
{
    char *why = ledger_describe_failure(error);
    int rc = 0;
    if (text_has_prefix(why, "index_not_found")) {
        ledger_begin(ledger, true);
        settle(ledger, news, (struct token){.at = ""});
        ledger->index.presence = PRESENCE_ABSENT;
    } else if (strstr(why, "rejected_execution") || text_has_prefix(why, "circuit_breaking")) {
        rc = error_set(err, ERROR_UNREACHABLE, "cannot read %s: %s", ledger->name, why);
    } else {
        ledger_fail(ledger, why, text_has_prefix(why, "security_exception"));
    }
    free(why);
    return rc;
}

static int64_t read_clock(struct token aggregations)
{
    struct scanner scanner = scan_start(token_at(aggregations, "clock.buckets").at);
    if (!scan_array(&scanner) || !scan_item(&scanner))
        return 0;
    return token_rounded(token_at(scan_value(&scanner), "from"), 0);
}

int ledger_absorb(struct ledger *ledger, struct ledger_news *news, struct scanner *scanner, struct error *err)
{
    struct answer answer = {.matches = -1};
    /* At first sight every entry is new, and no index need be read again for that. */
    if (scan_object(scanner))
        scan_answer(&answer, ledger, ledger->pass == 1 ? NULL : news, scanner);
    if (!scanner->failed && answer.error.type != TOKEN_MISSING)
        return absorb_failure(ledger, news, answer.error, err);
    if (scanner->failed || answer.matches < 0 || answer.aggregations.type != TOKEN_OBJECT)
        return error_set(err, ERROR_MALFORMED, "the cluster's answer for %s is not that of a search",
                         ledger->name);
    if (answer.timed_out || token_int(token_at(answer.shards, "failed"), 0) > 0) {
        ledger_fail(ledger, "some of its shards did not answer", false);
        return 0;
    }
    free(ledger->problem);
    ledger->problem = NULL;
    ledger->protected = false;
    ledger->silent = token_int(token_at(answer.aggregations, "any.doc_count"), -1) == 0;
    int64_t cluster_now_ms = read_clock(answer.aggregations);
    if (cluster_now_ms)
        news->cluster_now_ms = cluster_now_ms;
    if (answer.matches <= answer.hits) {
        settle(ledger, news, answer.aggregations);
        return 0;
    }
    if (answer.last_seq_no <= ledger->floor)
        return error_set(err, ERROR_MALFORMED, "paging through %s does not advance", ledger->name);
    /* Shards share sequence numbers, so the next page starts with this one's last. */
    ledger->floor = answer.last_seq_no;
    return 0;
}
