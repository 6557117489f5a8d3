#include "core/poll/poller.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/local/registry.h"
#include "core/model/freshness.h"
#include "core/poll/confirm.h"
#include "core/poll/heartbeat_history.h"
#include "core/poll/publish.h"
#include "core/store/datasources.h"

/* A change met while confirming needs confirming in turn; a busy cluster must not keep a poll going. */
#define MOST_CONFIRMATIONS 4

struct poller {
    struct cluster_reader cluster;
    struct join_facts facts;
    struct join join;
    uint64_t digest; /* of the last snapshot */
};

struct poller *poller_new(struct http_client *http, bool watching)
{
    const struct settings *settings = http_settings(http);
    struct poller *poller = xcalloc(1, sizeof *poller);
    cluster_reader_init(&poller->cluster, (struct poll_client){http, watching});
    poller->facts = (struct join_facts){.settings = settings,
                                        .limits = limits_from_settings(settings),
                                        .causes = team_causes_new(settings->causes),
                                        .jobs = job_cycle_new(settings, watching),
                                        .needs_resync = true};
    return poller;
}

int poller_measure_lag(struct poller *poller, struct error *err)
{
    const struct settings *settings = poller->facts.settings;
    return settings->lag.budget ? lag_cycle_start(&poller->facts.lag, settings, err) : 0;
}

void poller_free(struct poller *poller)
{
    if (!poller)
        return;
    lag_cycle_free(poller->facts.lag);
    join_clear(&poller->join);
    cluster_reader_clear(&poller->cluster);
    team_causes_unref(poller->facts.causes);
    text_list_free(&poller->facts.disabled_sources);
    job_cycle_free(poller->facts.jobs);
    free(poller);
}

void poller_select(struct poller *poller, const char *index)
{
    job_cycle_select(poller->facts.jobs, index);
}

MUST_CHECK static int join_and_confirm(struct poller *poller, struct error *err)
{
    struct cluster_reader *cluster = &poller->cluster;
    bool learnt = true;
    for (int round = 0; learnt; round++) {
        if (index_reader_reread(&cluster->indices, &cluster->logs.news.changed, err) < 0)
            return -1;
        join_rows(&poller->join, cluster, &poller->facts);
        if (round == MOST_CONFIRMATIONS)
            break;
        if (confirm_rows(&learnt, cluster, &poller->join, err) < 0)
            return -1;
    }
    return 0;
}

/* True if the rows must be joined again. Without an answer, what was last known still holds. */
static bool read_disabled_sources(struct poller *poller)
{
    struct text_list *disabled = &poller->facts.disabled_sources;
    bool managed = false, had_some = disabled->count > 0;
    for (size_t i = 0; i < poller->join.count && !managed; i++)
        managed = datasources_may_manage(&poller->join.rows[i].index);
    struct error unanswered;
    return managed &&
           datasources_read_disabled(disabled, poller->cluster.client.http, true, &unanswered) == 0 &&
           (had_some || disabled->count);
}

/* An ack ends with its condition. A block leaves no trace in the entry, so its end must be remembered. */
static void expire_acks(const struct join *join)
{
    for (size_t i = 0; i < join->count; i++) {
        struct cached_entry *cached = join->origins[i].entry;
        if (cached && cached->entry->ack.condition && !text_equal(cached->entry->ack.condition, ACK_ANY) &&
            join->rows[i].verdict.condition == CONDITION_OK && !row_awaits_measurement(&join->rows[i].index))
            cached->expired_ack_ms = cached->entry->ack.until_ms;
    }
}

