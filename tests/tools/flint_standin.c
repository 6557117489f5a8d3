/* Stands in for Flint on Spark, which no package provides, and for flintop's driver: runs one statement
 * against real OpenSearch, with Flint's states, fields and conditional writes. It fails as real Flint was
 * seen to.
 *
 *     flint_standin FOLDER DATASOURCE [--sql-plugin] [ANYTHING...] STATEMENT
 *
 * With --sql-plugin it does what the SQL plugin does by itself for DROP and for ALTER to manual, and
 * takes REFRESH as the cancel of one. What happens is appended to FOLDER/journal, and the statement's outcome
 * to FOLDER/$STANDIN_RESULT. A test steers it by creating files in FOLDER:
 *
 * - hold-before, hold-inside, hold-beat, hold-batch: wait there while the file exists
 * - hold-between: the same between CREATE's two transactions
 * - no-stream: fail to start CREATE's stream; wait at hold-start before the rollback, at hold-cause after it
 * - detach: return at once, and carry on as a job that a cluster has taken over
 * - unannounced: stay attached, but like a driver on another machine, do not announce itself
 * - noop: do nothing, successfully
 * - refuse: fail before touching the entry
 * - throw: fail inside the transaction
 * - die: die once the transaction is over
 * - fail: end the stream with an exception
 * - bad-row: end the stream over a malformed row
 * - stillborn: the same before Flint awaits the stream, so that the entry keeps its earlier error
 * - batch: a batch is due, so of two streams on the index the older one fails
 * - linger: do not exit when all is done, as a JVM with Flint's threads left in it
 * - immortal: never give up over missed beats, as Flint up to 0.3
 * - before-0.5: reject the option scheduler_mode
 * - slow-cancel, failing-cancel: with --sql-plugin, EMR does not cancel the job in time, or at all
 * - cancel-ID: end the job with that id, as EMR would */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "command/command.h"
#include "core/backend/spark/driver.h"
#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/files.h"
#include "core/sql/statement.h"
#include "tests/support/opensearch.h"

/* As in Flint, the first beat comes sooner than the rest. */
#define FIRST_BEAT_MS 50
#define BEAT_MS 250
#define MISSED_BEATS_ALLOWED 5
#define SOURCE_ROWS 2
#define LOG "/.query_execution_request_%s"
#define SCHEDULES "/.async-query-scheduler"

static struct {
    const char *folder, *datasource;
    bool sql_plugin, cancels, beating;
    int driver_file;                     /* -1 unless it has announced itself */
    const char *job_id, *application_id; /* as recorded in the entry */
    char job[32], *index, *id, *id_in_url;
    struct script script;
    json_t *entry, *initial, *meta, *reply; /* `entry` is a whole document, with its _seq_no */
} flint;

static bool has_file(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", flint.folder, name);
    return access(path, F_OK) == 0;
}

static void append(const char *name, const char *word, const char *detail)
{
    char *path = xasprintf("%s/%s", flint.folder, name), *line = xasprintf("%s %s", word, detail);
    if (has_file("."))
        IGNORE_FAILURE(file_append_line(path, line, false, NULL));
    free(line);
    free(path);
}

static void report(const char *status, const char *error)
{
    const char *name = getenv("STANDIN_RESULT");
    if (name)
        append(name, status, error);
}

static void announce(const char *line)
{
    if (flint.driver_file >= 0)
        dprintf(flint.driver_file, "%s\n", line);
}

static void announce_start(void)
{
    const char *path = getenv(DRIVER_FILE_VARIABLE);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    if (!path || has_file("detach") || has_file("unannounced"))
        return;
    flint.driver_file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (flint.driver_file < 0 || fcntl(flint.driver_file, F_SETLKW, &lock) < 0)
        _exit(2);
    announce("flintop-driver 1");
}

/* No leak check: it may be killed at any moment, which the checker would report. */
_Noreturn static void finish(int status)
{
    announce("finished");
    if (has_file("linger"))
        append("journal", "lingering", flint.job);
    while (has_file("linger"))
        clock_sleep_ms(10);
    _exit(status);
}

_Noreturn static void fail_with(const char *cause)
{
    append("journal", "exception", cause);
    report("FAILED", cause);
    fprintf(stderr,
            "java.lang.IllegalStateException: Failed to commit transaction operation\n\tat a.B.c(B.java:1)\n"
            "Caused by: %s\n\tat d.E.f(E.java:2)\nINFO ShutdownHookManager: Shutdown hook called\n",
            cause);
    finish(1);
}

