/* flintop diff. As with diff(1), 1 means that they differ, and 2 that they could not be compared. */
#include <stdlib.h>
#include <string.h>

#include "core/sql/export.h"
#include "tui/cli/drift.h"

#define STATUS_DIFFER 1
#define STATUS_TROUBLE 2

struct side {
    const char *profile;
    struct selection selection;
    struct statement *statements;
    const char **names; /* NULL once it is paired */
    size_t count;
};

int diff_fail(const struct invocation *call, const struct error *err)
{
    (void)call;
    output_error(err);
    return STATUS_TROUBLE;
}

static int diff_file(const struct invocation *call, struct output_array *array)
{
    static const char *const remedies[] = {
        [REMEDY_CREATE] = "create", [REMEDY_ALTER] = "alter", [REMEDY_REBUILD] = "rebuild"};
    struct compared_file file;
    struct error err;
    int status = compared_file_read(&file, call, &err) < 0 ? diff_fail(call, &err) : STATUS_DONE;
    for (size_t i = 0; status != STATUS_TROUBLE && i < file.count; i++) {
        const struct compared *item = &file.items[i];
        if (item->wanted && item->drift.remedy == REMEDY_NONE)
            continue;
        drift_print(stdout, array, item->name, item->drift.state, remedies[item->drift.remedy],
                    &item->drift.differences, "the cluster", "the file");
        status = STATUS_DIFFER;
    }
    compared_file_free(&file);
    return status;
}

MUST_CHECK static int read_side(struct side *side, const struct invocation *call, struct settings *settings,
                                struct error *err)
{
    struct invocation there = *call;
    there.settings = settings;
    there.http = NULL;
    side->profile = settings->profile;
    int rc =
        http_client_new(&there.http, settings, err) < 0 ? -1 : selection_read(&side->selection, &there, err);
    http_client_free(there.http);
    if (rc == 0 && selection_blind_spot(&side->selection))
        rc = error_set(err, ERROR_FAILED, "%s", selection_blind_spot(&side->selection));
    side->statements = xcalloc(side->selection.count, sizeof *side->statements);
    side->names = xcalloc(side->selection.count, sizeof(char *));
    for (size_t i = 0; rc == 0 && i < side->selection.count; i++) {
        const struct index_row *row = &side->selection.rows[i]->index;
        if (!row->rebuild && (!row->definition || (row->entry && row->entry->state == STATE_DELETED)))
            continue;
        rc = export_row(&side->statements[side->count], row, err);
        if (rc == 0)
            side->names[side->count++] = row->name;
    }
    return rc < 0 ? error_prefix(err, "profile %s", side->profile) : 0;
}

static bool is_twin(const struct statement *a, const struct statement *b, bool same_catalog)
{
    return a->kind == b->kind && name_same(a->index, b->index) &&
           name_same(a->subject.items[1], b->subject.items[1]) &&
           name_same(a->subject.items[2], b->subject.items[2]) &&
           (!same_catalog || name_same(a->subject.items[0], b->subject.items[0]));
}

/* Returns whether any pair differs. */
static bool compare_twins(struct side *left, struct side *right, bool same_catalog,
                          struct output_array *array)
{
    bool differ = false;
    for (size_t i = 0; i < left->count; i++) {
        for (size_t j = 0; left->names[i] && j < right->count; j++) {
            if (!right->names[j] || !is_twin(&left->statements[i], &right->statements[j], same_catalog))
                continue;
            struct differences found =
                differences_between(&left->statements[i], &right->statements[j], COMPARE_CLUSTERS);
            if (found.count)
                drift_print(stdout, array, left->names[i], "differs", NULL, &found, left->profile,
                            right->profile);
            differ = differ || found.count;
            differences_free(&found);
            left->names[i] = right->names[j] = NULL;
        }
    }
    return differ;
}

static int diff_profiles(const struct invocation *call, struct output_array *array)
{
    struct side sides[2] = {0};
    struct error err;
    int status = STATUS_DONE;
    if (read_side(&sides[0], call, call->profiles.items[0], &err) < 0 ||
        read_side(&sides[1], call, call->profiles.items[1], &err) < 0)
        status = diff_fail(call, &err);
    /* Catalogs of one name are paired first, in case a cluster has several. */
    for (int same_catalog = 1; status != STATUS_TROUBLE && same_catalog >= 0; same_catalog--)
        status |= compare_twins(&sides[0], &sides[1], same_catalog, array);
    for (struct side *side = sides; side < sides + COUNT_OF(sides); side++) {
        char *state = xasprintf("only in %s", text_or(side->profile, ""));
        for (size_t i = 0; i < side->count; i++) {
            if (side->names[i] && status != STATUS_TROUBLE) {
                drift_print(stdout, array, side->names[i], state, NULL, &(struct differences){0}, NULL, NULL);
                status = STATUS_DIFFER;
            }
            statement_clear(&side->statements[i]);
        }
        free(state);
        free(side->statements);
        free(side->names);
        selection_free(&side->selection);
    }
    return status;
}

int diff_command(const struct invocation *call)
{
    struct output_array elements = {0}, *array = call->flags[FLAG_JSON] ? &elements : NULL;
    if (call->profiles.count != (call->flags[FLAG_FILE] ? 1 : 2))
        return output_usage("diff", "diff needs either -f FILE, or --profiles with two names");
    int status = call->flags[FLAG_FILE] ? diff_file(call, array) : diff_profiles(call, array);
    if (array && status != STATUS_TROUBLE)
        output_array_end(array);
    return status;
}
