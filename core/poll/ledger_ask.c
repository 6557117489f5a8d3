/* The text of a ledger's next search. */
#include "core/poll/ledger.h"

#include <stdlib.h>

#include "core/store/log.h"

/* OpenSearch's default index.max_result_window. */
#define PAGE_SIZE 10000

static void ask_reads(struct buffer *body, const struct ledger *ledger)
{
    buffer_add(body, "\"post_filter\":{\"bool\":{\"should\":[");
    for (size_t i = 0; i < ledger->reads.count; i++) {
        const struct range *range = &ledger->reads.items[i];
        buffer_printf(body, "%s{\"range\":{\"_seq_no\":{\"gte\":%lld,\"lt\":%lld}}}", i ? "," : "",
                      (long long)(range->from > ledger->floor ? range->from : ledger->floor),
                      (long long)range->to);
    }
    buffer_add(body, "]}}");
}

static void ask_probes(struct buffer *body, const struct ranges *probes)
{
    buffer_add(body, ",\"probes\":{\"range\":{\"field\":\"_seq_no\",\"ranges\":[");
    for (size_t i = 0; i < probes->count; i++)
        buffer_printf(body, "%s{\"from\":%lld,\"to\":%lld}", i ? "," : "", (long long)probes->items[i].from,
                      (long long)probes->items[i].to);
    buffer_add(body, "]},\"aggs\":{\"sum\":{\"sum\":{\"field\":\"_seq_no\"}}}}");
}

void ledger_ask(struct buffer *body, const struct ledger *ledger, bool ask_clock)
{
    /* One preference keeps to one copy of each shard: copies refresh at different times. */
    json_t *header = json_pack("{s:o, s:s}", "index", json_text(ledger->name), "preference", "flintop");
    char *line = json_compact(header);
    buffer_printf(body,
                  "%s\n{\"size\":%d,\"seq_no_primary_term\":true,\"track_total_hits\":true,"
                  "\"sort\":[\"_seq_no\"],\"query\":{\"term\":{\"type\":\"" ENTRY_TYPE "\"}},",
                  line, PAGE_SIZE);
    free(line);
    json_decref(header);
    ask_reads(body, ledger);
    buffer_add(body, ",\"aggs\":{\"all\":{\"stats\":{\"field\":\"_seq_no\"}}");
    if (ledger->probes.count)
        ask_probes(body, &ledger->probes);
    if (!ledger->slots.count)
        buffer_add(body, ",\"any\":{\"global\":{}}");
    if (ask_clock)
        buffer_add(body, "," CLOCK_AGGREGATION);
    buffer_add(body, "}}\n");
}
