#include "async-query/slots.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "async-query/api.h"
#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/memory.h"

#define LIMIT_KEY "plugins.query.executionengine.spark.refresh_job.limit"
#define DEFAULT_LIMIT 5
#define DEAD_AFTER_MINUTES 6
/* A one-shot refresh does not beat, but the SQL plugin gives its job two hours. */
#define ONE_SHOT_DEAD_AFTER_MINUTES 125
#define MOST_ENTRIES 10000

struct slots {
    long limit;
    bool limit_assumed;
    long used, promised, own, dead;
    char dead_names[API_TEXT_SIZE / 2];
};

static int read_limit(struct slots *slots, struct flintop_job *job)
{
    static const char *const layers[] = {"transient", "persistent", "defaults"};
    const char *own = job->host->lookup(&job->settings, "slots"), *text = own ? own : "";
    struct api_reply reply = {0};
    char *end;

    if (!own &&
        api_call(&reply, job, "GET", "/_cluster/settings?flat_settings=true&include_defaults=true", NULL) < 0)
        return -1;
    for (size_t i = 0; !*text && i < COUNT_OF(layers); i++)
        text = api_text(json_object_get(reply.body, layers[i]), LIMIT_KEY);
    slots->limit = strtol(text, &end, 10);
    slots->limit_assumed = end == text || *end || slots->limit < 0;
    json_decref(reply.body);
    if (slots->limit_assumed && own)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "plugin.async-query.slots must be a whole number");
    if (slots->limit_assumed)
        slots->limit = DEFAULT_LIMIT;
    return 0;
}

/* Never negative, so that an age cannot overflow. */
static json_int_t time_of(const json_t *entry, const char *key)
{
    json_int_t ms = json_integer_value(json_object_get(entry, key));

    return ms > 0 ? ms : 0;
}

static void note_dead(struct slots *slots, const char *name, json_int_t silent_ms)
{
    size_t length = strlen(slots->dead_names), room = sizeof slots->dead_names - length;

    if (strlen(name) + sizeof ", (silent for 1000000000 min), ..." < room)
        snprintf(slots->dead_names + length, room, "%s%s (silent for %lld min)", length ? ", " : "", name,
                 (long long)(silent_ms / MINUTE_MS));
    else if (length < 3 || strcmp(slots->dead_names + length - 3, "...") != 0)
        snprintf(slots->dead_names + length, room, ", ...");
    slots->dead++;
}

/* A plan that has claimed an entry will want a slot in a moment. */
static bool is_promised(const json_t *entry, json_int_t now_ms)
{
    const char *operation = api_text(entry, "flintopClaimOperation");

    return time_of(entry, "flintopClaimUntil") > now_ms && strcmp(operation, "pause") != 0 &&
           strcmp(operation, "drop") != 0 && strcmp(operation, "vacuum") != 0;
}

static void count_entry(struct slots *slots, const json_t *hit, const char *own_name)
{
    const json_t *entry = json_object_get(hit, "_source");
    json_int_t now_ms = clock_now_ms(), silent_ms = now_ms - time_of(entry, "lastUpdateTime");
    bool refreshing = strcmp(api_text(entry, "state"), "refreshing") == 0;
    bool beats = time_of(entry, "jobStartTime") != time_of(entry, "lastRefreshStartTime");
    char *decoded = base64_decode_text(api_text(hit, "_id"));
    const char *name = decoded ? decoded : api_text(hit, "_id");

    slots->used += refreshing;
    if (strcasecmp(name, own_name) == 0)
        slots->own += refreshing;
    else if (!refreshing)
        slots->promised += is_promised(entry, now_ms);
    else if (silent_ms > (json_int_t)(beats ? DEAD_AFTER_MINUTES : ONE_SHOT_DEAD_AFTER_MINUTES) * MINUTE_MS)
        note_dead(slots, name, silent_ms);
    free(decoded);
}

/* Claims cannot be searched for, so all entries are read: those in `refreshing` first, if there are too many.
 */
static int count_entries(struct slots *slots, struct flintop_job *job)
{
    json_t *search = json_pack("{s:i, s:[ssssss], s:{s:{s:{s:{s:s}}, s:{s:{s:s}}}}}", "size", MOST_ENTRIES,
                               "_source", "state", "lastUpdateTime", "jobStartTime", "lastRefreshStartTime",
                               "flintopClaimUntil", "flintopClaimOperation", "query", "bool", "filter",
                               "term", "type", "flintindexstate", "should", "term", "state", "refreshing");
    struct api_reply reply;

    int result = api_call(&reply, job, "POST",
                          "/.query_execution_request*/_search?expand_wildcards=open,hidden", search);
    if (result == 0 && reply.status != 200)
        result =
            job->host->fail(job, FLINTOP_RETRY_HELPS, "cannot count the refresh slots: %s", reply.failure);

    const json_t *hits = json_object_get(json_object_get(reply.body, "hits"), "hits");
    for (size_t i = 0; i < json_array_size(hits); i++)
        count_entry(slots, json_array_get(hits, i), job->index->name);
    json_decref(reply.body);
    json_decref(search);
    return result;
}

int slots_check(struct flintop_job *job)
{
    struct slots slots = {0};
    char text[API_TEXT_SIZE], promised[64] = "";

    if (read_limit(&slots, job) < 0 || count_entries(&slots, job) < 0)
        return -1;
    /* A restart turns auto refresh off first; any other statement is counted beside the old job. */
    if (strcmp(job->operation, "recover") != 0)
        slots.own = 0;

    long spare = slots.limit - slots.used - slots.promised;
    if (slots.promised)
        snprintf(promised, sizeof promised, ", %ld promised to plans under way", slots.promised);
    snprintf(text, sizeof text, "refresh slots: %ld of %ld used%s, %ld free%s%s%s%s", slots.used, slots.limit,
             promised, spare > 0 ? spare : 0, slots.own ? "; this index holds one and gives it up first" : "",
             slots.limit_assumed ? "; the limit could not be read, and is assumed" : "",
             slots.dead ? "; held by dead jobs: " : "", slots.dead_names);
    if (spare + slots.own > 0) {
        job->host->warn(job, "%s", text);
        return 0;
    }
    return job->host->fail(job, FLINTOP_RETRY_HELPS,
                           "it would get no slot (%s); pause or drop another index, or raise " LIMIT_KEY,
                           text);
}
