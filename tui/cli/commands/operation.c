/* flintop recover, refresh, pause, resume, repair, drop, vacuum and ack: finding their targets. */
#include <stdlib.h>

#include "core/job/job.h"
#include "core/local/registry.h"
#include "tui/cli/change.h"
#include "tui/cli/output.h"
#include "tui/cli/script.h"
#include "tui/cli/selection.h"
#include "tui/common/requests.h"

/* Whether it is a streaming job of this installation that died with the machine. One that failed by itself is
 * left for a person to look at. */
static bool died_here(const struct snapshot_row *row, const char *installation)
{
    const struct index_row *index = &row->index;
    if (!index->entry || row_mode(index) != MODE_AUTO || !index->definition->local ||
        !text_equal(index->definition->home.installation, installation))
        return false;
    if (index->entry->state == STATE_FAILED)
        return index->entry->terminated;
    /* Without its folder, as when a reboot has emptied the state folder, only its silence tells. */
    if (index->liveness == LIVENESS_UNKNOWN)
        return row->verdict.condition == CONDITION_STALE;
    return index->liveness == LIVENESS_DEAD &&
           (index->entry->state == STATE_REFRESHING || index->entry->state == STATE_RECOVERING);
}

static bool is_named_in_full(const struct text_list *operands, const char *index)
{
    bool named = false;
    for (size_t i = 0; !named && i < operands->count; i++) {
        char *name = name_sanitise(operands->items[i]);
        named = !selection_is_glob(operands->items[i]) && text_equal(name, index);
        free(name);
    }
    return named;
}

MUST_CHECK static int add_matching(struct change *change, const struct operation *operation,
                                   const struct invocation *call, struct error *err)
{
    char installation[RANDOM_ID_SIZE] = "";
    struct selection selection;
    if (call->flags[FLAG_MINE] && installation_id(installation, call->settings, false, err) < 0)
        return -1;
    if (selection_read(&selection, call, err) < 0)
        return -1;
    int rc = 0;
    const char *unmatched = selection_unmatched(&selection, call);
    char *mistake =
        unmatched ? selection_no_match_text(&selection, unmatched, ", so nothing was changed") : NULL;
    if (mistake)
        rc = error_set(err, ERROR_NOT_FOUND, "%s", mistake);
    free(mistake);
    for (size_t i = 0; rc == 0 && i < selection.count; i++) {
        const struct snapshot_row *row = selection.rows[i];
        if (call->flags[FLAG_MINE] && !died_here(row, installation))
            continue;
        struct request request = request_for_row(operation, &row->index);
        request.selected = !is_named_in_full(&call->operands, row->index.name);
        *ARRAY_PUSH(change->requests, change->count) = request;
    }
    /* "Nothing to do" would be a guess while part of the cluster cannot be read. */
    const char *blind_spot = selection_blind_spot(&selection);
    if (blind_spot && change->count == 0)
        rc = error_set(err, ERROR_FAILED, "%s", blind_spot);
    else if (blind_spot)
        output_line(stderr, "warning: there may be more: %s", blind_spot);
    selection_free(&selection);
    return rc;
}

/* Exact names need no listing of the cluster. */
static void add_named(struct change *change, const struct operation *operation, const struct invocation *call)
{
    for (size_t i = 0; i < call->operands.count; i++) {
        char *name = name_sanitise(call->operands.items[i]);
        bool repeated = false;
        for (size_t j = 0; j < change->count; j++)
            repeated = repeated || text_equal(change->requests[j].index, name);
        if (!repeated) {
            struct request *request = ARRAY_PUSH(change->requests, change->count);
            request->operation = operation;
            request->index = xstrdup(name);
            request->datasource = xstrdup(call->settings->cluster.datasource);
        }
        free(name);
    }
}

static bool needs_listing(const struct invocation *call)
{
    for (size_t i = 0; i < call->operands.count; i++)
        if (selection_is_glob(call->operands.items[i]))
            return true;
    return call->flags[FLAG_MINE] || call->flags[FLAG_FILTER];
}

MUST_CHECK static int read_ack_time(int64_t *out_ms, const struct invocation *call, struct error *err)
{
    const char *text = call->flags[FLAG_FOR];
    if (!text)
        return error_set(err, ERROR_USAGE, "ack needs --for, such as --for 8h");
    if (ack_duration_parse(out_ms, text, err) < 0)
        return error_prefix(err, "--for");
    return 0;
}

MUST_CHECK static int add_definitions(struct change *change, const struct invocation *call, struct error *err)
{
    struct script script = {0};
    int rc = script_read_definitions(&script, call, err);
    for (struct request *request = change->requests; rc == 0 && request < change->requests + change->count;
         request++) {
        for (size_t i = 0; i < script.count && !request->statement; i++) {
            char *name = script_created_name(&script.statements[i]);
            if (text_equal(name, request->index))
                struct_copy(request->statement = xcalloc(1, sizeof *request->statement), statement_members,
                            &script.statements[i]);
            free(name);
        }
        if (!request->statement)
            rc = error_set(err, ERROR_USAGE, "%s has no CREATE statement for %s", call->flags[FLAG_FILE],
                           request->index);
    }
    script_free(&script);
    return rc;
}

int operation_command(const struct invocation *call)
{
    const char *name = call->command->name;
    const struct operation *operation = operation_find(name);
    int64_t ack_ms = 0;
    struct error err;
    if (call->operands.count == 0 && !needs_listing(call))
        return output_usage(name, "%s needs an INDEX, or --filter", name);
    if (operation == &operation_ack && read_ack_time(&ack_ms, call, &err) < 0)
        return output_usage(name, "%s", err.message);

    struct change change = {0};
    if (!needs_listing(call))
        add_named(&change, operation, call);
    else if (add_matching(&change, operation, call, &err) < 0)
        return output_error(&err);
    if (change.count == 0) {
        output_line(stdout, "nothing to do: %s",
                    call->flags[FLAG_MINE] ? "this machine has no dead job" : "no index passes the filter");
        return STATUS_DONE;
    }
    for (size_t i = 0; i < change.count; i++) {
        change.requests[i].ack_ms = ack_ms;
        change.requests[i].ack_ahead = call->flags[FLAG_AHEAD] != NULL;
        change.requests[i].ack_note = xstrdup(call->flags[FLAG_NOTE]);
    }
    change.routine = operation == &operation_ack && change.count == 1;
    int status = call->flags[FLAG_FILE] && add_definitions(&change, call, &err) < 0
                     ? output_error(&err)
                     : change_make(call, &change);
    change_clear(&change);
    return status;
}
