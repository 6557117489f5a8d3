/* A refresh plugin for tables USING accounts, whose rows are this machine's user accounts. */
#include <flintop/plugin.h>
#include <jansson.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

static bool serves(struct flintop_job *job)
{
    return job->table && strcmp(job->table->format, "accounts") == 0;
}

/* Runs before anything is changed, so a mistake costs nothing. */
static int validate(struct flintop_job *job)
{
    if (job->index && (strcmp(job->index->kind, "covering") != 0 || job->index->filter))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "accounts builds covering indices without WHERE");
    for (size_t i = 0; i < job->table->column_count; i++) {
        const char *name = job->table->columns[i].name;
        if (strcmp(name, "name") != 0 && strcmp(name, "uid") != 0 && strcmp(name, "shell") != 0)
            return job->host->fail(job, FLINTOP_RETRY_FUTILE, "%s is not name, uid or shell", name);
    }
    return 0;
}

static int write_account(struct flintop_job *job, const struct passwd *account)
{
    json_t *all = json_pack("{s:s, s:I, s:s}", "name", account->pw_name, "uid", (json_int_t)account->pw_uid,
                            "shell", account->pw_shell);
    json_t *row = json_object();
    for (size_t i = 0; i < job->index->column_count; i++)
        json_object_set(row, job->index->columns[i].name, json_object_get(all, job->index->columns[i].name));
    char *text = json_dumps(row, JSON_COMPACT);
    /* The id is stable, so a second refresh replaces the row instead of doubling it. */
    int rc = job->host->write_row(job, account->pw_name, text, strlen(text));
    free(text);
    json_decref(row);
    json_decref(all);
    return rc;
}

static bool still_exists(const char *id, void *context)
{
    (void)context;
    return getpwnam(id) != NULL;
}

static int run(struct flintop_job *job)
{
    for (const struct passwd *account = getpwent(); account; account = getpwent())
        if (job->host->stopping(job) || write_account(job, account) < 0)
            return -1;
    return job->host->sweep_rows(job, still_exists, NULL);
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD, .role = FLINTOP_ONE_SHOT,
    .name = "accounts",  .summary = "This machine's user accounts",
    .serves = serves,    .validate = validate,
    .run = run,
};
