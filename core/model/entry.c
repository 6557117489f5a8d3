#include "core/model/entry.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"

/* After the start of a stream on Spark. */
#define FIRST_BEAT_MS 15000

/* The SQL plugin writes 1.0 and leaves lastUpdateTime behind; this version says that the time is true. */
#define FLINT_ENTRY_VERSION "1.1"
/* As Flint cuts it. */
#define ERROR_LIMIT 1000
/* Release 0.1.0 had only this error to say that a signal ended a job. */
#define TERMINATED_SENTENCE "the job was terminated by a signal"

/* The commonest first, since they are looked up in this order. */
enum field {
    FIELD_VERSION,
    FIELD_LATEST_ID,
    FIELD_TYPE,
    FIELD_STATE,
    FIELD_APPLICATION_ID,
    FIELD_JOB_ID,
    FIELD_DATASOURCE,
    FIELD_JOB_START,
    FIELD_REFRESH_START,
    FIELD_REFRESH_COMPLETE,
    FIELD_LAST_UPDATE,
    FIELD_ERROR,
    FIELD_FORMAT,
    FIELD_TXN,
    FIELD_OUR_JOB,
    FIELD_OUR_JOB_START,
    FIELD_JOB_HOME,
    FIELD_JOB_HOST,
    FIELD_JOB_PLUGIN,
    FIELD_JOB_BEAT,
    FIELD_RETRY,
    FIELD_RETRY_OF,
    FIELD_STALL,
    FIELD_STALL_OF,
    FIELD_PREVIOUS_ERROR,
    FIELD_FROM_STATE,
    FIELD_TO_STATE,
    FIELD_REFRESH_FAILED_AT,
    FIELD_PAUSED,
    FIELD_RESTART_OF,
    FIELD_ENDED_JOB_START,
    FIELD_ENDED_UPDATE,
    FIELD_TERMINATED,
    FIELD_SILENT_SINCE,
    FIELD_CLAIM_ID,
    FIELD_CLAIM_BY,
    FIELD_CLAIM_OPERATION,
    FIELD_CLAIM_UNTIL,
    FIELD_OPERATION,
    FIELD_OPERATOR,
    FIELD_OPERATION_TIME,
    FIELD_OPERATION_DOCS,
    FIELD_ACK_CONDITION,
    FIELD_ACK_BY,
    FIELD_ACK_NOTE,
    FIELD_ACK_UNTIL,
    FIELD_ACK_JOB_START,
    FIELD_ACK_UPDATE,
    FIELD_REBUILD_INDEX,
    FIELD_REBUILD_STATEMENT,
    FIELD_REBUILD_UUID,
    FIELD_REBUILD_BACKEND,
    FIELD_REBUILD_PAUSED,
    FIELD_LAUNCH_ID,
    FIELD_LAUNCH_APPLICATION,
    FIELD_LAUNCH_PLUGIN,
    FIELD_LAUNCH_AFTER,
    FIELD_LAUNCH_OF,
    FIELD_COUNT,
};

#define NAMED(name) .key = (name), .length = sizeof(name) - 1