static bool is_cancelled(void)
{
    char name[64];
    snprintf(name, sizeof name, "cancel-%s", flint.job_id);
    return has_file(name);
}

static void hold(const char *point)
{
    if (flint.cancels)
        return;
    if (has_file(point))
        append("journal", "holding", point);
    while (has_file(point) && !is_cancelled())
        clock_sleep_ms(10);
    if (!has_file("journal") || is_cancelled())
        _exit(0);
}

/* Takes `body`, and leaves the reply in flint.reply. */
PRINTF_LIKE(3, 4) static bool call(const char *method, json_t *body, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments), *text = body ? json_compact(body) : NULL;
    va_end(arguments);
    json_decref(flint.reply);
    long status = os_request(&flint.reply, method, text, path);
    json_decref(body);
    free(text);
    free(path);
    return status / 100 == 2;
}

static void keep(json_t **slot, json_t *value)
{
    json_incref(value);
    json_decref(*slot);
    *slot = value;
}

static bool read_entry(void)
{
    bool found = call("GET", NULL, LOG "/_doc/%s", flint.datasource, flint.id_in_url);
    keep(&flint.entry, found ? flint.reply : NULL);
    return found;
}

static bool read_meta(void)
{
    bool found = call("GET", NULL, "/%s/_mapping", flint.index);
    keep(&flint.meta, json_at(json_object_get(flint.reply, flint.index), "mappings._meta"));
    return found;
}

static bool in_state(const char *states)
{
    return flint.entry && strstr(states, json_text_at(flint.entry, "_source.state"));
}

/* Takes `fields`. Conditional on the entry as this process last read or wrote it. */
static bool write_entry(const char *state, json_t *fields)
{
    bool is_beat = flint.beating && !fields; /* too frequent to refresh the log for */

    fields = fields ? fields : json_object();
    json_set_text(fields, "state", state);
    json_set_text(fields, "version", flint.sql_plugin ? "1.0" : "1.1");
    if (!flint.sql_plugin) {
        json_set_text(fields, "jobId", flint.job_id);
        json_set_text(fields, "applicationId", flint.application_id);
        json_set_int(fields, "lastUpdateTime", clock_now_ms());
    }
    if (!call("POST", json_pack("{s:o}", "doc", fields),
              LOG "/_update/%s?refresh=%s&if_seq_no=%lld&if_primary_term=%lld", flint.datasource,
              flint.id_in_url, is_beat ? "false" : "true", (long long)json_int_at(flint.entry, "_seq_no", 0),
              (long long)json_int_at(flint.entry, "_primary_term", 0)))
        return false;
    json_set_int(flint.entry, "_seq_no", json_int_at(flint.reply, "_seq_no", 0));
    return true;
}

_Noreturn static void roll_back(const char *cause)
{
    json_t *old = json_at(flint.initial, "_source");
    if (!write_entry(json_text_at(old, "state"),
                     json_pack("{s:O, s:O}", "jobStartTime", json_at(old, "jobStartTime"),
                               "lastRefreshStartTime", json_at(old, "lastRefreshStartTime"))))
        append("journal", "broken", "somebody wrote inside the transaction");
    hold("hold-cause");
    fail_with(cause);
}

/* Beats come 240 times as often as Flint's, and would fail statements by chance. So they take turns. */
static int take_turn(void)
{
    int folder = open(flint.folder, O_RDONLY | O_CLOEXEC);

    flock(folder, LOCK_EX);
    return folder;
}

static void create_empty_entry(void)
{
    if (!call("GET", NULL, LOG, flint.datasource))
        fail_with("java.lang.IllegalStateException: Metadata log index not found");
    json_t *entry = json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:i, s:i, s:i, s:I}", "type",
                              "flintindexstate", "state", "empty", "latestId", flint.id, "dataSourceName",
                              flint.datasource, "jobId", flint.job_id, "applicationId", flint.application_id,
                              "error", "", "jobStartTime", 0, "lastRefreshStartTime", 0,
                              "lastRefreshCompleteTime", 0, "lastUpdateTime", (json_int_t)clock_now_ms());
    call("PUT", entry, LOG "/_doc/%s?refresh=true", flint.datasource, flint.id_in_url);
}

