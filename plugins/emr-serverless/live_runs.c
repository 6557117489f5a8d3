#include "emr-serverless/live_runs.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/files.h"
#include "emr-serverless/owner.h"
#include "emr-serverless/pace.h"

/* One listing serves all the plans of a bulk recover. */
#define LIST_LIFE_MS (10 * SECOND_MS)
#define LIST_LIMIT ((size_t)8 << 20)
#define MOST_PAGES 20
#define RISK "for this index, and two streams on one checkpoint break it"
#define LIVE_STATES                                                                                        \
    "?maxResults=50&states=QUEUED&states=SUBMITTED&states=PENDING&states=SCHEDULED&states=RUNNING&states=" \
    "CANCELLING"

/* Adds names by id to `names`. A failure is left in `reply`. */
static int list_runs(json_t *names, struct emr_reply *reply, struct flintop_job *job, const char *application)
{
    char *token = NULL;
    int result = 0;

    for (int page = 0; page < MOST_PAGES && (page == 0 || token); page++) {
        char *query = xasprintf(LIVE_STATES "%s%s", token ? "&nextToken=" : "", text_or(token, ""));
        result = emr_call(
            reply, job,
            &(struct emr_request){.call = EMR_LIST_JOB_RUNS, .application = application, .query = query});

        const json_t *runs = json_at(reply->body, "jobRuns");
        for (size_t i = 0; i < json_array_size(runs); i++)
            json_set_text(names, text_or(json_text_at(json_array_get(runs, i), "id"), ""),
                          json_text_at(json_array_get(runs, i), "name"));
        free(query);
        free(token);
        token = text_is_empty(json_text_at(reply->body, "nextToken"))
                    ? NULL
                    : url_escape(json_text_at(reply->body, "nextToken"));
        json_decref(reply->body);
    }
    if (token)
        error_set(&reply->error, ERROR_FAILED,
                  "application %s has more live runs than the %zu that were read", application,
                  json_object_size(names));
    free(token);
    return result;
}

static int read_listing(json_t **out, struct flintop_job *job, const char *application)
{
    char *name = xasprintf("runs-%s", application);
    int file = pace_lock_file(job, name), result = 0;
    struct buffer text = {0};
    struct emr_reply reply = {0};

    free(name);
    if (file < 0)
        return -1;
    *out = fd_read_all(&text, file, LIST_LIMIT) == 0 ? json_loads(buffer_text(&text), 0, NULL) : NULL;
    if (llabs(clock_now_ms() - json_int_at(*out, "listed", 0)) > LIST_LIFE_MS) {
        json_decref(*out);
        *out = json_pack("{s:I, s:{}}", "listed", (json_int_t)clock_now_ms(), "names");
        result = list_runs(json_at(*out, "names"), &reply, job, application);
        json_set_text(*out, "problem", reply.error.kind == ERROR_NONE ? NULL : reply.error.message);
        if (result == 0 &&
            (ftruncate(file, 0) < 0 || lseek(file, 0, SEEK_SET) < 0 || json_dumpfd(*out, file, 0) < 0))
            job->host->log(job, "the next plan lists the runs again");
    }
    buffer_free(&text);
    close(file);
    return result;
}

/* Two clusters may share a name, so a run is cancelled only if it writes where the new one will. */
static void force_past(struct flintop_job *job, const json_t *model, const json_t *run, const char *id)
{
    char *step = xasprintf("%s %s", id, json_text_at(model, "applicationId"));

    if (run && !owner_addresses_differ(run, model) &&
        owner_of_run(job, run, job->index->name).owner < OWNER_OTHER_INDEX)
        job->host->add_step(job, FLINTOP_STEP_CANCEL_JOB, step);
    else
        job->host->warn(job, "forced: run %s is not cancelled, since %s; it is listed " RISK, id,
                        run ? "it may belong to another cluster or index" : "it cannot be read");
    free(step);
}

static int expect_ended(struct flintop_job *job, const json_t *model, const char *id)
{
    struct emr_reply reply;
    int result = emr_get_run(&reply, job, json_text_at(model, "applicationId"), id);
    bool live = result == 0 && run_state(reply.body) < FLINTOP_JOB_SUCCEEDED;

    if (live && job->force)
        force_past(job, model, reply.body, id);
    else if (live)
        result =
            job->host->fail(job, FLINTOP_RETRY_HELPS,
                            "run %s is %s on EMR Serverless " RISK ": wait for it, or cancel it; --force "
                            "goes ahead anyway",
                            id, text_or(json_text_at(reply.body, "state"), "listed"));
    json_decref(reply.body);
    return result;
}

int live_runs_expect_none(struct flintop_job *job, const json_t *model, const char *name)
{
    json_t *listing = NULL;
    int result = read_listing(&listing, job, json_text_at(model, "applicationId"));
    json_t *names = json_at(listing, "names");

    if (json_text_at(listing, "problem"))
        job->host->warn(job, "a run that somebody else has queued for it may go unseen: %s",
                        json_text_at(listing, "problem"));
    for (void *at = json_object_iter(names); at && result == 0; at = json_object_iter_next(names, at))
        if (text_equal(json_string_value(json_object_iter_value(at)), name) &&
            !text_equal(json_object_iter_key(at), job->job_id))
            result = expect_ended(job, model, json_object_iter_key(at));
    json_decref(listing);
    return result;
}