static const struct {
    const char *key;
    size_t length;
    enum token_type required; /* by Flint's reader or the SQL plugin's */
} fields[FIELD_COUNT] = {
    [FIELD_VERSION] = {NAMED("version")},
    [FIELD_LATEST_ID] = {NAMED("latestId"), .required = TOKEN_STRING},
    [FIELD_TYPE] = {NAMED("type")},
    [FIELD_STATE] = {NAMED("state"), .required = TOKEN_STRING},
    [FIELD_APPLICATION_ID] = {NAMED("applicationId"), .required = TOKEN_STRING},
    [FIELD_JOB_ID] = {NAMED("jobId"), .required = TOKEN_STRING},
    [FIELD_DATASOURCE] = {NAMED("dataSourceName"), .required = TOKEN_STRING},
    [FIELD_JOB_START] = {NAMED("jobStartTime"), .required = TOKEN_NUMBER},
    [FIELD_REFRESH_START] = {NAMED("lastRefreshStartTime"), .required = TOKEN_NUMBER},
    [FIELD_REFRESH_COMPLETE] = {NAMED("lastRefreshCompleteTime"), .required = TOKEN_NUMBER},
    [FIELD_LAST_UPDATE] = {NAMED("lastUpdateTime"), .required = TOKEN_NUMBER},
    [FIELD_ERROR] = {NAMED("error"), .required = TOKEN_STRING},
    [FIELD_FORMAT] = {NAMED("flintopFormat")},
    [FIELD_TXN] = {NAMED("flintopTxn")},
    [FIELD_OUR_JOB] = {NAMED("flintopJob")},
    [FIELD_OUR_JOB_START] = {NAMED("flintopJobStart")},
    [FIELD_JOB_HOME] = {NAMED("flintopJobHome")},
    [FIELD_JOB_HOST] = {NAMED("flintopJobHost")},
    [FIELD_JOB_PLUGIN] = {NAMED("flintopJobPlugin")},
    [FIELD_JOB_BEAT] = {NAMED("flintopJobBeatMs")},
    [FIELD_RETRY] = {NAMED("flintopRetry")},
    [FIELD_RETRY_OF] = {NAMED("flintopRetryOf")},
    [FIELD_STALL] = {NAMED("flintopStall")},
    [FIELD_STALL_OF] = {NAMED("flintopStallOf")},
    [FIELD_PREVIOUS_ERROR] = {NAMED("flintopPreviousError")},
    [FIELD_FROM_STATE] = {NAMED("flintopFromState")},
    [FIELD_TO_STATE] = {NAMED("flintopToState")},
    [FIELD_REFRESH_FAILED_AT] = {NAMED("flintopRefreshFailedAt")},
    [FIELD_PAUSED] = {NAMED("flintopPaused")},
    [FIELD_RESTART_OF] = {NAMED("flintopRestartOf")},
    [FIELD_ENDED_JOB_START] = {NAMED("flintopEndedJobStart")},
    [FIELD_ENDED_UPDATE] = {NAMED("flintopEndedUpdateTime")},
    [FIELD_TERMINATED] = {NAMED("flintopTerminatedJobStart")},
    [FIELD_SILENT_SINCE] = {NAMED("flintopSilentSince")},
    [FIELD_CLAIM_ID] = {NAMED("flintopClaimId")},
    [FIELD_CLAIM_BY] = {NAMED("flintopClaimBy")},
    [FIELD_CLAIM_OPERATION] = {NAMED("flintopClaimOperation")},
    [FIELD_CLAIM_UNTIL] = {NAMED("flintopClaimUntil")},
    [FIELD_OPERATION] = {NAMED("flintopOperation")},
    [FIELD_OPERATOR] = {NAMED("flintopOperator")},
    [FIELD_OPERATION_TIME] = {NAMED("flintopOperationTime")},
    [FIELD_OPERATION_DOCS] = {NAMED("flintopOperationDocs")},
    [FIELD_REBUILD_INDEX] = {NAMED("flintopRebuildIndex")},
    [FIELD_REBUILD_STATEMENT] = {NAMED("flintopRebuildStatement")},
    [FIELD_REBUILD_UUID] = {NAMED("flintopRebuildUuid")},
    [FIELD_REBUILD_BACKEND] = {NAMED("flintopRebuildBackend")},
    [FIELD_REBUILD_PAUSED] = {NAMED("flintopRebuildPaused")},
    [FIELD_ACK_CONDITION] = {NAMED("flintopAckCondition")},
    [FIELD_ACK_BY] = {NAMED("flintopAckBy")},
    [FIELD_ACK_NOTE] = {NAMED("flintopAckNote")},
    [FIELD_ACK_UNTIL] = {NAMED("flintopAckUntil")},
    [FIELD_ACK_JOB_START] = {NAMED("flintopAckJobStart")},
    [FIELD_ACK_UPDATE] = {NAMED("flintopAckUpdateTime")},
    [FIELD_LAUNCH_ID] = {NAMED("flintopLaunchId")},
    [FIELD_LAUNCH_APPLICATION] = {NAMED("flintopLaunchApplication")},
    [FIELD_LAUNCH_PLUGIN] = {NAMED("flintopLaunchPlugin")},
    [FIELD_LAUNCH_AFTER] = {NAMED("flintopLaunchAfter")},
    [FIELD_LAUNCH_OF] = {NAMED("flintopLaunchOf")},
};

