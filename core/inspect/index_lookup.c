#include "core/inspect/index_lookup.h"

#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/job/job.h"
#include "core/local/registry.h"
#include "core/model/freshness.h"
#include "core/store/catalog.h"
#include "core/store/cluster_clock.h"
#include "core/store/datasources.h"
#include "core/store/document.h"
#include "core/store/schedule.h"

/* Want of permission leaves a fact unknown; any other error ends the lookup. */
static int tolerate(struct index_lookup *lookup, int rc, const struct error *err)
{
    if (rc == 0 || err->kind != ERROR_FORBIDDEN)
        return rc;
    if (!lookup->unreadable)
        lookup->unreadable = xstrdup(err->message);
    return 0;
}

MUST_CHECK static int read_data(struct index_lookup *lookup, struct http_client *http, struct error *err)
{
    struct index_row *row = &lookup->row;
    definition_unref(row->definition);
    row->definition = NULL;
    row->data = (struct data_index){.docs = -1, .bytes = -1};
    return tolerate(lookup, catalog_read(&row->data, &row->definition, http, lookup->name, err), err);
}

/* A copy of an index keeps the original's latestId, and must not be mistaken for it. */
static bool id_is_of_another_index(struct http_client *http, const char *name, const char *id)
{
    char *owner = name_from_entry_id(id);
    struct data_index data = {0};
    struct error ignored;
    bool other = owner && !text_equal(owner, name) &&
                 (catalog_read(&data, NULL, http, owner, &ignored) < 0 || data.presence != PRESENCE_ABSENT);
    free(owner);
    return other;
}

/* The ids that its entry may have. The last is the one that Flint would compute today. */
static void list_ids(struct text_list *ids, const struct index_lookup *lookup, struct http_client *http,
                     const struct target *target)
{
    const struct definition *definition = lookup->row.definition;
    const char *named = text_or(target->id, definition ? definition->latest_id : NULL);
    char *computed = name_to_entry_id(lookup->name);
    if (!text_is_empty(named) && !text_equal(named, computed) &&
        !id_is_of_another_index(http, lookup->name, named))
        text_list_add(ids, named);
    text_list_take(ids, computed);
}

static char *expected_log(const struct index_lookup *lookup, const struct target *target)
{
    if (target->log)
        return xstrdup(target->log);
    if (target->datasource)
        return name_of_log(target->datasource);
    char *catalog = definition_catalog(lookup->row.definition);
    char *log = catalog ? name_of_log(catalog) : NULL;
    free(catalog);
    return log;
}

/* Every state log is asked: a data source need not be named like the table's catalog. */
MUST_CHECK static int fetch_candidates(json_t **out, json_t *logs, struct http_client *http,
                                       const struct text_list *ids, struct error *err)
{
    json_t *wanted = json_array();
    for (void *log = json_object_iter(logs); log; log = json_object_iter_next(logs, log))
        for (size_t i = 0; i < ids->count; i++)
            json_array_append_new(wanted, json_pack("{s:s, s:o}", "_index", json_object_iter_key(log), "_id",
                                                    json_text(ids->items[i])));
    if (json_array_size(wanted))
        return document_get_many(out, http, wanted, err);
    *out = wanted;
    return 0;
}

static bool is_empty_entry(const json_t *candidate)
{
    return state_parse(json_text_at(candidate, "_source.state")) == STATE_EMPTY;
}

/* Given the wrong data source, Flint leaves an empty entry in that state log: a twin of the real one. If
 * there are both kinds, this keeps the real entries, or with `keep_empty` one empty entry. */
static void drop_twins(json_t *candidates, bool keep_empty)
{
    size_t real = 0, empty = 0;
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *candidate = json_array_get(candidates, i);
        empty += is_empty_entry(candidate);
        real += json_at(candidate, "_source") && !is_empty_entry(candidate);
    }
    for (size_t i = real && empty ? json_array_size(candidates) : 0; i-- > 0;) {
        const json_t *candidate = json_array_get(candidates, i);
        if (is_empty_entry(candidate) ? !keep_empty || --empty > 0 : keep_empty)
            json_array_remove(candidates, i);
    }
}

