#include "lib/formats/parquet/duckdb.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/base/text.h"

struct duckdb_functions duckdb;

static struct error load_error, open_error;
static struct duck_database *database;

/* DuckDB is only a decoder here: it downloads nothing, starts no threads, and writes no files. Its cache goes
 * by a file's path, and those are used again. */
static const char *const settings[][2] = {
    {"autoinstall_known_extensions", "false"},
    {"autoload_known_extensions", "false"},
    {"enable_external_file_cache", "false"},
    {"memory_limit", "192MiB"}, /* with the library and the rest of the job, about 256 MB */
    {"temp_directory", ""},
    {"threads", "1"},
};

static void load(void)
{
#define DUCKDB_SYMBOL(result, name, ...) {"duckdb_" #name, (void **)&duckdb.name},
    const struct {
        const char *name;
        void **pointer;
    } symbols[] = {DUCKDB_FUNCTIONS(DUCKDB_SYMBOL)};
    void *library = dlopen(text_or(getenv("DUCKDB_LIBRARY"), "libduckdb.so"), RTLD_LAZY | RTLD_LOCAL);
    bool loaded = library != NULL;
    for (size_t i = 0; loaded && i < COUNT_OF(symbols); i++)
        loaded = (*symbols[i].pointer = dlsym(library, symbols[i].name)) != NULL;
    if (!loaded)
        error_set(&load_error, ERROR_USAGE,
                  "reading Parquet needs DuckDB's library, version 1.5 or later (%s). Install libduckdb, for "
                  "example from conda-forge, and set DUCKDB_LIBRARY to the path of libduckdb.so",
                  text_or(dlerror(), "it cannot be loaded"));
}

int duckdb_load(struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return load_error.kind ? error_copy(err, &load_error) : 0;
}

static void close_database(void)
{
    duckdb.close(&database);
}

static void open_database(void)
{
    struct duck_config *config = NULL;
    char *why = NULL;
    int failed = duckdb.create_config(&config);
    for (size_t i = 0; !failed && i < COUNT_OF(settings); i++)
        failed = duckdb.set_config(config, settings[i][0], settings[i][1]);
    if (failed || duckdb.open_ext(NULL, &database, config, &why))
        error_set(&open_error, ERROR_FAILED, "DuckDB does not start: %s",
                  text_or(why, "it refuses a setting"));
    else
        (void)atexit(close_database);
    duckdb.free(why);
    duckdb.destroy_config(&config);
}

/* The lines after the first repeat the statement. */
MUST_CHECK static int fail(const char *message, struct error *err)
{
    message = text_or(message, "DuckDB gave no reason");
    return error_set(err, ERROR_MALFORMED, "%.*s", (int)strcspn(message, "\n"), message);
}

MUST_CHECK static int open_connection(struct duck_query *query, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (duckdb_load(err) < 0)
        return -1;
    pthread_once(&once, open_database);
    if (open_error.kind)
        return error_copy(err, &open_error);
    if (duckdb.connect(database, &query->connection))
        return error_set(err, ERROR_FAILED, "DuckDB refuses a connection");
    return 0;
}

MUST_CHECK static int prepare(struct duck_query *query, const char *sql, struct error *err)
{
    if (duckdb.prepare(query->connection, sql, &query->statement))
        return fail(duckdb.prepare_error(query->statement), err);
    return 0;
}

int duck_query_start(struct duck_query *query, const char *sql, struct error *err)
{
    if (open_connection(query, err) < 0 || prepare(query, sql, err) < 0)
        return -1;
    if (duckdb.execute_prepared_streaming(query->statement, &query->result))
        return fail(duckdb.result_error(&query->result), err);
    return 0;
}

static void end_statement(struct duck_query *query)
{
    duckdb.destroy_data_chunk(&query->chunk);
    duckdb.destroy_result(&query->result);
    duckdb.destroy_prepare(&query->statement);
    *query = (struct duck_query){.connection = query->connection};
}

MUST_CHECK static int begin_unoptimised(struct duck_query *query, struct error *err)
{
    if (query->connection) {
        end_statement(query);
        return 0;
    }
    if (open_connection(query, err) < 0)
        return -1;
    (void)duckdb.query(query->connection, "PRAGMA disable_optimizer", NULL); /* a refusal costs only time */
    return 0;
}

int duck_query_run(struct duck_query *query, const char *sql, struct error *err)
{
    if (begin_unoptimised(query, err) < 0)
        return -1;
    if (duckdb.query(query->connection, sql, &query->result))
        return fail(duckdb.result_error(&query->result), err);
    return 0;
}

int duck_query_describe(struct duck_query *query, const char *sql, struct error *err)
{
    return begin_unoptimised(query, err) < 0 ? -1 : prepare(query, sql, err);
}

int duck_query_next(struct duck_query *query, struct error *err)
{
    duckdb.destroy_data_chunk(&query->chunk);
    query->chunk = duckdb.fetch_chunk(query->result);
    query->row_count = query->chunk ? duckdb.data_chunk_get_size(query->chunk) : 0;
    const char *why = query->chunk ? NULL : duckdb.result_error(&query->result);
    return why ? fail(why, err) : 0;
}

void duck_query_close(struct duck_query *query)
{
    if (!query->connection)
        return;
    end_statement(query);
    duckdb.disconnect(&query->connection);
}