/* A document on its way to being an entry, whose text follows it in the same block of memory. */
struct draft {
    struct token log, id, seq_no, primary_term;
    struct token values[FIELD_COUNT];
    bool has_source, has_ours;
    size_t text_size;
    char *text; /* where the next text goes */
};

static void scan_source(struct draft *draft, struct scanner *scanner)
{
    draft->has_source = true;
    for (struct token key; scan_member(&key, scanner);) {
        struct token value = scan_value(scanner);
        for (enum field field = 0; field < FIELD_COUNT; field++) {
            if (fields[field].length != key.length || memcmp(fields[field].key, key.at, key.length) != 0)
                continue;
            draft->values[field] = value;
            draft->has_ours |= field > FIELD_ERROR;
            if (value.type == TOKEN_STRING && field != FIELD_LATEST_ID && field != FIELD_TYPE)
                draft->text_size += value.length + 1;
            break;
        }
    }
}

static void scan_document(struct draft *draft, struct scanner *scanner)
{
    if (!scan_object(scanner))
        return;
    for (struct token key; scan_member(&key, scanner);) {
        if (token_is(key, "_source")) {
            if (scan_object(scanner))
                scan_source(draft, scanner);
            continue;
        }
        struct token value = scan_value(scanner);
        if (token_is(key, "_index"))
            draft->log = value;
        else if (token_is(key, "_id"))
            draft->id = value;
        else if (token_is(key, "_seq_no"))
            draft->seq_no = value;
        else if (token_is(key, "_primary_term"))
            draft->primary_term = value;
    }
    draft->text_size += draft->log.length + draft->id.length + 2;
}

static char *keep(struct draft *draft, struct token token)
{
    if (token.type != TOKEN_STRING || token.length == 0)
        return NULL;
    char *text = draft->text;
    draft->text = token_unescape(text, token) + 1;
    return text;
}

static char *text_of(struct draft *draft, enum field field)
{
    return keep(draft, draft->values[field]);
}

/* "2024-05-01T10:01:00.250+02:00", which the log's mapping allows. */
static int64_t parse_date(const char *text)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (!rest)
        return 0;
    int64_t ms = timegm(&parts) * SECOND_MS;
    if (*rest == '.')
        for (int64_t weight = 100; *++rest >= '0' && *rest <= '9'; weight /= 10)
            ms += (*rest - '0') * weight;
    return strptime(rest, "%z", &parts) ? ms - parts.tm_gmtoff * SECOND_MS : ms;
}

static int64_t time_of(const struct draft *draft, enum field field)
{
    struct token token = draft->values[field];
    int64_t ms = token_rounded(token, -1);
    char text[48];
    if (ms < 0 && token.type == TOKEN_STRING && token.length < sizeof text) {
        token_unescape(text, token);
        ms = parse_date(text);
    }
    return ms > 0 ? ms : 0;
}

static bool lacks_fields(const struct draft *draft)
{
    for (enum field field = 0; field <= FIELD_ERROR; field++) {
        int64_t whole = 0;
        if (fields[field].required && draft->values[field].type != fields[field].required)
            return true;
        if (fields[field].required == TOKEN_NUMBER && !token_to_int(&whole, draft->values[field]))
            return true;
    }
    return false;
}

static void read_flints(struct entry *entry, struct draft *draft)
{
    entry->state_text = text_of(draft, FIELD_STATE);
    entry->state = state_parse(entry->state_text);
    entry->version = text_of(draft, FIELD_VERSION);
    entry->job_id = text_of(draft, FIELD_JOB_ID);
    entry->application_id = text_of(draft, FIELD_APPLICATION_ID);
    entry->error = text_of(draft, FIELD_ERROR);
    entry->job_start_ms = time_of(draft, FIELD_JOB_START);
    entry->last_update_ms = time_of(draft, FIELD_LAST_UPDATE);
    entry->refresh_start_ms = time_of(draft, FIELD_REFRESH_START);
    entry->refresh_complete_ms = time_of(draft, FIELD_REFRESH_COMPLETE);
    entry->lacks_fields = lacks_fields(draft);
}

