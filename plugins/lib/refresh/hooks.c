#include "lib/refresh/hooks.h"

#include <errno.h>
#include <unistd.h>

#include "lib/documents/index_spec.h"
#include "lib/formats/formats.h"
#include "lib/job.h"
#include "lib/table/inference.h"
#include "lib/table/insertion.h"

bool hooks_serves(struct flintop_job *job)
{
    return job->table && formats_claim(job->table);
}

/* As in Spark, a folder's value overrules a column of the same name in the files. */
static void add_columns(struct flintop_job *job, const struct shape *columns, const struct shape *partitions)
{
    for (size_t i = 0; i < columns->member_count; i++) {
        const struct shape *column = &columns->members[i];
        bool overruled = false;
        for (size_t n = 0; columns != partitions && n < partitions->member_count; n++)
            overruled |= slice_is(slice_of(column->name), partitions->members[n].name);
        struct buffer type = {0};
        shape_print(&type, column);
        if (!overruled)
            job->host->add_column(job, column->name, type.data, columns == partitions);
        buffer_free(&type);
    }
}

MUST_CHECK static int check_new_table(struct flintop_job *job, struct source *source, struct error *err)
{
    if (job->table->column_count) {
        /* S3 has no folders, so a location there that is not in use yet is nothing odd. */
        if (!source->is_remote && access(source->root, F_OK) < 0 && errno == ENOENT)
            job->host->warn(job, "the location %s does not exist yet; INSERT would create it", source->root);
        return 0;
    }
    struct shape columns = {0}, partitions = {0};
    source_connect(source, job);
    int result = inference_run(&columns, &partitions, source, err);
    if (result == 0) {
        add_columns(job, &columns, &partitions);
        add_columns(job, &partitions, &partitions);
    }
    shape_release(&columns);
    shape_release(&partitions);
    return result;
}

int hooks_validate(struct flintop_job *job)
{
    struct index_spec spec;
    struct error err;
    int result = index_spec_open(&spec, job->table, job->index, &err);
    if (result == 0 && text_equal(job->operation, "create table"))
        result = check_new_table(job, &spec.source, &err);
    index_spec_close(&spec);
    if (result < 0)
        return job_fail(job, &err);
    const struct flintop_index *index = job->index;
    if (index && index->refresh_interval_ms && strcmp(index->mode, "auto") != 0 &&
        strcmp(job->operation, "create") == 0)
        job->host->warn(job, "refresh_interval has no effect until auto_refresh = true");
    return 0;
}

int hooks_insert(struct flintop_job *job, const struct flintop_rows *rows)
{
    struct source source;
    struct error err;
    int result = formats_open_source(&source, job->table, &err);
    if (result == 0) {
        source_connect(&source, job);
        result = insertion_write(job, &source, rows, &err);
    }
    source_close(&source);
    if (result == 0)
        return 0;
    error_set(&err, err.kind, "%s; no row was added", err.message);
    return job_fail(job, &err);
}
