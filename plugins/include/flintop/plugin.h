/* The whole interface between flintop and a refresh plugin.
 *
 * A plugin is a shared object that exports one descriptor, `flintop_plugin`, and links to nothing of
 * flintop's. Its code only ever runs in a child process. Each hook gets a job: what to work on, and the
 * host's functions. Everything the host lends stays valid until the hook returns. Call the host from one
 * thread at a time; only `stopping` and `log` may be called from any.
 *
 * Structs that open with `size` grow at the end, which raises the minor version; test for a later field
 * with FLINTOP_HAS. Any other change raises the major version. What is not marked is in ABI 1.0. */
#ifndef FLINTOP_PLUGIN_H
#define FLINTOP_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FLINTOP_ABI_MAJOR 1
#define FLINTOP_ABI_MINOR 1

#define FLINTOP_HAS(pointer, field) \
    ((pointer)->size >= offsetof(__typeof__(*(pointer)), field) + sizeof(__typeof__((pointer)->field)))

struct flintop_pair {
    const char *key, *value;
};

struct flintop_pairs {
    const struct flintop_pair *items;
    size_t count;
};

enum flintop_type_id {
    FLINTOP_BOOLEAN,
    FLINTOP_TINYINT,
    FLINTOP_SMALLINT,
    FLINTOP_INT,
    FLINTOP_BIGINT,
    FLINTOP_FLOAT,
    FLINTOP_DOUBLE,
    FLINTOP_DECIMAL,
    FLINTOP_STRING, /* also char(n) and varchar(n) */
    FLINTOP_BINARY,
    FLINTOP_DATE,
    FLINTOP_TIMESTAMP,
    FLINTOP_TIMESTAMP_NTZ,
    FLINTOP_ARRAY,  /* one member: the element */
    FLINTOP_MAP,    /* two members: key and value */
    FLINTOP_STRUCT, /* a named member per field */
};

/* A Spark type, parsed. */
struct flintop_type {
    enum flintop_type_id id;
    const char *name;     /* of the column or struct field; NULL for an element, key or value */
    const char *text;     /* as Spark prints it: "bigint", "struct<a:int>" */
    int precision, scale; /* of a decimal; `precision` is also the length of a char or varchar, else 0 */
    const struct flintop_type *members;
    size_t member_count;
};

/* A table registered on this machine with CREATE TABLE. */
struct flintop_table {
    uint32_t size;
    const char *name;                   /* catalog.database.table */
    const char *format;                 /* the USING word, in lower case */
    const char *location;               /* a plain path is made absolute, a URI is kept; may be NULL */
    const struct flintop_type *columns; /* partition columns come last, in their order */
    size_t column_count, partition_count;
    struct flintop_pairs options;
};

struct flintop_column {
    const char *name;                /* "status", or a path into a struct: "req.method" */
    const struct flintop_type *type; /* NULL on a Spark index, when flintop does not know the type */
    const char *skipping;            /* "PARTITION", "VALUE_SET", "MIN_MAX", "BLOOM_FILTER", or NULL */
    struct flintop_pairs parameters; /* defaults are filled in */
};

struct flintop_index {
    uint32_t size;
    const char *name; /* of the OpenSearch index */
    const char *datasource;
    const char *kind;   /* "skipping", "covering" or "mv" */
    const char *mode;   /* "full", "incremental", "auto" or "scheduled" */
    const char *source; /* the table's name, or a view's query */
    const char *filter; /* the WHERE text, or NULL */
    const char *state;  /* of its entry when the plan was made; NULL if there was none */
    const struct flintop_column *columns;
    size_t column_count;
    struct flintop_pairs options;
    int64_t refresh_interval_ms; /* 0 when the option is absent */
};

/* Whether running the job again can help. */
enum flintop_retry {
    FLINTOP_RETRY_UNKNOWN,
    FLINTOP_RETRY_HELPS, /* once the cause has passed */
    FLINTOP_RETRY_FUTILE,
};