/* `pinned`: the caller named the state log, so no other will do. */
MUST_CHECK static int choose_entry(struct index_lookup *lookup, const json_t *candidates, bool pinned,
                                   struct error *err)
{
    const json_t *own = NULL;
    const json_t *other = NULL;
    const json_t *unread = NULL;
    bool several = false;
    for (size_t i = json_array_size(candidates); i-- > 0;) {
        const json_t *candidate = json_array_get(candidates, i);
        const char *log = json_text_at(candidate, "_index");
        int found = document_found(candidate, err);
        if (found > 0 && text_equal(log, lookup->log)) {
            own = candidate;
        } else if (found > 0) {
            several = several || (other && !text_equal(log, json_text_at(other, "_index")));
            other = candidate;
        } else if (found < 0 && (!pinned || text_equal(log, lookup->log))) {
            unread = candidate;
        }
    }
    if (!pinned && (several || (own && other)))
        return error_set(err, ERROR_REFUSED,
                         "several data sources have an entry for it: name one with --datasource");
    if (own || (other && !pinned))
        lookup->record = record_new(own ? own : other);
    else if (unread)
        return document_found(unread, err);
    else if (other && lookup->row.data.presence == PRESENCE_PRESENT)
        return error_set(err, ERROR_REFUSED, "its entry is in another data source: use --datasource '%s'",
                         log_datasource(text_or(json_text_at(other, "_index"), LOG_PREFIX)));
    return 0;
}

/* Takes the records of rebuilds out of the candidates. With nothing else left of the index, one says where it
 * belongs. */
static void take_rebuild(struct index_lookup *lookup, json_t *candidates, const char *record_id)
{
    for (size_t i = json_array_size(candidates); i-- > 0;) {
        const json_t *candidate = json_array_get(candidates, i);
        if (!text_equal(json_text_at(candidate, "_id"), record_id))
            continue;
        struct entry *record = json_at(candidate, "_source") ? entry_new(candidate) : NULL;
        if (record && record->rebuild.index && !lookup->row.rebuild)
            lookup->row.rebuild = entry_ref(record);
        entry_unref(record);
        json_array_remove(candidates, i);
    }
    if (lookup->row.rebuild && !lookup->log)
        lookup->log = xstrdup(lookup->row.rebuild->log);
}

static void take_entry_place(struct index_lookup *lookup)
{
    free(lookup->log);
    free(lookup->id);
    lookup->log = xstrdup(lookup->record.entry->log);
    lookup->id = xstrdup(lookup->record.entry->id);
}

MUST_CHECK static int read_entry(struct index_lookup *lookup, struct http_client *http,
                                 const struct target *target, struct error *err)
{
    struct text_list ids = {0};
    list_ids(&ids, lookup, http, target);
    free(lookup->id);
    free(lookup->log);
    lookup->id = xstrdup(ids.items[ids.count - 1]);
    lookup->log = expected_log(lookup, target);
    text_list_take(&ids, rebuild_record_id(lookup->name));

    json_t *logs = NULL;
    json_t *candidates = NULL;
    int rc = log_list(&logs, http, err);
    if (rc < 0 && err->kind == ERROR_FORBIDDEN && lookup->log) {
        logs = json_object();
        rc = 0;
    }
    /* By its exact name too, since a wildcard leaves out what this user may not see. */
    if (rc == 0 && lookup->log && !json_object_get(logs, lookup->log))
        json_object_set_new(logs, lookup->log, json_null());
    if (rc == 0)
        rc = fetch_candidates(&candidates, logs, http, &ids, err);
    if (rc == 0)
        take_rebuild(lookup, candidates, ids.items[ids.count - 1]);
    bool pinned = target->log || target->datasource;
    if (rc == 0 && !pinned)
        drop_twins(candidates, target->prefers_twin);
    if (rc == 0)
        rc = choose_entry(lookup, candidates, pinned, err);
    if (rc == 0 && lookup->record.entry)
        take_entry_place(lookup);
    else if (rc == 0 && lookup->log)
        rc = log_check_visible(http, lookup->log, err);
    if (rc == 0) {
        lookup->row.entry_presence = lookup->record.entry ? PRESENCE_PRESENT : PRESENCE_ABSENT;
        if (lookup->log)
            lookup->row.log_blocks = catalog_parse_index(json_object_get(logs, lookup->log)).blocks;
    }
    json_decref(candidates);
    json_decref(logs);
    text_list_free(&ids);
    return tolerate(lookup, rc, err);
}