static bool names_job_start(const struct entry *entry, const struct draft *draft, enum field field)
{
    return token_int(draft->values[field], -1) == entry->job_start_ms;
}

static void read_job(struct entry *entry, struct draft *draft)
{
    if (entry->job_id && text_equal(text_of(draft, FIELD_OUR_JOB), entry->job_id) &&
        names_job_start(entry, draft, FIELD_OUR_JOB_START)) {
        entry->job.home = text_of(draft, FIELD_JOB_HOME);
        entry->job.host = text_of(draft, FIELD_JOB_HOST);
        entry->job.plugin = text_of(draft, FIELD_JOB_PLUGIN);
        entry->job.beat_ms = time_of(draft, FIELD_JOB_BEAT);
    }
    if (names_job_start(entry, draft, FIELD_RETRY_OF))
        entry->retry = text_of(draft, FIELD_RETRY);
    if (names_job_start(entry, draft, FIELD_STALL_OF))
        entry->stall = text_of(draft, FIELD_STALL);
    entry->previous_error = text_of(draft, FIELD_PREVIOUS_ERROR);
    int64_t failed_ms = time_of(draft, FIELD_REFRESH_FAILED_AT);
    entry->refresh_failed =
        failed_ms > 0 && failed_ms >= entry->job_start_ms && failed_ms >= entry->refresh_complete_ms;
    entry->restart_begun = names_job_start(entry, draft, FIELD_RESTART_OF);
    entry->job_ended = names_job_start(entry, draft, FIELD_ENDED_JOB_START);
    entry->terminated =
        names_job_start(entry, draft, FIELD_TERMINATED) || text_has_prefix(entry->error, TERMINATED_SENTENCE);
    entry->silent_since_ms = time_of(draft, FIELD_SILENT_SINCE);
    entry->writer_ended = token_int(draft->values[FIELD_ENDED_UPDATE], -1) == entry->last_update_ms;
}

/* One that took over, and was then replaced by somebody else's job, is of no more interest. */
static void read_launch(struct entry *entry, struct draft *draft)
{
    bool took_over = names_job_start(entry, draft, FIELD_LAUNCH_OF);
    const char *id = text_of(draft, FIELD_LAUNCH_ID);
    if (!id || (!took_over && token_int(draft->values[FIELD_LAUNCH_OF], -1) >= 0))
        return;
    entry->launch = (struct launch){.id = id, .took_over = took_over};
    entry->launch.is_newest = names_job_start(entry, draft, FIELD_LAUNCH_AFTER);
    entry->launch.application = text_of(draft, FIELD_LAUNCH_APPLICATION);
    entry->launch.plugin = text_of(draft, FIELD_LAUNCH_PLUGIN);
}

static void read_handover(struct entry *entry, struct draft *draft)
{
    entry->txn = text_of(draft, FIELD_TXN);
    if (entry->state != STATE_UNKNOWN && state_parse(text_of(draft, FIELD_TO_STATE)) == entry->state)
        entry->from_state = state_parse(text_of(draft, FIELD_FROM_STATE));
    entry->paused = draft->values[FIELD_PAUSED].type == TOKEN_TRUE;
    entry->claim.until_ms = time_of(draft, FIELD_CLAIM_UNTIL);
    if (entry->claim.until_ms > 0) {
        entry->claim.id = text_of(draft, FIELD_CLAIM_ID);
        entry->claim.by = text_of(draft, FIELD_CLAIM_BY);
        entry->claim.operation = text_of(draft, FIELD_CLAIM_OPERATION);
    }
    entry->last.operation = text_of(draft, FIELD_OPERATION);
    entry->last.by = text_of(draft, FIELD_OPERATOR);
    entry->last.at_ms = time_of(draft, FIELD_OPERATION_TIME);
    entry->last.docs = token_int(draft->values[FIELD_OPERATION_DOCS], -1);
    if (names_job_start(entry, draft, FIELD_ACK_JOB_START) ||
        token_is(draft->values[FIELD_ACK_CONDITION], ACK_ANY)) {
        entry->ack.condition = text_of(draft, FIELD_ACK_CONDITION);
        entry->ack.by = text_of(draft, FIELD_ACK_BY);
        entry->ack.note = text_of(draft, FIELD_ACK_NOTE);
        entry->ack.until_ms = time_of(draft, FIELD_ACK_UNTIL);
        entry->ack.update_ms = time_of(draft, FIELD_ACK_UPDATE);
    }
}