enum flintop_step_kind {
    FLINTOP_STEP_STATEMENT,    /* call `run` with `text` as the job's statement */
    FLINTOP_STEP_WRITE_STATE,  /* a guarded write of the state `text` */
    FLINTOP_STEP_AWAIT_STATE,  /* wait until the entry rests in the state `text` */
    FLINTOP_STEP_MARK_RESTART, /* note in the entry that a restart has begun */
    /* ABI 1.1: before all other steps, and only with --force, have `cancel_job` end the job whose id is
     * `text`. A space and its application may follow the id. */
    FLINTOP_STEP_CANCEL_JOB,
};

struct flintop_response {
    int status; /* 0 when no answer came: the request may or may not have been applied */
    const char *body;
    size_t length;
};

/* ABI 1.1: a row that OpenSearch would not take. */
struct flintop_rejection {
    const char *id, *cause;
};

/* ABI 1.1: a request to a service other than the cluster. */
struct flintop_service_request {
    uint32_t size;
    const char *service; /* an AWS signing name, such as "emr-serverless"; NULL sends it to `url` unsigned */
    const char *url;     /* what comes before `path`; NULL for the service's own endpoint */
    const char *region;  /* NULL for the operator's */
    const char *method;
    const char *path;           /* escaped, with any query; may be NULL */
    const char *const *headers; /* "Name: value" lines, then NULL; may be NULL */
    const char *body;
    size_t length;      /* 0 if `body` is a C string */
    const char *action; /* the IAM action, which a denial then names; may be NULL */
    bool only_reads;    /* although its method is neither GET nor HEAD */
    bool repeatable;    /* it is a change, but one that is harmless to send twice */
};

/* ABI 1.1 */
struct flintop_service_response {
    uint32_t size;
    int status; /* 0 when no answer came */
    const char *body;
    size_t length;
    const char *code;    /* AWS's name for the error, or "" */
    const char *failure; /* for a person; NULL if the status is 2xx */
    bool passing;        /* trying later may work */
    bool maybe_applied;  /* a change has failed, and yet may have taken effect */
};

/* ABI 1.1: a job on Spark that a hook is asked about. The ids may come from the cluster: check their shape.
 */
struct flintop_remote_job {
    uint32_t size;
    const char *id;          /* what this plugin gave to `report_launch`, or else the entry's jobId */
    const char *application; /* likewise, or the entry's applicationId; may be NULL */
    const char *index;
    bool streams;    /* flintop takes it for the index's stream; if it is not, report FLINTOP_JOB_UNKNOWN */
    bool wants_link; /* somebody is looking at it, so a link is worth one more request */
};

enum flintop_job_state {
    FLINTOP_JOB_UNKNOWN, /* the manager does not know the job, or its state proves nothing */
    FLINTOP_JOB_QUEUED,
    FLINTOP_JOB_RUNNING, /* or being cancelled */
    /* These are final: flintop starts another job at once, and never asks about this one again. */
    FLINTOP_JOB_SUCCEEDED,
    FLINTOP_JOB_FAILED,
    FLINTOP_JOB_CANCELLED,
};

/* ABI 1.1. Any text may be NULL. It is shown and stored, so it must hold no secret. */
struct flintop_job_report {
    uint32_t size;
    uint32_t state;         /* an enum flintop_job_state */
    const char *state_text; /* the manager's own word for it */
    const char *reason, *link;
    int64_t ended_ms; /* since the epoch; 0 when not known */
    bool cancellable; /* `cancel_job` can end it */
};

struct flintop_job;

/* A function that returns int gives 0, or -1 with the cause already recorded: just return -1. */
struct flintop_host {
    uint32_t size;

