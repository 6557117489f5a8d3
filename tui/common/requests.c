#include "tui/common/requests.h"

#include <stdlib.h>

struct request request_for_row(const struct operation *operation, const struct index_row *row)
{
    const struct entry *entry = row->entry;
    return (struct request){
        .operation = operation,
        .index = xstrdup(row->name),
        .datasource = xstrdup(row->datasource),
        .log = entry ? xstrdup(entry->log) : NULL,
        .entry_id = entry ? xstrdup(entry->id) : NULL,
        .seen_still_ms = row->seen_still_ms,
        .seen_seq_no = entry ? entry->seq_no : -1,
    };
}

void requests_free(struct request *requests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        request_clear(&requests[i]);
    free(requests);
}

int ack_duration_parse(int64_t *out_ms, const char *text, struct error *err)
{
    *out_ms = 0;
    return text_equal(text, "0") ? 0 : duration_parse(out_ms, text, err);
}