char *rebuild_record_id(const char *index)
{
    char *name = xasprintf("%s.rebuild", index), *id = name_to_entry_id(name);
    free(name);
    return id;
}

static void read_rebuild(struct entry *entry, struct draft *draft)
{
    const char *index = text_of(draft, FIELD_REBUILD_INDEX),
               *statement = text_of(draft, FIELD_REBUILD_STATEMENT);
    char *id = index && statement && name_is_exact(index) ? rebuild_record_id(index) : NULL;
    if (id && text_equal(id, entry->id))
        entry->rebuild = (struct rebuild){index, statement, text_of(draft, FIELD_REBUILD_UUID),
                                          text_of(draft, FIELD_REBUILD_BACKEND),
                                          draft->values[FIELD_REBUILD_PAUSED].type == TOKEN_TRUE};
    free(id);
}

static char *find_fault(const struct draft *draft)
{
    enum token_type state = draft->values[FIELD_STATE].type;
    int64_t format = token_int(draft->values[FIELD_FORMAT], ENTRY_FORMAT);
    if (!draft->has_source)
        return xasprintf("the entry has no fields");
    if (state != TOKEN_STRING)
        return xasprintf("the entry's state is %s", state <= TOKEN_NULL ? "missing" : "not text");
    if (format > ENTRY_FORMAT)
        return xasprintf("the entry has format %lld and this flintop reads up to %d: upgrade flintop",
                         (long long)format, ENTRY_FORMAT);
    return NULL;
}

struct entry *entry_scan(struct token *type, struct scanner *scanner)
{
    struct draft draft = {0};
    scan_document(&draft, scanner);
    struct entry *entry = xmalloc(sizeof *entry + draft.text_size);
    *entry = (struct entry){
        .seq_no = token_int(draft.seq_no, -1),
        .primary_term = token_int(draft.primary_term, -1),
        .malformed = find_fault(&draft),
        .too_new = token_int(draft.values[FIELD_FORMAT], 0) > ENTRY_FORMAT,
        .last.docs = -1,
        .references = 1,
    };
    draft.text = (char *)(entry + 1);
    entry->log = keep(&draft, draft.log);
    entry->id = keep(&draft, draft.id);
    read_flints(entry, &draft);
    if (draft.has_ours) {
        read_job(entry, &draft);
        read_launch(entry, &draft);
        read_handover(entry, &draft);
        read_rebuild(entry, &draft);
    }
    *type = draft.values[FIELD_TYPE];
    return entry;
}

struct entry *entry_new(const json_t *document)
{
    char *text = json_compact(document);
    struct scanner scanner = scan_start(text);
    struct token type;
    struct entry *entry = entry_scan(&type, &scanner);
    free(text);
    return entry;
}

struct entry *entry_ref(struct entry *entry)
{
    if (entry)
        entry->references++;
    return entry;
}

void entry_unref(struct entry *entry)
{
    if (!entry || --entry->references > 0)
        return;
    free(entry->malformed);
    free(entry);
}

const char *log_datasource(const char *log)
{
    if (!text_has_prefix(log, LOG_PREFIX))
        return "";
    log += strlen(LOG_PREFIX);
    return log + (*log == '_');
}

bool entry_has_local_job(const struct entry *entry)
{
    return entry && text_has_prefix(entry->job_id, LOCAL_JOB_PREFIX);
}

