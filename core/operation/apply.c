#include "core/operation/apply.h"

#include "core/local/table.h"
#include "core/local/table_glue.h"
#include "core/sql/export.h"

/* The options that the ALTERs would leave, or NULL if one would be refused. */
static json_t *options_after(const struct definition *definition, const json_t *alters)
{
    json_t *options = json_deep_copy(definition->options);
    for (size_t i = 0; i < json_array_size(alters); i++) {
        json_t *next = NULL;
        /* Flint changes no option of a running stream, and neither does flintop. */
        bool refused =
            options_for_alter(&next, options, json_array_get(alters, i), definition->local, NULL) < 0 ||
            (options_mode(options) == MODE_AUTO && options_mode(next) == MODE_AUTO) ||
            (definition->local &&
             mode_is_manual(options_mode(options)) == mode_is_manual(options_mode(next)));
        json_decref(options);
        options = next;
        if (refused) {
            json_decref(options);
            return NULL;
        }
    }
    return options;
}

/* Takes `alters`, and keeps them if they lead to what is wanted. */
static bool try_alters(struct drift *drift, const struct statement *wanted,
                       const struct definition *definition, json_t *alters)
{
    struct statement altered = *wanted;
    altered.options = options_after(definition, alters);
    struct differences left = differences_between(&altered, wanted, COMPARE_WITH_WANTED);
    bool works = altered.options && left.count == 0;
    drift->alters = works ? json_incref(alters) : NULL;
    differences_free(&left);
    json_decref(altered.options);
    json_decref(alters);
    return works;
}

static bool find_alters(struct drift *drift, const struct statement *wanted,
                        const struct definition *definition)
{
    bool streams = !mode_is_manual(options_mode(wanted->options));
    json_t *changed =
        json_pack("{s:s, s:s}", "auto_refresh", streams ? "true" : "false", "incremental_refresh",
                  options_mode(wanted->options) == MODE_INCREMENTAL ? "true" : "false");
    bool alterable = true;
    for (size_t i = 0; i < drift->differences.count; i++) {
        const struct difference *difference = &drift->differences.items[i];
        /* On a new checkpoint Spark reads the whole table again, into the rows that are there. */
        alterable =
            alterable && difference->is_option && difference->right &&
            (definition->local || !difference->left || !text_equal(difference->part, "checkpoint_location"));
        if (alterable)
            json_set_text(changed, difference->part, difference->right);
    }
    /* The options of a stream change by a pause and a resume. */
    alterable =
        alterable && (try_alters(drift, wanted, definition, json_pack("[O]", changed)) ||
                      (streams && try_alters(drift, wanted, definition,
                                             json_pack("[{s:s}, O]", "auto_refresh", "false", changed))));
    json_decref(changed);
    return alterable;
}

int drift_of_index(struct drift *out, const struct statement *wanted, const struct index_row *row,
                   struct error *err)
{
    struct statement stored = {0};
    json_t *checked = NULL;
    *out = (struct drift){.remedy = REMEDY_REBUILD};
    if (options_for_create(&checked, wanted->options, false, err) < 0)
        return -1;
    json_decref(checked);
    if (row && row->rebuild) {
        out->state = "half rebuilt";
    } else if (!row || row->data.presence == PRESENCE_ABSENT) {
        *out = (struct drift){.remedy = REMEDY_CREATE, .state = "missing"};
    } else if (row->data.presence == PRESENCE_UNKNOWN || row->entry_presence == PRESENCE_UNKNOWN) {
        return error_set(err, ERROR_FAILED, "it cannot be read: %s",
                         text_or(row->unreadable, "no reason given"));
    } else if (row->entry && row->entry->state == STATE_DELETED) {
        out->state = "dropped";
    } else if (export_index(&stored, row->name, row->definition, err) < 0) {
        out->state = "without a usable definition";
    } else {
        out->differences = differences_between(&stored, wanted, COMPARE_WITH_WANTED);
        out->state = out->differences.count ? "differs" : "same";
        out->remedy = !out->differences.count                     ? REMEDY_NONE
                      : find_alters(out, wanted, row->definition) ? REMEDY_ALTER
                                                                  : REMEDY_REBUILD;
    }
    statement_clear(&stored);
    return 0;
}

int drift_of_table(struct drift *out, const struct statement *wanted, const json_t *table, struct error *err)
{
    struct statement stored = {0}, arranged = {0};
    json_t *made = NULL;
    *out = (struct drift){.remedy = REMEDY_CREATE, .state = "missing"};
    /* Glue is asked once, when the table is created. */
    if (table_is_from_glue(wanted)) {
        if (table)
            *out = (struct drift){.remedy = REMEDY_NONE, .state = "same"};
        return 0;
    }
    /* By way of a table, which makes its location absolute and puts its partition columns last. */
    int rc = table_from_statement(&made, wanted, err);
    /* A statement that leaves its columns to be inferred accepts those that were. */
    if (rc == 0 && table && !json_array_size(wanted->columns)) {
        json_object_set(made, "columns", json_object_get(table, "columns"));
        json_object_set(made, "partition_count", json_object_get(table, "partition_count"));
    }
    if (rc == 0 && table)
        rc = export_table(&arranged, made, err) < 0 ? -1 : export_table(&stored, table, err);
    if (rc == 0 && table) {
        out->differences = differences_between(&stored, &arranged, COMPARE_WITH_WANTED);
        out->state = out->differences.count ? "differs" : "same";
        out->remedy = out->differences.count ? REMEDY_REBUILD : REMEDY_NONE;
    }
    statement_clear(&stored);
    statement_clear(&arranged);
    json_decref(made);
    return rc;
}

void drift_clear(struct drift *drift)
{
    differences_free(&drift->differences);
    json_decref(drift->alters);
}