/* `stamps` has J for jobStartTime and S for lastRefreshStartTime. */
static void begin(const char *from, const char *transient, const char *stamps)
{
    json_t *fields = json_object();
    int64_t now_ms = clock_now_ms();

    if (strchr(stamps, 'J'))
        json_set_int(fields, "jobStartTime", now_ms);
    if (strchr(stamps, 'S'))
        json_set_int(fields, "lastRefreshStartTime", now_ms);
    int turn = take_turn();
    /* Before it checks the state, so a refused statement leaves this behind. */
    if (!read_entry())
        create_empty_entry();
    bool allowed = read_entry() && in_state(from);
    json_decref(flint.initial);
    flint.initial = json_deep_copy(flint.entry);
    bool written = allowed && write_entry(transient, fields);
    close(turn);
    if (!allowed)
        fail_with(xasprintf("java.lang.IllegalStateException: Index state [%s] doesn't satisfy precondition",
                            text_or(json_text_at(flint.entry, "_source.state"), "")));
    if (!written)
        fail_with("org.opensearch.OpenSearchStatusException: version conflict");
    hold("hold-inside");
    if (has_file("throw"))
        roll_back("java.io.FileNotFoundException: the source is gone");
}

static void commit(const char *state, json_t *fields)
{
    if (!write_entry(state, fields))
        roll_back("version conflict, at the end of the transaction");
}

/* Flint records the innermost message alone, or with `recorded` NULL nothing, and the driver exits with 0. */
_Noreturn static void fail_stream(const char *printed, const char *recorded)
{
    fprintf(stderr,
            "26/01/02 03:04:05 ERROR MicroBatchExecution: Query %s [id = 1, runId = 2] terminated with "
            "error\n%s\n"
            "\tat a.B.c(B.java:1)\n26/01/02 03:04:05 ERROR Inbox: Ignoring error\n"
            "Caused by: org.apache.spark.rpc.RpcEndpointNotFoundException: Cannot find endpoint\n",
            flint.index, printed);
    int turn = take_turn();
    bool written = false;
    for (int attempt = 0; attempt < 3 && !written && read_entry() && in_state("refreshing"); attempt++)
        written = write_entry("failed", recorded ? json_pack("{s:s}", "error", recorded) : json_object());
    if (written)
        append("journal", "failed", flint.job);
    close(turn);
    finish(0);
}

#define BAD_ROW                                                                                              \
    "org.apache.spark.SparkException: Encountered error while reading file file:///lake/bad.csv. Details:\n" \
    "Caused by: org.apache.spark.SparkException: [MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION] "          \
    "Malformed records are detected in record parsing: [null,bad].\n"                                        \
    "Caused by: java.lang.NumberFormatException: For input string: \"xx\""
#define TWO_STREAMS "Concurrent update to the log. Multiple streaming jobs detected for 1"

static bool has_younger_stream(void)
{
    char *path = xasprintf("%s/streams-of-%s", flint.folder, flint.index),
         *own = xasprintf("%s\n", flint.job);
    struct buffer streams = {0};
    bool younger = file_read(&streams, path, 65536, NULL) == 0 && !text_has_suffix(streams.data, own);

    buffer_free(&streams);
    free(own);
    free(path);
    return younger;
}

static void run_batch(void)
{
    hold("hold-batch");
    if (has_file("fail"))
        fail_stream("java.io.IOException: the bucket is gone", "the bucket is gone");
    if (has_file("bad-row"))
        fail_stream(BAD_ROW, "For input string: \"xx\"");
    if (has_file("batch") && has_younger_stream())
        fail_stream("java.lang.IllegalStateException: " TWO_STREAMS, TWO_STREAMS);
}

static bool beat(void)
{
    int turn = take_turn();
    bool written =
        read_entry() && in_state("refreshing") && !is_cancelled() && write_entry("refreshing", NULL);

    close(turn);
    return written;
}

static void stream(void)
{
    char *streams = xasprintf("streams-of-%s", flint.index);

    flint.beating = true;
    announce("streaming");
    append(streams, "stream", flint.job);
    free(streams);
    append("journal", "streaming", flint.job);
    report("SUCCESS", "");
    if (has_file("die"))
        raise(SIGKILL);
    if (has_file("stillborn"))
        fail_stream(BAD_ROW, NULL);
    hold("hold-beat");
    int pause_ms = FIRST_BEAT_MS;
    for (int missed = 0; missed < MISSED_BEATS_ALLOWED && has_file("journal") && !is_cancelled();) {
        clock_sleep_ms(pause_ms);
        pause_ms = BEAT_MS;
        run_batch();
        if (!call("GET", NULL, "/%s/_alias", flint.index) && json_int_at(flint.reply, "status", 0) == 404)
            return;
        missed = beat() || has_file("immortal") ? 0 : missed + 1;
    }
}

static bool is_scheduled(void)
{
    return json_true_at(flint.meta, "options.auto_refresh") &&
           text_equal(json_text_at(flint.meta, "options.scheduler_mode"), "external");
}