int poller_poll(struct snapshot **out, struct poller *poller, bool thorough, struct error *err)
{
    struct cluster_reader *cluster = &poller->cluster;
    struct join_facts *facts = &poller->facts;
    int64_t began_ms = clock_now_ms();
    /* This machine may get its id while we watch. Without one, it knows no job's lock. */
    struct error ignored;
    if (!*facts->installation && installation_id(facts->installation, facts->settings, false, &ignored) < 0)
        *facts->installation = '\0';
    if (facts->lag)
        lag_cycle_collect(facts->lag);
    if (cluster_reader_update(cluster, thorough || facts->needs_resync, err) < 0 ||
        join_and_confirm(poller, err) < 0 ||
        (job_cycle_turn(facts->jobs, poller->join.rows, poller->join.count) &&
         join_and_confirm(poller, err) < 0)) {
        facts->needs_resync = true;
        poller->digest = 0;
        return -1;
    }
    if (cluster->slow_cycle && read_disabled_sources(poller))
        join_rows(&poller->join, cluster, facts);
    if (!facts->previous_poll_ms && heartbeat_history_update(&poller->join, &cluster->logs))
        join_rows(&poller->join, cluster, facts);
    expire_acks(&poller->join);
    if (facts->lag)
        lag_cycle_offer(facts->lag, poller->join.rows, poller->join.count, thorough);
    *out = publish_snapshot(&poller->digest, &poller->join, cluster, facts->causes);
    facts->needs_resync = false;
    facts->previous_poll_ms = began_ms;
    return 0;
}

int snapshot_read(struct snapshot **out, struct http_client *http, struct error *err)
{
    struct poller *poller = poller_new(http, false);
    int rc = poller_poll(out, poller, true, err);
    poller_free(poller);
    return rc;
}

static bool may_be_stuck(struct index_row row, const struct limits *limits, int64_t now_ms)
{
    row.confirmed_still = true;
    return row_is_untimed(&row) && row_judge(&row, limits, now_ms).condition == CONDITION_STUCK;
}

static bool had_same_entry(const struct snapshot *before, const struct entry *entry)
{
    for (size_t i = 0; i < before->row_count; i++) {
        const struct entry *old = before->rows[i].index.entry;
        if (old && old->seq_no == entry->seq_no && old->primary_term == entry->primary_term &&
            text_equal(old->id, entry->id) && text_equal(old->log, entry->log))
            return true;
    }
    return false;
}

static void mark_stuck_rows(struct snapshot *after, const struct snapshot *before,
                            const struct limits *limits)
{
    for (struct snapshot_row *row = after->rows; row < after->rows + after->row_count; row++) {
        if (may_be_stuck(row->index, limits, after->taken_ms) && had_same_entry(before, row->index.entry)) {
            row->index.confirmed_still = true;
            row->verdict = row_judge(&row->index, limits, after->taken_ms);
        }
    }
    snapshot_arrange(after);
}

int snapshot_read_confirmed(struct snapshot **out, struct http_client *http, const char *glob,
                            struct error *err)
{
    struct snapshot *first = NULL;
    if (snapshot_read(&first, http, err) < 0)
        return -1;
    struct limits limits = limits_from_settings(http_settings(http));
    bool in_doubt = false;
    for (size_t i = 0; i < first->row_count && !in_doubt; i++)
        in_doubt = may_be_stuck(first->rows[i].index, &limits, first->taken_ms) &&
                   (!glob || fnmatch(glob, first->rows[i].index.name, 0) == 0);
    if (!in_doubt) {
        *out = first;
        return 0;
    }
    int64_t until_ms = clock_steady_ms() + http_settings(http)->watch.confirm_after;
    while (clock_steady_ms() < until_ms)
        clock_sleep_ms(until_ms - clock_steady_ms());
    int rc = snapshot_read(out, http, err);
    if (rc == 0)
        mark_stuck_rows(*out, first, &limits);
    snapshot_unref(first);
    return rc;
}

char *snapshot_read_suggestion(struct http_client *http, const char *typed)
{
    struct snapshot *snapshot = NULL;
    struct error err;
    char *suggestion =
        snapshot_read(&snapshot, http, &err) == 0 ? snapshot_suggest(snapshot, typed) : xstrdup("");
    snapshot_unref(snapshot);
    return suggestion;
}
