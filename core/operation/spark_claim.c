/* The claim that keeps one operator to a Spark index. */
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/job/ending.h"
#include "core/operation/spark_parts.h"
#include "core/store/catalog.h"

/* Between statements a claim is short, so that a plan that is killed there holds nobody up. */
#define SHORT_CLAIM_MS (30 * SECOND_MS)
#define TURN_WAIT_MS (2 * MINUTE_MS)
#define TURN_INTERVAL_MS 20

static int64_t short_claim_ms(const struct execution *execution)
{
    int64_t limit_ms = execution->settings->spark.start_timeout;

    return limit_ms < SHORT_CLAIM_MS ? limit_ms : SHORT_CLAIM_MS;
}

void spark_note_stream(struct execution *execution)
{
    const struct entry *entry = execution->record.entry;

    if (entry && entry->state == STATE_REFRESHING)
        execution->stream_start_ms = entry->job_start_ms;
}

static int write_claim(struct execution *execution, struct error *err)
{
    json_t *fields = json_object();

    random_id(execution->claim);
    spark_note_stream(execution);
    json_set_text(fields, "flintopClaimId", execution->claim);
    json_set_text(fields, "flintopClaimBy", execution->operator_name);
    json_set_text(fields, "flintopClaimOperation", operation_info(execution->plan->operation)->name);
    json_set_int(fields, "flintopClaimUntil", execution_now_ms(execution) + short_claim_ms(execution));
    /* Flint would create a missing entry without any condition, over that of a rival. */
    if (!execution->record.entry) {
        json_set_text(fields, "state", state_name(STATE_EMPTY));
        json_set_text(fields, "dataSourceName", text_or(execution->plan->datasource, ""));
        json_set_int(fields, "lastUpdateTime", execution_now_ms(execution));
    }
    return execution_write(execution, fields, err);
}

/* Returns the lock under which this machine's plans ask and claim, one at a time. */
static int take_turn(const struct execution *execution, struct error *err)
{
    char *path = xasprintf("%s/spark-turn", settings_state_dir(execution->settings));
    int64_t deadline_ms = clock_steady_ms() + TURN_WAIT_MS;
    int fd = -1;

    if (folder_make(settings_state_dir(execution->settings), err) == 0)
        while ((fd = file_lock(path, err)) < 0 && err->kind == ERROR_CONFLICT &&
               clock_steady_ms() < deadline_ms)
            clock_sleep_ms(TURN_INTERVAL_MS);
    free(path);
    return fd;
}

/* A plugin that planned steps is asked again: the plans before this one may have used up what it counted. */
int spark_step_claim(struct execution *execution, const json_t *arguments, struct error *err)
{
    struct plugin_question question = {.name = execution->plan->plugin,
                                       .roles = 1U << FLINTOP_DELEGATING,
                                       .brief = json_at(arguments, "brief")};
    struct plugin_answer answer = {0};

    if (!question.brief)
        return write_claim(execution, err);

    int turn = take_turn(execution, err);
    if (turn < 0)
        return -1;
    int result = plugin_consult(&answer, execution->settings, &question, err);
    if (result == 0)
        result = write_claim(execution, err);
    plugin_answer_clear(&answer);
    close(turn);
    return result;
}

static bool holds_claim(const struct execution *execution)
{
    return execution->record.entry && text_equal(execution->record.entry->claim.id, execution->claim);
}

int spark_check_writable(const struct execution *execution, struct error *err)
{
    const struct entry *entry = execution->record.entry;

    if (!entry)
        return error_set(err, ERROR_CONFLICT, "the entry was removed meanwhile");
    if (!holds_claim(execution))
        return error_set(err, ERROR_CONFLICT, "the claim has lapsed, and %s has taken the index over",
                         text_or(entry->claim.by, "somebody else"));
    if (state_is_transient(entry->state) ||
        (entry->state == STATE_REFRESHING && entry->job_start_ms != execution->stream_start_ms))
        return error_set(err, ERROR_CONFLICT, "another operation has made it %s meanwhile",
                         entry->state_text);
    return 0;
}

int spark_claim_extend(struct execution *execution, struct error *err)
{
    if (!*execution->claim)
        return 0;
    if (spark_check_writable(execution, err) < 0)
        return -1;

    json_int_t until_ms = execution_now_ms(execution) + execution->settings->spark.start_timeout;
    return execution_write(execution, json_pack("{s:I}", "flintopClaimUntil", until_ms), err);
}

json_t *spark_claim_kept(const struct execution *execution)
{
    if (!holds_claim(execution))
        return NULL;
    return json_pack("{s:s, s:I}", "flintopClaimId", execution->claim, "flintopClaimUntil",
                     (json_int_t)short_claim_ms(execution));
}

static bool is_unused_entry(const struct execution *execution)
{
    struct data_index data;
    struct error err;

    return execution->plan->operation == OPERATION_CREATE && execution->record.entry->state == STATE_EMPTY &&
           !entry_is_claimed(execution->record.entry, execution_now_ms(execution)) &&
           catalog_read(&data, NULL, execution->http, execution->plan->index, &err) == 0 &&
           data.presence == PRESENCE_ABSENT;
}

/* A statement's monitor lets go of the claim itself; this is for a plan that ended between statements. */
void spark_finish(struct execution *execution, bool failed)
{
    struct error err;

    if (!failed || execution->unknown || !*execution->claim || !execution->record.entry)
        return;

    struct entry *claimed = entry_ref(execution->record.entry);
    if (execution_reload(execution, &err) == 0 && execution->record.entry) {
        const struct entry *entry = execution->record.entry;
        json_t *fields = ending_release_claim(json_object());

        if (spark_check_writable(execution, &err) == 0 && entry->state == claimed->state &&
            entry->job_start_ms == claimed->job_start_ms &&
            log_update(&execution->record, execution->http, fields, &err) < 0)
            execution_note(execution, "the claim stays until it lapses: %s", err.message);
        if (is_unused_entry(execution) && log_remove(&execution->record, execution->http, &err) < 0)
            execution_note(execution, "an empty entry is left: %s", err.message);
        json_decref(fields);
    }
    entry_unref(claimed);
}
