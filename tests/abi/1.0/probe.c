/* A plugin that reads every field and calls every function of ABI 1.0, and appends what it finds to the file
 * plugin.NAME.report. It is built with NAME and ROLE, for each role. Like the header beside it, it is frozen.
 */
#include <flintop/plugin.h>
#include <stdio.h>
#include <string.h>

#ifndef NAME
#define NAME "probe"
#define ROLE FLINTOP_ONE_SHOT
#endif

#define SHOWN(text) ((text) ? (text) : "NULL")

static FILE *report;

static bool open_report(struct flintop_job *job)
{
    const char *path = job->host->lookup(&job->settings, "REPORT");
    report = path ? fopen(path, "ae") : NULL;
    return report && setvbuf(report, NULL, _IOLBF, 0) == 0;
}

static void show_pairs(const char *what, const struct flintop_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        fprintf(report, "%s %s=%s\n", what, pairs->items[i].key, pairs->items[i].value);
}

static void show_type(const struct flintop_type *type)
{
    fprintf(report, "type %s %s id=%d (%d,%d)\n", SHOWN(type->name), SHOWN(type->text), (int)type->id,
            type->precision, type->scale);
    for (size_t i = 0; i < type->member_count; i++)
        show_type(&type->members[i]);
}

static void show_table(const struct flintop_table *table)
{
    fprintf(report, "table %s %s %s partitions=%zu whole=%d\n", table->name, table->format,
            SHOWN(table->location), table->partition_count, FLINTOP_HAS(table, options));
    for (size_t i = 0; i < table->column_count; i++)
        show_type(&table->columns[i]);
    show_pairs("table option", &table->options);
}

static void show_index(const struct flintop_index *index)
{
    fprintf(report, "index %s %s %s %s source=%s filter=%s state=%s every=%lld whole=%d\n", index->name,
            index->datasource, index->kind, index->mode, index->source, SHOWN(index->filter),
            SHOWN(index->state), (long long)index->refresh_interval_ms,
            FLINTOP_HAS(index, refresh_interval_ms));
    for (const struct flintop_column *column = index->columns; column < index->columns + index->column_count;
         column++) {
        fprintf(report, "column %s %s %s\n", column->name, column->type ? column->type->text : "NULL",
                SHOWN(column->skipping));
        show_pairs("parameter", &column->parameters);
    }
    show_pairs("index option", &index->options);
}

static void show_job(const char *hook, const struct flintop_job *job)
{
    fprintf(report, "%s %s force=%d folder=%s whole=%d,%d statement=%s\n", hook, job->operation, job->force,
            strrchr(job->plugin_folder, '/'), FLINTOP_HAS(job, force),
            FLINTOP_HAS(job->host, alter_statement), SHOWN(job->statement));
    if (job->table)
        show_table(job->table);
    if (job->index)
        show_index(job->index);
}

static bool serves(struct flintop_job *job)
{
    return ROLE == FLINTOP_DELEGATING ? !job->table : job->table && strcmp(job->table->format, "probe") == 0;
}

static int validate(struct flintop_job *job)
{
    const char *refusal = job->host->lookup(&job->settings, "refuse");
    if (job->host->lookup(&job->settings, "show_settings") && open_report(job))
        show_pairs("setting", &job->settings);
    job->host->warn(job, "%s has looked", NAME);
    return refusal ? job->host->fail(job, FLINTOP_RETRY_FUTILE, "probe: %s", refusal) : 0;
}

static int insert(struct flintop_job *job, const struct flintop_rows *rows)
{
    if (!open_report(job))
        return -1;
    show_job("insert", job);
    for (size_t i = 0; i < rows->row_count * job->table->column_count; i++)
        fprintf(report, "value %zu %s\n", i, SHOWN(rows->values[i]));
    return 0;
}

static int plan(struct flintop_job *job)
{
    job->host->add_step(job, FLINTOP_STEP_STATEMENT, job->host->alter_statement(job, "auto_refresh = true"));
    return 0;
}

static void show_key(const char *key, const char *value, void *context)
{
    (void)context;
    if (strncmp(key, "probe:", strlen("probe:")) == 0)
        fprintf(report, "checkpoint %s=%s\n", key, value);
}

static bool is_kept(const char *id, void *context)
{
    return strcmp(id, context) != 0;
}

/* Leaves one more row than the last run did. */
static int move_rows(struct flintop_job *job)
{
    const struct flintop_host *host = job->host;
    const char *last = host->checkpoint_get(job, "probe:last"), *row = "{\"id\":1}";
    char id[] = {(char)(last ? last[0] + 1 : '1'), '\0'}, swept[] = "swept";
    uint64_t count = 0;
    host->checkpoint_each(job, show_key, NULL);
    host->checkpoint_put(job, "probe:last", id);
    host->checkpoint_put(job, "probe:gone", "soon");
    host->checkpoint_put(job, "probe:gone", NULL);
    host->progress(job, 1, 1);
    host->log(job, "probe writes row %s", id);
    if (host->write_row(job, id, row, strlen(row)) < 0 || host->write_row(job, swept, row, strlen(row)) < 0 ||
        host->write_row(job, "deleted", row, strlen(row)) < 0 || host->flush(job) < 0 ||
        host->delete_row(job, "deleted") < 0 || host->sweep_rows(job, is_kept, swept) < 0 ||
        host->count_rows(job, &count) < 0 || host->commit(job) < 0)
        return -1;
    fprintf(report, "rows %llu\n", (unsigned long long)count);
    return 0;
}

static int run(struct flintop_job *job)
{
    struct flintop_response response;
    if (!open_report(job) || job->host->request(job, "GET", "/?filter_path=none", NULL, &response) < 0)
        return -1;
    show_job("run", job);
    fprintf(report, "request %d %c whole=%d stopping=%d\n", response.status, response.body[0],
            response.length == strlen(response.body), job->host->stopping(job));
    if (ROLE == FLINTOP_DELEGATING)
        return job->host->fail(job, FLINTOP_RETRY_HELPS, "probe has no Spark");
    if (move_rows(job) < 0)
        return -1;
    while (ROLE == FLINTOP_STREAMING && job->host->wait(job, -1, -1))
        continue;
    fprintf(report, "end stopping=%d\n", job->host->stopping(job));
    return 0;
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD, .role = ROLE, .name = NAME,         .summary = "Reports what the host gives it",
    .serves = serves,    .run = run,   .validate = validate, .insert = insert,
    .plan = plan,
};