/* A job writes its last state before it lets go of its lock, so a dead job's entry is read once more. */
MUST_CHECK static int read_liveness(struct index_lookup *lookup, struct http_client *http, struct error *err)
{
    char installation[RANDOM_ID_SIZE] = "";
    const struct entry *entry = lookup->record.entry;
    if (!entry || !entry->job.home)
        return 0;
    if (installation_id(installation, http_settings(http), false, err) < 0)
        return -1;
    lookup->row.liveness = job_liveness(http_settings(http), installation, entry);
    if (lookup->row.liveness != LIVENESS_DEAD ||
        (entry->state != STATE_REFRESHING && !state_is_transient(entry->state)))
        return 0;
    struct record again;
    if (log_read(&again, http, lookup->log, lookup->id, err) < 0)
        return -1;
    if (!again.entry || again.entry->seq_no != entry->seq_no)
        lookup->row.liveness = LIVENESS_UNKNOWN;
    record_clear(&lookup->record);
    lookup->record = again;
    lookup->row.entry_presence = again.entry ? PRESENCE_PRESENT : PRESENCE_ABSENT;
    return 0;
}

MUST_CHECK static int read_schedule(struct index_lookup *lookup, struct http_client *http, struct error *err)
{
    struct index_row *row = &lookup->row;
    if (!backend_of(row->definition, NULL)->has_schedules) {
        row->schedule.presence = PRESENCE_ABSENT;
        return 0;
    }
    int rc = schedule_read(&row->schedule, http, lookup->name, err);
    return row_mode(row) == MODE_SCHEDULED ? tolerate(lookup, rc, err) : 0;
}

MUST_CHECK static int read_all(struct index_lookup *lookup, struct http_client *http,
                               const struct target *target, struct error *err)
{
    struct index_row *row = &lookup->row;
    if (read_data(lookup, http, err) < 0 || read_entry(lookup, http, target, err) < 0 ||
        read_liveness(lookup, http, err) < 0)
        return -1;
    /* Either half is missing only if it is still so after the other was seen. */
    bool whole = lookup->record.entry && row->definition;
    enum presence at_first = lookup->row.data.presence;
    if (!whole && read_data(lookup, http, err) < 0)
        return -1;
    bool appeared = at_first != PRESENCE_PRESENT && lookup->row.data.presence == PRESENCE_PRESENT;
    if (appeared && !lookup->record.entry &&
        (read_entry(lookup, http, target, err) < 0 || read_liveness(lookup, http, err) < 0))
        return -1;
    if (row->data.presence == PRESENCE_PRESENT)
        catalog_measure(&row->data, http, lookup->name);
    if (lookup->record.entry)
        row->clock_offset_ms = cluster_clock_offset_ms(http, lookup->log);
    return read_schedule(lookup, http, err);
}

static bool has_disabled_source(const struct index_row *row, struct http_client *http)
{
    struct text_list disabled = {0};
    struct error unanswered;
    bool found = datasources_may_manage(row) &&
                 datasources_read_disabled(&disabled, http, true, &unanswered) == 0 &&
                 text_list_has(&disabled, row->datasource);
    text_list_free(&disabled);
    return found;
}

int index_lookup_read(struct index_lookup *out, struct http_client *http, const struct target *target,
                      struct error *err)
{
    struct index_lookup lookup = {.name = name_sanitise(target->name)};
    if (read_all(&lookup, http, target, err) < 0) {
        index_lookup_free(&lookup);
        return -1;
    }
    lookup.datasource = lookup.log ? xstrdup(log_datasource(lookup.log)) : NULL;
    lookup.row.name = lookup.name;
    lookup.row.datasource = lookup.datasource;
    lookup.row.unreadable = lookup.unreadable;
    lookup.row.entry = lookup.record.entry;
    lookup.row.source_disabled = has_disabled_source(&lookup.row, http);
    *out = lookup;
    return 0;
}

void index_lookup_ask_manager(struct index_lookup *lookup, struct http_client *http, bool with_link)
{
    struct index_row *row = &lookup->row;
    struct record since = {0};
    struct error err;
    if (!row->entry)
        return;
    backend_ask_jobs(&row->jobs, http_settings(http), row, 1, with_link);
    /* A job may have written its last, and ended, after the entry was read. */
    if (row_job_has_ended(row) && (log_read(&since, http, row->entry->log, row->entry->id, &err) < 0 ||
                                   !since.entry || since.entry->last_update_ms != row->entry->last_update_ms))
        job_report_clear(&row->jobs->current);
    record_clear(&since);
}

void index_lookup_free(struct index_lookup *lookup)
{
    job_reports_unref(lookup->row.jobs);
    freshness_unref(lookup->row.freshness);
    definition_unref(lookup->row.definition);
    entry_unref(lookup->row.rebuild);
    record_clear(&lookup->record);
    free(lookup->log);
    free(lookup->id);
    free(lookup->name);
    free(lookup->datasource);
    free(lookup->unreadable);
    *lookup = (struct index_lookup){0};
}