bool entry_shows_spark_stream(const struct entry *entry)
{
    return entry && entry->state == STATE_REFRESHING && !entry_has_local_job(entry) &&
           entry->job_start_ms > entry->refresh_start_ms &&
           entry->last_update_ms - entry->job_start_ms >= FIRST_BEAT_MS;
}

static const char *known_id(const char *id)
{
    return text_equal(id, "unknown") ? NULL : id;
}

const char *entry_job_id(const struct entry *entry)
{
    return known_id(entry->job_id);
}

const char *entry_application_id(const struct entry *entry)
{
    return known_id(entry->application_id);
}

char *entry_job_text(const struct entry *entry)
{
    const char *application = entry_application_id(entry);
    if (!entry_job_id(entry))
        return xstrdup("its job");
    return xasprintf("job %s%s%s", entry->job_id, application ? " of application " : "",
                     text_or(application, ""));
}

bool entry_is_claimed(const struct entry *entry, int64_t now_ms)
{
    return entry && entry->claim.until_ms > now_ms;
}

static void set(struct entry_patch *patch, enum field field, json_t *value)
{
    if (!patch->fields)
        patch->fields = json_object();
    json_object_set_new(patch->fields, fields[field].key, value);
}

/* Never null, which Flint's reader would fail on. */
static void set_text(struct entry_patch *patch, enum field field, const char *text)
{
    set(patch, field, json_text(text_or(text, "")));
}

static void set_number(struct entry_patch *patch, enum field field, int64_t number)
{
    set(patch, field, json_integer(number));
}

static bool sets(const struct entry_patch *patch, enum field field)
{
    return json_object_get(patch->fields, fields[field].key);
}

void patch_clear(struct entry_patch *patch)
{
    json_decref(patch->fields);
    patch->fields = NULL;
}

bool patch_is_empty(const struct entry_patch *patch)
{
    return json_object_size(patch->fields) == 0;
}

void patch_merge(struct entry_patch *patch, const struct entry_patch *more)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (sets(more, field))
            set(patch, field, json_incref(json_object_get(more->fields, fields[field].key)));
}

void patch_remember(struct entry_patch *undo, const struct entry_patch *patch, const json_t *source)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const json_t *new = json_object_get(patch->fields, fields[field].key);
        const json_t *old = json_object_get(source, fields[field].key);
        int64_t number = json_integer_value(old);
        if (!new || sets(undo, field))
            continue;
        if (json_is_string(new))
            set_text(undo, field, text_or(json_string_value(old), field == FIELD_JOB_ID ? "unknown" : ""));
        else if (json_is_boolean(new))
            set(undo, field, json_boolean(json_is_true(old)));
        else if (json_is_string(old) && !text_to_int64(&number, json_string_value(old)))
            set_number(undo, field, 0);
        else
            set_number(undo, field, number);
    }
}

enum state patch_new_state(const struct entry_patch *patch)
{
    return state_parse(json_text_at(patch->fields, fields[FIELD_STATE].key));
}

bool patch_may_end_operation(const struct entry_patch *patch)
{
    enum state state = patch_new_state(patch);
    if (!sets(patch, FIELD_STATE))
        return !sets(patch, FIELD_LAST_UPDATE);
    return !state_is_transient(state) && !(state == STATE_REFRESHING && sets(patch, FIELD_REFRESH_START));
}