    /* Records why the hook fails, unless a cause is recorded already, and returns -1. */
    int (*fail)(struct flintop_job *job, enum flintop_retry retry, const char *format, ...)
        __attribute__((format(printf, 3, 4)));
    /* Adds a line to the job output. Standard output and error go there too. */
    void (*log)(struct flintop_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
    /* Tells the operator: in the plan from `validate` and `plan`, in the outcome from `run`. */
    void (*warn)(struct flintop_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
    /* Work done, in any unit; `total` is 0 when unknown. Cheap enough to call often. */
    void (*progress)(struct flintop_job *job, uint64_t done, uint64_t total);
    /* The value under `key`, in any case, or NULL. */
    const char *(*lookup)(const struct flintop_pairs *pairs, const char *key);

    bool (*stopping)(struct flintop_job *job);
    /* Sleeps until `timeout_ms` pass (never, if negative), `fd` is readable (unless it is -1) or the job
     * must stop. Returns false if it must stop. */
    bool (*wait)(struct flintop_job *job, int fd, int64_t timeout_ms);

    /* Rows, in `run` of a local plugin. Writes are batched, sent in the background and retried; the same id
     * replaces the row. Between two changes to one id, call `flush`. `json` is one object on one line. */
    int (*write_row)(struct flintop_job *job, const char *id, const char *json, size_t length);
    int (*delete_row)(struct flintop_job *job, const char *id);
    /* Returns once everything sent so far is acknowledged. */
    int (*flush)(struct flintop_job *job);
    /* Flushes, and counts the index's rows. */
    int (*count_rows)(struct flintop_job *job, uint64_t *count);
    /* Flushes, and deletes every row whose id `keep` turns down. */
    int (*sweep_rows)(struct flintop_job *job, bool (*keep)(const char *id, void *context), void *context);

    /* The checkpoint: UTF-8 values under UTF-8 keys. It belongs to one data index, starts empty, and is
     * shared by all local plugins that refresh it. A lent value lasts until its key is put again. */
    const char *(*checkpoint_get)(struct flintop_job *job, const char *key);
    /* A NULL value removes the key. */
    void (*checkpoint_put)(struct flintop_job *job, const char *key, const char *value);
    /* `visit` may get, but not put. */
    void (*checkpoint_each)(struct flintop_job *job,
                            void (*visit)(const char *key, const char *value, void *context), void *context);
    /* Flushes, saves all puts or none, and makes the rows searchable. The host commits once more when `run`
     * returns 0 without having been told to stop. */
    int (*commit)(struct flintop_job *job);

    /* A request to the cluster with the operator's credentials, subject to read-only mode. A change is sent
     * at most once. Any answer, or none, gives 0; the body lasts until the next request. */
    int (*request)(struct flintop_job *job, const char *method, const char *path, const char *body,
                   struct flintop_response *response);

    /* In `plan` of a delegating plugin: appends a step. */
    void (*add_step)(struct flintop_job *job, enum flintop_step_kind kind, const char *text);
    /* The ALTER statement that gives this index `options`, such as "auto_refresh = false". */
    const char *(*alter_statement)(struct flintop_job *job, const char *options);

    /* ABI 1.1 from here on. */

    /* Lends one rejected row until the next call, or gives NULL. Once this has been called, a rejected row no
     * longer fails the job, provided that it is taken before the next `commit`. */
    const struct flintop_rejection *(*take_rejection)(struct flintop_job *job);
    /* Says why the job waits for its source, or with NULL that it no longer does. Meanwhile its index shows
     * as stalled. */
    void (*report_waiting)(struct flintop_job *job, const char *why);
    /* A folder for what this machine's jobs on this cluster share. Begin each file's name with the plugin's.
     * NULL, with the cause recorded, if it cannot be made. */
    const char *(*state_folder)(struct flintop_job *job);

    /* Sends it, signed with the operator's AWS credentials if it names a service. A change is subject to
     * read-only mode. What is safe to repeat is tried again after throttling or a lost reply. Any answer, or
     * none, gives 0; the response lasts until the next call. */
    int (*call_service)(struct flintop_job *job, const struct flintop_service_request *request,
                        const struct flintop_service_response **response);
    /* The same for the whole of s3://BUCKET/KEY, up to 256 MB. The status is 404 if there is none. */
    int (*read_object)(struct flintop_job *job, const char *uri,
                       const struct flintop_service_response **response);

    /* In `run` of a delegating plugin, once: names the job that it starts, so that `inspect_job` is asked
     * about it. Call it as soon as the id is known, before the launch if possible. `application` may be NULL.
     */
    int (*report_launch)(struct flintop_job *job, const char *id, const char *application);
    /* In `inspect_job`: the answer, which is copied. */
    void (*report_job)(struct flintop_job *job, const struct flintop_job_report *report);
    /* In `read_job_log`: appends to the answer, of which the last megabyte is kept. */
    void (*add_log)(struct flintop_job *job, const char *bytes, size_t length);

    /* In `validate` of a CREATE TABLE that lists no columns: appends one. `type` is written as in SQL. */
    void (*add_column)(struct flintop_job *job, const char *name, const char *type, bool is_partition);
};

struct flintop_job {
    uint32_t size;
    const struct flintop_host *host;
    const char *operation;             /* "create", "refresh", "recover", "pause", "resume", "drop", ... */
    const struct flintop_index *index; /* NULL when the question is about a table alone */
    const struct flintop_table *table; /* NULL for a Spark index */
    const char *statement;             /* Flint SQL for the operation or step; NULL for a local index */
    struct flintop_pairs settings;     /* plugin.NAME.KEY, by KEY */
    const char *plugin_folder;         /* where the plugin's file is, for files shipped beside it */
    bool force;

    /* ABI 1.1 from here on. */
    const char *job_id, *application_id; /* from the index's entry; NULL where Flint recorded none */
    /* In `run`: unique to this launch, and made of lower-case letters, digits and '-'. Else NULL. */
    const char *token;
    /* The operator's choices, for a plugin with an AWS client of its own: "profile", "region", "cluster_url",
     * "credential_process", "process_output" (which is secret) and "read_only". Any may be missing. */
    struct flintop_pairs aws;
    /* Also set for a CREATE TABLE or INSERT that is handed to Spark, which has no `index`. May be NULL. */
    const char *datasource;
};

/* Rows of an INSERT, a value per table column, as the statement spelled them; NULL is SQL's NULL. */
struct flintop_rows {
    const char *const *values;
    size_t row_count;
};

enum flintop_role {
    FLINTOP_ONE_SHOT = 1,   /* `run` moves rows and returns */
    FLINTOP_STREAMING = 2,  /* `run` moves rows until it must stop */
    FLINTOP_DELEGATING = 3, /* `run` hands the job's statement to Flint on Spark */
};

struct flintop_plugin {
    uint32_t size, abi_major, abi_minor;
    uint32_t role;    /* an enum flintop_role */
    const char *name; /* lower-case letters, digits, '-' and '_' */
    const char *summary;

    /* Whether this is the plugin's kind of table or index. */
    bool (*serves)(struct flintop_job *job);
    int (*run)(struct flintop_job *job);

    /* The hooks below are optional. */

    /* Refuses, before anything is changed, what `run` could not honour. */
    int (*validate)(struct flintop_job *job);
    /* Adds rows to the table, for INSERT INTO. */
    int (*insert)(struct flintop_job *job, const struct flintop_rows *rows);
    /* Adds a delegating plugin's steps. If it adds none, the plan is the job's statement alone. */
    int (*plan)(struct flintop_job *job);

    /* ABI 1.1 from here on: a delegating plugin's answers about jobs on Spark, for which `job->index` is
     * NULL. A plugin that has `inspect_job` may leave out `serves` and `run`. When the time is up, `stopping`
     * says so. Fail with FLINTOP_RETRY_HELPS if the manager cannot be reached. */

    /* Calls `report_job`; or does not, if the plugin has no manager to ask. */
    int (*inspect_job)(struct flintop_job *job, const struct flintop_remote_job *remote);
    /* Asks the manager to end the job, and need not wait for that. */
    int (*cancel_job)(struct flintop_job *job, const struct flintop_remote_job *remote);
    /* Gives the end of the driver's log to `add_log`; or does not call it, if the plugin reads no logs. */
    int (*read_job_log)(struct flintop_job *job, const struct flintop_remote_job *remote);
    /* For `flintop doctor`: calls `warn` for each thing that is missing, such as a permission. `remote` is a
     * job to try things on, and its id may be NULL. Changes are allowed only if the operation is "probe". */
    int (*diagnose)(struct flintop_job *job, const struct flintop_remote_job *remote);
};

/* Opens a descriptor: const struct flintop_plugin flintop_plugin = {FLINTOP_PLUGIN_HEAD, .name = ...}; */
#define FLINTOP_PLUGIN_HEAD \
    .size = sizeof(struct flintop_plugin), .abi_major = FLINTOP_ABI_MAJOR, .abi_minor = FLINTOP_ABI_MINOR

extern __attribute__((visibility("default"))) const struct flintop_plugin flintop_plugin;

#ifdef __cplusplus
}
#endif

#endif
