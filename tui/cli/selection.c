#include "tui/cli/selection.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "core/events/lease.h"
#include "core/poll/filter.h"
#include "core/poll/lag_once.h"
#include "core/poll/poller.h"
#include "tui/cli/output.h"

bool selection_is_glob(const char *operand)
{
    return strpbrk(operand, "*?[") != NULL;
}

/* An operand is a glob or a name, as stored or as typed in SQL. */
static bool operand_names(const char *operand, const char *index)
{
    if (text_equal(operand, index))
        return true;
    if (selection_is_glob(operand))
        return fnmatch(operand, index, FNM_CASEFOLD) == 0;
    char *sanitised = name_sanitise(operand);
    bool same = text_equal(sanitised, index);
    free(sanitised);
    return same;
}

static char *stored_form(const char *operand)
{
    if (!selection_is_glob(operand))
        return name_sanitise(operand);
    char *glob = xasprintf("%s", operand);
    text_lower(glob);
    return glob;
}

bool selection_names(const struct text_list *operands, const char *index)
{
    for (size_t i = 0; i < operands->count; i++)
        if (operand_names(operands->items[i], index))
            return true;
    return operands->count == 0;
}

static bool is_meant(const struct invocation *call, const struct filter *filter,
                     const struct snapshot_row *row)
{
    return selection_names(&call->operands, row->index.name) && filter_names(filter, row);
}

struct asking {
    const struct invocation *call;
    const struct filter *filter;
};

/* Measuring takes time, so it is done only where it was asked for, or can change the answer. */
static bool needs_lag(const struct snapshot_row *row, const void *context)
{
    const struct asking *asking = context;
    const struct invocation *call = asking->call;
    if ((!call->flags[FLAG_LAG] && !row->index.lag_limit_ms) || !is_meant(call, asking->filter, row))
        return false;
    struct snapshot_row behind = *row;
    if (row->verdict.condition == CONDITION_OK)
        behind.verdict = (struct verdict){.condition = CONDITION_BEHIND, .severity = SEVERITY_WARNING};
    bool picked = filter_matches(asking->filter, row);
    return picked != filter_matches(asking->filter, &behind) ||
           (picked && (call->flags[FLAG_LAG] || call->command->monitors));
}

static void warn_of(const struct text_list *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        output_line(stderr, "warning: %s", texts->items[i]);
}

static void find_mistakes(struct selection *selection, const struct invocation *call,
                          const struct filter *filter, size_t meant)
{
    const struct snapshot *snapshot = selection->snapshot;
    const char *datasource = call->settings->cluster.datasource;
    struct text_list idle_exclusions = {0};
    if (datasource && !snapshot->row_count && !snapshot->incomplete)
        text_list_take(&selection->mistakes, xasprintf("the data source %s has no index", datasource));
    filter_find_mistakes(&selection->mistakes, &idle_exclusions, filter, snapshot);
    if (snapshot->row_count && !selection->mistakes.count && !selection_unmatched(selection, call) && !meant)
        text_list_add(&selection->mistakes, "no index has that name, table and data source together");
    warn_of(&idle_exclusions);
    text_list_free(&idle_exclusions);
}

int selection_read_quietly(struct selection *out, const struct invocation *call, bool confirmed,
                           struct error *err)
{
    struct filter *filter = NULL;
    *out = (struct selection){0};
    if (call->flags[FLAG_FILTER] && filter_parse(&filter, call->flags[FLAG_FILTER], err) < 0)
        return error_prefix(err, "--filter");
    char *glob = call->operands.count == 1 ? stored_form(call->operands.items[0]) : NULL;
    int rc = confirmed ? snapshot_read_confirmed(&out->snapshot, call->http, glob, err)
                       : snapshot_read(&out->snapshot, call->http, err);
    free(glob);
    if (rc == 0) {
        lease_add_notes(out->snapshot, call->http);
        snapshot_measure(out->snapshot, call->http, needs_lag, &(struct asking){call, filter});
        size_t meant = 0;
        out->rows = xcalloc(out->snapshot->row_count, sizeof(const struct snapshot_row *));
        for (size_t i = 0; i < out->snapshot->row_count; i++) {
            const struct snapshot_row *row = &out->snapshot->rows[i];
            if (!is_meant(call, filter, row))
                continue;
            meant++;
            out->log_blocked |=
                row->index.log_blocks && !row->verdict.acked && row->verdict.condition != CONDITION_DROPPED;
            if (filter_matches(filter, row))
                out->rows[out->count++] = row;
        }
        find_mistakes(out, call, filter, meant);
    }
    filter_free(filter);
    return rc;
}

int selection_read(struct selection *out, const struct invocation *call, struct error *err)
{
    int rc = selection_read_quietly(out, call, false, err);
    warn_of(&out->mistakes);
    return rc;
}

const char *selection_blind_spot(const struct selection *selection)
{
    const struct snapshot *snapshot = selection->snapshot;
    if (!snapshot->incomplete)
        return NULL;
    for (size_t i = 0; i < snapshot->banner_count; i++)
        if (snapshot->banners[i].kind == BANNER_UNREADABLE)
            return snapshot->banners[i].text;
    return "part of the cluster cannot be read";
}

const char *selection_unmatched(const struct selection *selection, const struct invocation *call)
{
    for (size_t i = 0; i < call->operands.count; i++) {
        bool matched = false;
        for (size_t j = 0; !matched && j < selection->snapshot->row_count; j++)
            matched = operand_names(call->operands.items[i], selection->snapshot->rows[j].index.name);
        if (!matched)
            return call->operands.items[i];
    }
    return NULL;
}

char *selection_no_match_text(const struct selection *selection, const char *operand, const char *more)
{
    char *suggestion = snapshot_suggest(selection->snapshot, operand);
    char *text = xasprintf("no index matches %s%s%s", operand, more, suggestion);
    free(suggestion);
    return text;
}

bool selection_has_banner(const struct selection *selection, const struct banner *banner)
{
    bool counts_rows = banner->kind == BANNER_FAILURES || banner->kind == BANNER_SILENCE;
    return !counts_rows || selection->count == selection->snapshot->row_count;
}

void selection_free(struct selection *selection)
{
    if (selection->snapshot)
        snapshot_unref(selection->snapshot);
    free(selection->rows);
    text_list_free(&selection->mistakes);
    *selection = (struct selection){0};
}