/* One field missing or mistyped breaks Flint's listing of every index. */
json_t *patch_complete(const struct entry_patch *patch, const json_t *source, const struct entry *was,
                       const char *txn)
{
    struct entry_patch needed = {0}, whole = {0};
    set_text(&needed, FIELD_VERSION, FLINT_ENTRY_VERSION);
    set_text(&needed, FIELD_LATEST_ID, was->id);
    set_text(&needed, FIELD_TYPE, ENTRY_TYPE);
    set_text(&needed, FIELD_APPLICATION_ID, "unknown");
    set_text(&needed, FIELD_JOB_ID, "unknown");
    set_text(&needed, FIELD_DATASOURCE, log_datasource(was->log));
    set_text(&needed, FIELD_ERROR, "");
    set_number(&needed, FIELD_JOB_START, was->job_start_ms);
    set_number(&needed, FIELD_REFRESH_START, was->refresh_start_ms);
    set_number(&needed, FIELD_REFRESH_COMPLETE, was->refresh_complete_ms);
    set_number(&needed, FIELD_LAST_UPDATE, was->last_update_ms ? was->last_update_ms : clock_now_ms());
    for (enum field field = 0; field <= FIELD_ERROR; field++) {
        json_t *value = json_object_get(needed.fields, fields[field].key);
        const json_t *stored = json_object_get(source, fields[field].key);
        if (value && (!stored || json_typeof(stored) != json_typeof(value)))
            set(&whole, field, json_incref(value));
    }
    patch_clear(&needed);
    if (sets(patch, FIELD_STATE) && sets(patch, FIELD_LAST_UPDATE))
        set_text(&whole, FIELD_VERSION, FLINT_ENTRY_VERSION);
    patch_merge(&whole, patch);
    set_text(&whole, FIELD_TXN, txn);
    set_number(&whole, FIELD_FORMAT, ENTRY_FORMAT);
    return whole.fields;
}

void patch_state(struct entry_patch *patch, enum state state)
{
    set_text(patch, FIELD_STATE, state_name(state));
}

void patch_update_time(struct entry_patch *patch, int64_t now_ms)
{
    set_number(patch, FIELD_LAST_UPDATE, now_ms);
}

void patch_transition(struct entry_patch *patch, const struct entry *entry, enum state state, int64_t now_ms)
{
    patch_state(patch, state);
    patch_update_time(patch, now_ms);
    set_text(patch, FIELD_TO_STATE, state_name(state));
    /* A transaction's later writes keep the state that it set out from. */
    if (!entry || !state_is_transient(entry->state) || entry->from_state == STATE_UNKNOWN)
        set_text(patch, FIELD_FROM_STATE, state_name(entry ? entry->state : STATE_EMPTY));
}

void patch_datasource(struct entry_patch *patch, const char *name)
{
    set_text(patch, FIELD_DATASOURCE, name);
}

void patch_job_ids(struct entry_patch *patch, const char *job_id, const char *application_id)
{
    set_text(patch, FIELD_JOB_ID, job_id);
    set_text(patch, FIELD_APPLICATION_ID, application_id);
}

void patch_local_job(struct entry_patch *patch, const char *id, const struct local_job *job, int64_t now_ms)
{
    set_text(patch, FIELD_JOB_ID, id);
    set_number(patch, FIELD_JOB_START, now_ms);
    set_text(patch, FIELD_OUR_JOB, id);
    set_number(patch, FIELD_OUR_JOB_START, now_ms);
    set_text(patch, FIELD_JOB_HOME, job->home);
    set_text(patch, FIELD_JOB_HOST, job->host);
    set_text(patch, FIELD_JOB_PLUGIN, job->plugin);
    set_number(patch, FIELD_JOB_BEAT, job->beat_ms);
}

void patch_refresh_started(struct entry_patch *patch, int64_t at_ms)
{
    set_number(patch, FIELD_REFRESH_START, at_ms);
}

void patch_refresh_completed(struct entry_patch *patch, int64_t at_ms)
{
    set_number(patch, FIELD_REFRESH_COMPLETE, at_ms);
}

void patch_refresh_failed(struct entry_patch *patch, int64_t at_ms)
{
    set_number(patch, FIELD_REFRESH_FAILED_AT, at_ms);
}

void patch_stall(struct entry_patch *patch, const struct entry *entry, const char *why)
{
    set_text(patch, FIELD_STALL, why);
    set_number(patch, FIELD_STALL_OF, entry->job_start_ms);
}

void patch_retire_error(struct entry_patch *patch, const char *error)
{
    if (!error)
        return;
    set_text(patch, FIELD_PREVIOUS_ERROR, error);
    set_text(patch, FIELD_ERROR, "");
}

