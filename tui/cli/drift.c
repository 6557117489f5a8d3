#include "tui/cli/drift.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/local/table.h"
#include "tui/cli/script.h"

static bool is_wanted(const struct invocation *call, const char *name)
{
    for (size_t i = 0; i < call->operands.count; i++)
        if (fnmatch(call->operands.items[i], name, 0) == 0)
            return true;
    return call->operands.count == 0;
}

static const struct index_row *find_row(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->row_count; i++)
        if (text_equal(snapshot->rows[i].index.name, name))
            return &snapshot->rows[i].index;
    return NULL;
}

static bool has_wanted_index(const struct script *script, const struct invocation *call, const char *table)
{
    bool found = call->operands.count == 0;
    for (size_t i = 0; i < script->count && !found; i++) {
        char *subject = statement_subject(&script->statements[i]),
             *name = script_created_name(&script->statements[i]);
        found =
            script->statements[i].verb == VERB_CREATE && name_same(subject, table) && is_wanted(call, name);
        free(name);
        free(subject);
    }
    return found;
}

MUST_CHECK static int compare(struct compared *item, const struct compared_file *file,
                              const struct settings *settings, struct error *err)
{
    if (item->wanted->verb == VERB_CREATE) {
        item->row = find_row(file->selection.snapshot, item->name);
        return drift_of_index(&item->drift, item->wanted, item->row, err);
    }
    json_t *table = NULL;
    if (table_load(&table, settings, item->name, err) < 0 && err->kind != ERROR_NOT_FOUND)
        return -1;
    int rc = drift_of_table(&item->drift, item->wanted, table, err);
    json_decref(table);
    return rc;
}

/* Only in the catalogs that the file speaks of. */
static void add_left_out(struct compared_file *file, const struct index_row *row)
{
    char *catalog = definition_catalog(row->definition);
    bool in_scope = false, listed = false;
    for (size_t i = 0; i < file->script.count; i++)
        in_scope = in_scope || name_same(file->script.statements[i].subject.items[0], catalog);
    for (size_t i = 0; i < file->count; i++)
        listed = listed || text_equal(file->items[i].name, row->name);
    if (in_scope && !listed && !(row->entry && row->entry->state == STATE_DELETED))
        *ARRAY_PUSH(file->items, file->count) =
            (struct compared){.name = xstrdup(row->name), .row = row, .drift.state = "not in the file"};
    free(catalog);
}

int compared_file_read(struct compared_file *out, const struct invocation *call, struct error *err)
{
    /* An operand may name what is only in the file, which is no mistake. */
    struct invocation everything = *call;
    everything.operands = (struct text_list){0};
    *out = (struct compared_file){0};
    if (script_read_definitions(&out->script, call, err) < 0 ||
        selection_read(&out->selection, &everything, err) < 0)
        return -1;
    if (selection_blind_spot(&out->selection))
        return error_set(err, ERROR_FAILED, "the cluster cannot be compared: %s",
                         selection_blind_spot(&out->selection));
    const char *datasource = call->settings->cluster.datasource;
    /* Tables first, since an index is local only if its table is there. */
    for (int tables = 1; tables >= 0; tables--) {
        for (struct statement *wanted = out->script.statements;
             wanted < out->script.statements + out->script.count; wanted++) {
            char *name = script_created_name(wanted);
            if ((wanted->verb == VERB_CREATE_TABLE) != tables ||
                !(tables ? has_wanted_index(&out->script, call, name) : is_wanted(call, name))) {
                free(name);
                continue;
            }
            struct compared *item = ARRAY_PUSH(out->items, out->count);
            *item = (struct compared){.name = name, .wanted = wanted};
            if (datasource && !tables && !name_same(datasource, wanted->subject.items[0]) &&
                !find_row(out->selection.snapshot, name))
                return error_set(err, ERROR_USAGE, "%s is not in the data source %s", name, datasource);
            if (compare(item, out, call->settings, err) < 0)
                return error_prefix(err, "%s", name);
        }
    }
    for (size_t i = 0; i < out->selection.count; i++)
        if (is_wanted(call, out->selection.rows[i]->index.name))
            add_left_out(out, &out->selection.rows[i]->index);
    return out->count ? 0
                      : error_set(err, ERROR_NOT_FOUND, "nothing in the file or the cluster matches %s",
                                  call->operands.items[0]);
}

void compared_file_free(struct compared_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->items[i].name);
        drift_clear(&file->items[i].drift);
    }
    free(file->items);
    selection_free(&file->selection);
    script_free(&file->script);
}

void drift_print(FILE *to, struct output_array *array, const char *name, const char *state,
                 const char *remedy, const struct differences *differences, const char *left,
                 const char *right)
{
    json_t *parts = json_array();
    if (!array)
        output_line(to, "%s: %s%s%s", name, state, remedy ? "; apply would " : "", text_or(remedy, ""));
    for (const struct difference *one = differences->items; one != differences->items + differences->count;
         one++) {
        json_array_append_new(parts, json_pack("{s:o, s:o, s:o}", "part", json_text(one->part), "left",
                                               json_text(one->left), "right", json_text(one->right)));
        if (!array) {
            output_line(to, "  - %s in %s: %s", one->part, left, text_or(one->left, "(none)"));
            output_line(to, "  + %s in %s: %s", one->part, right, text_or(one->right, "(none)"));
        }
    }
    if (array)
        output_array_add(array,
                         json_pack("{s:o, s:o, s:o, s:O}", "name", json_text(name), "state", json_text(state),
                                   "remedy", json_text(remedy), "differences", parts));
    json_decref(parts);
}
