#include "core/model/entry.h"

#include <stdlib.h>
#include <time.h>

#include "core/base/clock.h"

/* After the start of a stream on Spark. */
#define FIRST_BEAT_MS 15000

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
    [FIELD_CLAIM_ID] = {NAMED("flintopClaimId")},
    [FIELD_CLAIM_BY] = {NAMED("flintopClaimBy")},
    [FIELD_CLAIM_OPERATION] = {NAMED("flintopClaimOperation")},
    [FIELD_CLAIM_UNTIL] = {NAMED("flintopClaimUntil")},
    [FIELD_OPERATION] = {NAMED("flintopOperation")},
    [FIELD_OPERATOR] = {NAMED("flintopOperator")},
    [FIELD_OPERATION_TIME] = {NAMED("flintopOperationTime")},
    [FIELD_OPERATION_DOCS] = {NAMED("flintopOperationDocs")},
    [FIELD_ACK_CONDITION] = {NAMED("flintopAckCondition")},
    [FIELD_ACK_BY] = {NAMED("flintopAckBy")},
    [FIELD_ACK_NOTE] = {NAMED("flintopAckNote")},
    [FIELD_ACK_UNTIL] = {NAMED("flintopAckUntil")},
    [FIELD_ACK_JOB_START] = {NAMED("flintopAckJobStart")},
    [FIELD_ACK_UPDATE] = {NAMED("flintopAckUpdateTime")},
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
    entry->writer_ended = token_int(draft->values[FIELD_ENDED_UPDATE], -1) == entry->last_update_ms;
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
    if (names_job_start(entry, draft, FIELD_ACK_JOB_START)) {
        entry->ack.condition = text_of(draft, FIELD_ACK_CONDITION);
        entry->ack.by = text_of(draft, FIELD_ACK_BY);
        entry->ack.note = text_of(draft, FIELD_ACK_NOTE);
        entry->ack.until_ms = time_of(draft, FIELD_ACK_UNTIL);
        entry->ack.update_ms = time_of(draft, FIELD_ACK_UPDATE);
    }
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
        .last.docs = -1,
        .references = 1,
    };
    draft.text = (char *)(entry + 1);
    entry->log = keep(&draft, draft.log);
    entry->id = keep(&draft, draft.id);
    read_flints(entry, &draft);
    if (draft.has_ours) {
        read_job(entry, &draft);
        read_handover(entry, &draft);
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

char *entry_job_text(const struct entry *entry)
{
    const char *application = known_id(entry->application_id);
    if (!entry_job_id(entry))
        return xstrdup("its job");
    return xasprintf("job %s%s%s", entry->job_id, application ? " of application " : "",
                     text_or(application, ""));
}

bool entry_is_claimed(const struct entry *entry, int64_t now_ms)
{
    return entry && entry->claim.until_ms > now_ms;
}
