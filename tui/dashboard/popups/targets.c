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
    json_t *by_name = json_object();
    for (size_t i = 0; i < targets->count; i++) {
        targets->requests[i].seen_still_ms = 0;
        if (targets->requests[i].index)
            json_object_set_new_nocheck(by_name, targets->requests[i].index, json_integer((json_int_t)i));
    }
    for (size_t i = 0; i < index_table_size(table); i++) {
        const struct index_row *row = &table->snapshot->rows[i].index;
        const json_t *position = json_object_get(by_name, row->name);
        struct request *request = position ? &targets->requests[json_integer_value(position)] : NULL;
        if (!request || !row->entry ||
            (request->datasource && !text_equal(request->datasource, row->datasource)))
            continue;
        request->seen_still_ms = row->seen_still_ms;
        request->seen_seq_no = row->entry->seq_no;
    }
    json_decref(by_name);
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
