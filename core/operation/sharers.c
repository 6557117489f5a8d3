#include "core/operation/sharers.h"

#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/config/path.h"
#include "core/inspect/index_lookup.h"
#include "core/model/location.h"
#include "core/plan/forecast.h"
#include "core/store/catalog.h"

/* A template that gave a whole fleet one location must not cost a look at each index, for each plan. */
#define MOST_LOOKUPS 16

enum activity {
    ACTIVITY_DROPPED,
    ACTIVITY_IDLE,
    ACTIVITY_AT_WORK, /* or it cannot be told */
};

static enum activity activity_of(struct http_client *http, const struct forecast *forecast, const char *name)
{
    struct index_lookup lookup = {0};
    struct error unread;
    if (index_lookup_read(&lookup, http, &(struct target){.name = name}, &unread) < 0)
        return ACTIVITY_AT_WORK;
    /* One that is yet to be created has no state log, and any name will do for it here. */
    forecast_index(forecast, &lookup.row, &lookup.record, text_or(lookup.log, LOG_PREFIX), lookup.id);
    const struct index_row *row = &lookup.row;
    int64_t now_ms = forecast_now_ms(forecast, name);
    const struct entry *entry = row->entry;
    bool dropped = entry && entry->state == STATE_DELETED;
    bool at_work = entry ? entry->state == STATE_REFRESHING || state_is_transient(entry->state) ||
                               row->schedule.enabled || row_claim_left_ms(row, now_ms) > 0
                         : row->entry_presence == PRESENCE_UNKNOWN;
    index_lookup_free(&lookup);
    return dropped ? ACTIVITY_DROPPED : at_work ? ACTIVITY_AT_WORK : ACTIVITY_IDLE;
}

/* The location of each other index that overlaps `own`, by name. */
static json_t *find_overlapping(struct facts *facts, struct http_client *http, const struct request *request,
                                const char *own)
{
    /* A batch's are shared between threads, and so are not changed. */
    json_t *all = request->forecast ? json_copy(request->checkpoints) : json_incref(request->checkpoints);
    json_t *overlapping = json_object(), *location = NULL;
    const char *name = NULL;
    struct error err;
    if (!all && !text_is_empty(own) && catalog_checkpoints(&all, http, &err) < 0)
        facts->unread = xstrdup(err.message);
    if (all)
        forecast_checkpoints(request->forecast, all);
    json_object_foreach(text_is_empty(own) ? NULL : all, name, location)
    {
        if (!text_equal(name, facts->row->name) && locations_overlap(own, json_string_value(location)))
            json_object_set(overlapping, name, location);
    }
    json_decref(all);
    return overlapping;
}

/* Where the request's job would keep its checkpoint, as that would be stored; or NULL. The caller frees it.
 */
static char *own_location(const struct index_row *row, const struct settings *settings,
                          const struct request *request)
{
    const char *given =
        request->statement ? json_text_at(request->statement->options, "checkpoint_location") : NULL;
    if (!given && request->operation->auto_refresh != AUTO_REFRESH_OFF)
        return xstrdup(definition_option(row->definition, "checkpoint_location"));
    if (!location_is_relative(given))
        return xstrdup(given);
    const struct backend *backend = request->operation->creates
                                        ? backend_for_create(settings, request->forecast, request->statement)
                                        : backend_of(row->definition, row->entry);
    return backend->delegates ? xstrdup(given) : path_absolute(given, NULL);
}

void sharers_gather_worst(struct facts *facts, struct http_client *http, const struct request *request)
{
    char *own = own_location(facts->row, http_settings(http), request);
    json_t *others = find_overlapping(facts, http, request, own);
    char *own_key = location_key(text_or(own, ""));
    const char *chosen = NULL;
    struct sharer worst = {0};
    size_t lookups = 0;
    for (void *at = json_object_iter(others); at && !worst.at_work && lookups < MOST_LOOKUPS;
         at = json_object_iter_next(others, at)) {
        char *key = location_key(json_string_value(json_object_iter_value(at)));
        struct sharer other = {.same_folder = text_equal(key, own_key)};
        free(key);
        lookups += other.same_folder;
        other.at_work = other.same_folder &&
                        activity_of(http, request->forecast, json_object_iter_key(at)) == ACTIVITY_AT_WORK;
        if (!chosen || other.at_work || (other.same_folder && !worst.same_folder)) {
            chosen = json_object_iter_key(at);
            worst = other;
        }
    }
    worst.name = xstrdup(chosen);
    if (chosen)
        *ARRAY_PUSH(facts->sharers, facts->sharer_count) = worst;
    free(own_key);
    free(own);
    json_decref(others);
}

void sharers_gather_live(struct facts *facts, struct http_client *http, const struct request *request)
{
    json_t *others = find_overlapping(facts, http, request,
                                      definition_option(facts->row->definition, "checkpoint_location"));
    json_t *location = NULL;
    const char *name = NULL;
    json_object_foreach(others, name, location)
    {
        if ((request->force || !facts->sharer_count) &&
            activity_of(http, request->forecast, name) != ACTIVITY_DROPPED)
            *ARRAY_PUSH(facts->sharers, facts->sharer_count) =
                (struct sharer){.name = xstrdup(name), .location = xstrdup(json_string_value(location))};
    }
    json_decref(others);
}
