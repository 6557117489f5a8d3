#include "emr-serverless/template.h"

#include <stdlib.h>
#include <strings.h>

#include "emr-serverless/owner.h"
#include "lib/spark/cluster.h"

#define FLINT_JOB_CLASS "org.apache.spark.sql.FlintJob"
#define STATE_LOG ".query_execution_request_"
#define MOST_CANDIDATES 10
#define SETTINGS_HINT "set plugin." EMR_PLUGIN ".application, role, entry_point and parameters"

static const char *const needed_settings[] = {"application", "role", "entry_point", "parameters"};

struct search {
    struct flintop_job *job;
    json_t *found;
    struct text_list tried;
    struct error denial; /* of the last run that could not be read, or was somebody else's */
};

int template_validate(struct flintop_job *job)
{
    size_t given = 0;

    for (size_t i = 0; i < COUNT_OF(needed_settings); i++)
        given += emr_setting(job, needed_settings[i]) != NULL;
    for (size_t i = 0; given && i < COUNT_OF(needed_settings); i++)
        if (!emr_setting(job, needed_settings[i]))
            return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                                   "plugin." EMR_PLUGIN ".%s is not set: a template in the settings needs "
                                   "application, role, entry_point and parameters",
                                   needed_settings[i]);
    if (given && !emr_is_id(emr_setting(job, "application")))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "plugin." EMR_PLUGIN
                               ".application must be an id, of digits and lower-case letters");
    return 0;
}

static json_t *from_settings(struct flintop_job *job)
{
    const char *datasource = job->index->datasource, *mark = "{datasource}";
    struct buffer parameters = {0};

    if (!emr_setting(job, "application"))
        return NULL;
    /* From Flint 1.0, its job class does not start without the name of the state log. */
    buffer_printf(&parameters,
                  "--class " FLINT_JOB_CLASS " --conf spark.flint.job.requestIndex=" STATE_LOG "%s ",
                  datasource);
    for (const char *at = emr_setting(job, "parameters"); *at; at++) {
        if (text_has_prefix(at, mark)) {
            buffer_add(&parameters, datasource);
            at += strlen(mark) - 1;
        } else {
            buffer_add_char(&parameters, (char)(*at == '\n' ? ' ' : *at));
        }
    }
    buffer_printf(&parameters, " --conf " DATASOURCE_CONF "=%s", datasource);

    char *results = xasprintf("query_execution_result_%s", datasource);
    json_t *run = json_pack("{s:s, s:s, s:{s:{s:s, s:[s], s:s}}}", "applicationId",
                            emr_setting(job, "application"), "executionRole", emr_setting(job, "role"),
                            "jobDriver", "sparkSubmit", "entryPoint", emr_setting(job, "entry_point"),
                            "entryPointArguments", text_or(emr_setting(job, "result_index"), results),
                            "sparkSubmitParameters", parameters.data);
    free(results);
    buffer_free(&parameters);
    return run;
}

/* An entry may name any run, so only Flint's own job for this data source will do. */
static bool is_usable(const json_t *run, const struct flintop_job *job)
{
    const char *class = strstr(run_parameters(run), "--class " FLINT_JOB_CLASS);
    char *datasource = run_conf(run, DATASOURCE_CONF);
    bool usable = class && strchr(" ", class[strlen("--class " FLINT_JOB_CLASS)]) && datasource &&
                  strcasecmp(datasource, job->index->datasource) == 0 && json_text_at(run, "executionRole") &&
                  json_array_size(json_at(run, "jobDriver.sparkSubmit.entryPointArguments")) > 0;

    free(datasource);
    return usable;
}

static bool is_foreign(struct search *search, const json_t *run, const char *index)
{
    const struct ownership whose = owner_of_run(search->job, run, index);

    if (whose.owner < OWNER_OTHER_INDEX)
        return false;
    error_set(&search->denial, ERROR_REFUSED, "run %s is not copied: %s",
              text_or(json_text_at(run, "jobRunId"), "?"), whose.why);
    if (index && !search->job->token) /* the plan has said it by the time of the launch */
        search->job->host->warn(search->job, "%s", search->denial.message);
    return true;
}

/* `index` is the one that the run should have worked on; NULL where that is some other. */
static int try_run(struct search *search, const char *application, const char *run, const char *index)
{
    struct emr_reply reply;

    if (search->found || !emr_is_id(run) || text_list_has(&search->tried, run))
        return 0;
    text_list_add(&search->tried, run);
    if (emr_get_run(&reply, search->job, application, run) < 0)
        return -1;
    if (reply.error.kind == ERROR_UNREACHABLE)
        return emr_fail(search->job, &reply);
    if (!reply.body && reply.error.kind != ERROR_NOT_FOUND)
        search->denial = reply.error;
    if (is_usable(reply.body, search->job) && !is_foreign(search, reply.body, index))
        search->found = json_incref(reply.body);
    json_decref(reply.body);
    return 0;
}

static int try_own_runs(struct search *search)
{
    struct flintop_job *job = search->job;
    struct flint_origin origin;

    if (try_run(search, job->application_id, job->job_id, job->index->name) < 0)
        return -1;
    if (search->found)
        return 0;
    return cluster_read_origin(&origin, job) < 0
               ? -1
               : try_run(search, origin.application, origin.run, job->index->name);
}

static int try_other_runs(struct search *search)
{
    static const char newest[] =
        "{\"size\": 200, \"_source\": [\"applicationId\", \"jobId\"], \"query\": {\"term\": {\"type\": "
        "\"flintindexstate\"}}, \"sort\": [{\"lastUpdateTime\": {\"order\": \"desc\", \"unmapped_type\": "
        "\"date\"}}]}";
    struct flintop_job *job = search->job;
    struct flintop_response response = {0};
    char path[CLUSTER_PATH_SIZE];

    cluster_path(path, "/" STATE_LOG, job->index->datasource, "/_search");
    if (job->host->request(job, "POST", path, newest, &response) < 0)
        return -1;

    json_t *reply = json_loadb(text_or(response.body, ""), response.length, 0, NULL);
    const json_t *hits = json_at(reply, "hits.hits");
    int result = 0;
    for (size_t i = 0; result == 0 && i < json_array_size(hits) && search->tried.count < MOST_CANDIDATES; i++)
        result = try_run(search, json_text_at(json_array_get(hits, i), "_source.applicationId"),
                         json_text_at(json_array_get(hits, i), "_source.jobId"), NULL);
    json_decref(reply);
    return result;
}

/* The name goes into the run's parameters. */
static bool is_plain_name(const char *name)
{
    return *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")];
}

int template_find(json_t **out, struct flintop_job *job)
{
    struct search search = {.job = job};
    bool clones = text_equal(job->operation, "recover") || !emr_setting(job, "application");

    if (!is_plain_name(job->index->datasource))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "the index needs a data source whose name has only letters, digits, _ and -");
    int result = clones ? try_own_runs(&search) : 0;
    if (result == 0 && !search.found)
        search.found = from_settings(job);
    if (result == 0 && !search.found)
        result = try_other_runs(&search);
    if (result == 0 && !search.found && search.denial.kind != ERROR_NONE)
        result = job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "%s%s", search.denial.message,
                                 search.denial.kind == ERROR_REFUSED ? "; " SETTINGS_HINT : "");
    else if (result == 0 && !search.found)
        result =
            job->host->fail(job, FLINTOP_RETRY_FUTILE,
                            "EMR Serverless has no run of FlintJob for the data source %s to copy: check the "
                            "region, or " SETTINGS_HINT,
                            job->index->datasource);
    text_list_free(&search.tried);
    *out = search.found;
    return result;
}