static void put_meta(json_t *options)
{
    json_t *properties = json_at(flint.meta, "properties");

    json_object_update(json_at(flint.meta, "options"), options);
    if (!flint.sql_plugin && text_equal(flint.job_id, "unknown"))
        json_object_del(properties, "env");
    else if (!flint.sql_plugin)
        json_object_set_new(properties, "env",
                            json_pack("{s:s, s:s}", "SERVERLESS_EMR_VIRTUAL_CLUSTER_ID", flint.application_id,
                                      "SERVERLESS_EMR_JOB_ID", flint.job_id));
    call("PUT", json_pack("{s:O}", "_meta", flint.meta), "/%s/_mapping", flint.index);
}

static void switch_schedule(bool enabled)
{
    if (!call("POST", json_pack("{s:{s:b}}", "doc", "enabled", enabled), SCHEDULES "/_update/%s?refresh=true",
              flint.index))
        roll_back("document missing: the schedule");
}

static void start_job(void)
{
    if (is_scheduled()) {
        switch_schedule(true);
        commit("active", NULL);
    } else {
        commit("refreshing", NULL);
        stream();
    }
}

/* The SQL plugin cancels the recorded job in any state, unless the index has a schedule instead. */
static void stop_job(void)
{
    const char *job = json_text_at(flint.initial, "_source.jobId");
    char cancel[128];

    if (!flint.sql_plugin ||
        (!flint.cancels && text_equal(json_text_at(flint.meta, "options.scheduler_mode"), "external")))
        return;
    if (has_file("failing-cancel") || text_equal(job, "unknown"))
        roll_back("Internal Server Error.");
    if (has_file("slow-cancel"))
        roll_back("Cancel job operation timed out.");
    snprintf(cancel, sizeof cancel, "cancel-%s", job);
    append(cancel, "by", "EMR");
}

static void create(const struct statement *statement)
{
    char *subject = statement_subject(statement);

    flint.meta = json_pack("{s:s, s:s, s:s, s:s, s:[{s:s, s:s}], s:{}, s:{s:s, s:s}}", "kind",
                           kind_name(statement->kind), "name", text_or(statement->index, subject), "source",
                           text_or(statement->query, subject), "latestId", flint.id, "indexedColumns",
                           "columnName", "a", "columnType", "int", "properties", "options", "auto_refresh",
                           "false", "incremental_refresh", "false");
    free(subject);
    begin("empty deleted", "creating", "");
    call("PUT", json_object(), "/%s", flint.index);
    put_meta(statement->options);
    if (is_scheduled())
        call("PUT",
             json_pack("{s:s, s:s, s:b, s:I}", "jobId", flint.index, "dataSource", flint.datasource,
                       "enabled", true, "enabledTime", (json_int_t)clock_now_ms()),
             SCHEDULES "/_doc/%s?refresh=true", flint.index);
    commit("active", NULL);
    if (json_true_at(flint.meta, "options.auto_refresh") && !is_scheduled()) {
        hold("hold-between");
        begin("active", "refreshing", "J");
        if (has_file("no-stream")) {
            hold("hold-start");
            roll_back("java.lang.IllegalArgumentException: a watermark delay is required");
        }
        start_job();
    }
}

static void refresh(void)
{
    begin("active", "refreshing", "JS");
    for (int row = 0; row < SOURCE_ROWS; row++)
        call("POST", json_object(), "/%s/_doc", flint.index);
    commit("active", json_pack("{s:I}", "lastRefreshCompleteTime", (json_int_t)clock_now_ms()));
}

static void cancel_refresh(void)
{
    begin("refreshing", "cancelling", "");
    stop_job();
    commit("active", NULL);
}

static void alter(json_t *options)
{
    bool was_auto = json_true_at(flint.meta, "options.auto_refresh"), was_scheduled = is_scheduled();
    bool to_auto = json_true_at(options, "auto_refresh");

    if (has_file("before-0.5") && json_at(options, "scheduler_mode"))
        fail_with(
            "java.lang.IllegalArgumentException: requirement failed: option name scheduler_mode is invalid");
    if (!flint.sql_plugin && was_auto == to_auto && !json_at(options, "scheduler_mode"))
        fail_with("java.lang.IllegalArgumentException: No index option updated");
    if (to_auto &&
        json_true_at(json_at(options, "incremental_refresh") ? options : json_at(flint.meta, "options"),
                     "incremental_refresh"))
        fail_with("java.lang.IllegalArgumentException: auto and incremental refresh exclude each other");
    if (!to_auto)
        begin(flint.sql_plugin ? "active refreshing" : "refreshing", "updating", "");
    else
        begin(was_auto && !was_scheduled ? "refreshing" : "active", "updating", was_auto ? "" : "J");
    put_meta(options);
    if (was_scheduled)
        switch_schedule(false);
    stop_job();
    if (to_auto)
        start_job();
    else
        commit("active", NULL);
}