void patch_error(struct entry_patch *patch, const struct entry *entry, const char *error, const char *retry)
{
    char cut[ERROR_LIMIT + 1];
    text_copy(cut, sizeof cut, error);
    text_repair_utf8(cut);
    set(patch, FIELD_ERROR, json_sprintf("%s%s", cut, strlen(error) > ERROR_LIMIT ? "..." : ""));
    set_text(patch, FIELD_RETRY, retry);
    set_number(patch, FIELD_RETRY_OF, entry->job_start_ms);
}

void patch_paused(struct entry_patch *patch, bool paused)
{
    set(patch, FIELD_PAUSED, json_boolean(paused));
}

void patch_restart_begun(struct entry_patch *patch, const struct entry *entry)
{
    set_number(patch, FIELD_RESTART_OF, entry ? entry->job_start_ms : -1);
}

void patch_terminated(struct entry_patch *patch, const struct entry *entry)
{
    set_number(patch, FIELD_TERMINATED, entry->job_start_ms);
}

void patch_job_ended(struct entry_patch *patch, const struct entry *entry)
{
    set_number(patch, FIELD_ENDED_JOB_START, entry->job_start_ms);
}

void patch_writer_ended(struct entry_patch *patch, const struct entry *entry)
{
    set_number(patch, FIELD_ENDED_UPDATE, entry->last_update_ms);
}

void patch_silent_since(struct entry_patch *patch, int64_t at_ms)
{
    set_number(patch, FIELD_SILENT_SINCE, at_ms);
}

void patch_launch(struct entry_patch *patch, int64_t old_job_start_ms, struct launch launch)
{
    set_text(patch, FIELD_LAUNCH_ID, launch.id);
    set_text(patch, FIELD_LAUNCH_APPLICATION, launch.application);
    set_text(patch, FIELD_LAUNCH_PLUGIN, launch.plugin);
    set_number(patch, FIELD_LAUNCH_AFTER, old_job_start_ms);
    set_number(patch, FIELD_LAUNCH_OF, -1);
}

void patch_launch_took_over(struct entry_patch *patch, const struct entry *entry)
{
    set_number(patch, FIELD_LAUNCH_OF, entry->job_start_ms);
}

void patch_claim(struct entry_patch *patch, struct claim claim)
{
    set_text(patch, FIELD_CLAIM_ID, claim.id);
    set_number(patch, FIELD_CLAIM_UNTIL, claim.until_ms);
    if (claim.by) {
        set_text(patch, FIELD_CLAIM_BY, claim.by);
        set_text(patch, FIELD_CLAIM_OPERATION, claim.operation);
    }
}

void patch_operation(struct entry_patch *patch, struct last_operation last)
{
    set_text(patch, FIELD_OPERATION, last.operation);
    set_text(patch, FIELD_OPERATOR, last.by);
    set_number(patch, FIELD_OPERATION_TIME, last.at_ms);
    set_number(patch, FIELD_OPERATION_DOCS, last.docs);
}

void patch_rebuild(struct entry_patch *patch, const struct rebuild *rebuild)
{
    patch_state(patch, STATE_EMPTY);
    set_text(patch, FIELD_REBUILD_INDEX, rebuild->index);
    set_text(patch, FIELD_REBUILD_STATEMENT, rebuild->statement);
    set_text(patch, FIELD_REBUILD_UUID, rebuild->old_uuid);
    set_text(patch, FIELD_REBUILD_BACKEND, rebuild->backend);
    set(patch, FIELD_REBUILD_PAUSED, json_boolean(rebuild->paused));
}

void patch_ack(struct entry_patch *patch, const struct entry *entry, struct ack ack)
{
    set_text(patch, FIELD_ACK_CONDITION, ack.condition);
    set_text(patch, FIELD_ACK_BY, ack.by);
    set_text(patch, FIELD_ACK_NOTE, ack.note);
    set_number(patch, FIELD_ACK_UNTIL, ack.until_ms);
    set_number(patch, FIELD_ACK_JOB_START, entry->job_start_ms);
    set_number(patch, FIELD_ACK_UPDATE, ack.update_ms);
}
