/* Runs statements through the SQL plugin's async query API, by the routes that it allows. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "async-query/api.h"
#include "async-query/query.h"
#include "async-query/slots.h"
#include "lib/job.h"

static const char *option(struct flintop_job *job, const char *name)
{
    return job->host->lookup(&job->index->options, name);
}

/* A backtick within a name is doubled, and the SQL plugin does not undo that. */
static bool has_backtick_in_name(const struct flintop_job *job)
{
    return job->index && strchr(job->index->name, '`');
}

static bool sets_mixed_case_checkpoint(const char *statement)
{
    const char *at = strstr(statement, "checkpoint_location = \"");

    for (at = at ? strchr(at, '"') + 1 : ""; *at && *at != '"'; at++)
        if (isupper((unsigned char)*at))
            return true;
    return false;
}

static int validate(struct flintop_job *job)
{
    char datasource[API_TEXT_SIZE];

    if (has_backtick_in_name(job))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "the SQL plugin would take a name with a backtick for another index's");
    if (text_equal(job->operation, "pause") && sets_mixed_case_checkpoint(job->statement))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "the SQL plugin would store this checkpoint_location in lower case");
    return api_find_datasource(datasource, job);
}

static int add_alter(struct flintop_job *job, const char *options)
{
    const char *statement = job->host->alter_statement(job, options);

    if (!*statement)
        return -1;
    job->host->add_step(job, FLINTOP_STEP_STATEMENT, statement);
    return 0;
}

/* The API takes nothing from `failed`. */
static void leave_failed(struct flintop_job *job)
{
    if (text_equal(job->index->state, "failed"))
        job->host->add_step(job, FLINTOP_STEP_WRITE_STATE, "active");
}

static bool is_before(const struct flint_origin *origin, long minor)
{
    return origin->major == 0 && origin->minor < minor;
}

/* Left out, Spark might hand what was a stream to the external scheduler; but Flint before 0.5 rejects it. */
static const char *scheduler_clause(struct flintop_job *job, const struct flint_origin *origin)
{
    const char *scheduler = option(job, "scheduler_mode");

    if (!scheduler && is_before(origin, 5))
        return "";
    return text_equal(scheduler, "external") ? ", scheduler_mode = \"external\""
                                             : ", scheduler_mode = \"internal\"";
}

/* Half a restart has turned auto refresh off, and seen the old job cancelled. */
static bool is_stopped(const struct flintop_job *job)
{
    return !text_equal(job->index->mode, "auto") && !text_equal(job->index->state, "refreshing");
}

/* It refuses RECOVER. Turning auto refresh off cancels the old job, and turning it on starts a new one. */
static int plan_restart(struct flintop_job *job, const struct flint_origin *origin)
{
    char turn_on[128];

    if (origin->minor > 0 && is_before(origin, 3))
        job->host->warn(job,
                        "Flint 0.%ld wrote this index, and only 0.3 or later can turn auto refresh on again",
                        origin->minor);
    job->host->add_step(job, FLINTOP_STEP_MARK_RESTART, "");
    leave_failed(job);
    if (!is_stopped(job)) {
        if (add_alter(job, "auto_refresh = false") < 0)
            return -1;
        job->host->add_step(job, FLINTOP_STEP_AWAIT_STATE, "active");
    }
    snprintf(turn_on, sizeof turn_on, "auto_refresh = true, incremental_refresh = false%s",
             scheduler_clause(job, origin));
    return add_alter(job, turn_on);
}

static bool cannot_become_incremental(struct flintop_job *job)
{
    return text_equal(job->index->kind, "mv") && !option(job, "watermark_delay") &&
           strstr(job->statement, "incremental_refresh = true") && !strstr(job->statement, "watermark_delay");
}

static bool needs_slot(const struct flintop_job *job)
{
    if (text_equal(job->operation, "create"))
        return text_equal(job->index->mode, "auto") || text_equal(job->index->mode, "scheduled");
    return !text_equal(job->operation, "pause") && !text_equal(job->operation, "drop") &&
           !text_equal(job->operation, "vacuum");
}

/* The SQL plugin carries out DROP, and ALTER to manual, by itself. */
static int check_from_emr(struct flintop_job *job, const struct flint_origin *origin)
{
    static const char cause[] =
        "the SQL plugin cannot find this index, since no job on EMR Serverless wrote its "
        "definition (its _meta has no properties.env); use the spark or exec plugin";

    if (!origin->known || origin->on_emr || (text_equal(job->operation, "recover") && is_stopped(job)))
        return 0;
    if (!job->force)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "%s, or --force to try", cause);
    job->host->warn(job, "%s", cause);
    return 0;
}

static int plan(struct flintop_job *job)
{
    /* The API refuses RECOVER, and itself tells Flint which state log to use. */
    if (text_equal(job->operation, "probe"))
        job->host->add_step(job, FLINTOP_STEP_STATEMENT, job->statement);
    if (!job->index)
        return 0;
    if (needs_slot(job) && slots_check(job) < 0)
        return -1;

    struct flint_origin origin = {0};
    bool stops_job = text_equal(job->operation, "recover") || text_equal(job->operation, "pause") ||
                     text_equal(job->operation, "drop");
    if (stops_job && (cluster_read_origin(&origin, job) < 0 || check_from_emr(job, &origin) < 0))
        return -1;
    if (text_equal(job->operation, "recover"))
        return plan_restart(job, &origin);
    leave_failed(job);
    if (text_equal(job->operation, "pause") && cannot_become_incremental(job)) {
        job->host->warn(job, "the SQL plugin makes no view incremental without watermark_delay, so this one "
                             "becomes a full-refresh index; resuming goes on from its checkpoint");
        return add_alter(job, "auto_refresh = false");
    }
    job->host->add_step(job, FLINTOP_STEP_STATEMENT, job->statement);
    return 0;
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD,
    .role = FLINTOP_DELEGATING,
    .name = "async-query",
    .summary = "Runs the statement on EMR Serverless, through the async query API",
    .serves = job_is_for_spark,
    .run = query_run,
    .validate = validate,
    .plan = plan,
};