static void drop(void)
{
    begin(flint.sql_plugin ? "empty creating active refreshing" : "active refreshing failed", "deleting", "");
    if (is_scheduled())
        switch_schedule(false);
    stop_job();
    commit("deleted", NULL);
}

static void vacuum(void)
{
    begin("deleted", "vacuuming", "");
    if (is_scheduled() && !call("DELETE", NULL, SCHEDULES "/_doc/%s?refresh=true", flint.index))
        roll_back("document missing: the schedule");
    call("DELETE", NULL, "/%s", flint.index);
    call("DELETE", NULL, LOG "/_doc/%s?refresh=true", flint.datasource, flint.id_in_url);
}

static void run(const struct statement *statement)
{
    flint.index =
        statement->verb == VERB_RECOVER ? xstrdup(statement->index) : statement_index_name(statement);
    flint.id = name_to_entry_id(flint.index);
    flint.id_in_url = url_escape(flint.id);
    bool exists = read_meta();
    if (!exists && read_entry() && !in_state("empty creating vacuuming")) {
        append("journal", "cleaned", flint.index);
        call("DELETE", NULL, LOG "/_doc/%s?refresh=true", flint.datasource, flint.id_in_url);
    }
    if (!exists && statement->verb == VERB_RECOVER)
        return;
    if (statement->verb == VERB_CREATE)
        call("PUT", NULL, LOG, flint.datasource);
    if (exists == (statement->verb == VERB_CREATE))
        fail_with("java.lang.IllegalStateException: Flint index already exists, or doesn't exist");
    if (flint.sql_plugin && !json_at(flint.meta, "properties.env"))
        fail_with("Couldn't fetch flint index details");
    if (statement->verb == VERB_CREATE) {
        create(statement);
    } else if (flint.cancels) {
        cancel_refresh();
    } else if (statement->verb == VERB_REFRESH) {
        refresh();
    } else if (statement->verb == VERB_ALTER) {
        alter(statement->options);
    } else if (statement->verb == VERB_DROP) {
        drop();
    } else if (statement->verb == VERB_VACUUM) {
        vacuum();
    } else if (json_true_at(flint.meta, "options.auto_refresh")) {
        begin("active refreshing failed", "recovering", "J");
        put_meta(NULL);
        start_job();
    }
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;

    const char *text = argv[argc - 1], *encoded = strstr(text, "') -- " COMMAND_ENCODED_MARK);
    if (encoded)
        text = base64_decode_text(strchr(encoded, ':') + 1);
    flint.driver_file = -1;
    flint.folder = argv[1];
    flint.datasource = argv[2];
    flint.sql_plugin = strcmp(argv[3], "--sql-plugin") == 0;
    flint.cancels = flint.sql_plugin && text_has_prefix(text, "REFRESH");
    if (has_file("detach") && fork() != 0)
        _exit(0);
    /* A cluster's job is out of reach of the signals that end its launcher. */
    if (has_file("detach") && (setsid() < 0 || !freopen("/dev/null", "w", stderr)))
        return 2;
    snprintf(flint.job, sizeof flint.job, "job-%d", (int)getpid());
    /* Off EMR, Flint has no ids to record. */
    bool on_emr = getenv("STANDIN_RESULT");
    flint.job_id = text_or(getenv("SERVERLESS_EMR_JOB_ID"), on_emr ? flint.job : "unknown");
    flint.application_id =
        text_or(getenv("SERVERLESS_EMR_VIRTUAL_CLUSTER_ID"), on_emr ? "standin" : "unknown");
    append("journal", "driver", flint.job);
    append("journal", "statement", text);
    hold("hold-before");
    announce_start();
    fputs("INFO SparkContext: Running Spark\n", stderr);
    if (has_file("refuse"))
        fail_with("java.net.UnknownHostException: metastore.invalid");
    if (!has_file("noop") && strcmp(text, "SELECT 1") != 0) {
        if (script_parse(&flint.script, text, NULL) < 0 || flint.script.count != 1)
            fail_with("org.apache.spark.sql.catalyst.parser.ParseException: Syntax error");
        run(&flint.script.statements[0]);
    }
    report("SUCCESS", "");
    finish(0);
}
