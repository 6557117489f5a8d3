#include "tui/dashboard/popups/targets.h"

#include "tui/common/requests.h"

struct targets targets_take(struct targets *targets)
{
    struct targets taken = *targets;
    *targets = (struct targets){0};
    return taken;
}

void targets_update_stillness(struct targets *targets, const struct index_table *table)
{
    for (size_t i = 0; i < targets->count; i++) {
        struct request *request = &targets->requests[i];
        const struct table_row *found =
            index_table_find(table, targets->cluster, request->index, request->datasource);
        const struct entry *entry = found ? found->row->index.entry : NULL;
        request->seen_still_ms = entry ? found->row->index.seen_still_ms : 0;
        if (entry)
            request->seen_seq_no = entry->seq_no;
    }
}

void targets_clear(struct targets *targets)
{
    requests_free(targets->requests, targets->count);
    *targets = (struct targets){0};
}

char *targets_title(const struct targets *targets)
{
    const struct request *first = &targets->requests[0];
    const char *verb = first->operation->name;
    char *title = NULL;
    if (targets->count > 1)
        title = xasprintf("%s %zu indices", verb, targets->count);
    else
        title = xasprintf("%s%s%s", verb, first->index ? " " : "", text_or(first->index, ""));
    title[0] = (char)(title[0] - 'a' + 'A');
    return title;
}
