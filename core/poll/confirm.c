#include "core/poll/confirm.h"

#include <stdlib.h>

#include "core/base/quote.h"
#include "core/store/document.h"
#include "core/store/schedule.h"

#define MGET_PATH                                                                                     \
    "/_mget?" UP_TO_DATE "&filter_path=docs.found,docs.error.type,docs._index,docs._id,docs._seq_no," \
    "docs._primary_term,docs._source"
/* For missing indices, whose names would be most of the reply. */
#define PROBE_PATH "/_mget?filter_path=docs.found,docs.error.type"
#define QUESTIONS_PER_REQUEST 12000
/* An entry whose index is missing is read again, since both may have been removed a moment ago. When more
 * indices than this are missing, that cannot be the reason. */
#define FEW_MISSING 200

/* The security plugin refuses a request that names a system index beside others, so each topic gets its own
 * requests. They go in this order, since an answer about an entry may remove it from its cache. */
enum topic {
    TOPIC_INDEX,      /* does the entry's data index exist? */
    TOPIC_ENTRY,      /* is the entry still as the search showed it? */
    TOPIC_FIND_ENTRY, /* does this state log hold the index's entry? */
    TOPIC_SCHEDULE,   /* what is the index's schedule? */
    TOPIC_COUNT,
};

struct question {
    enum topic topic;
    struct row_origin origin;
    const char *index, *id;   /* of the document to get */
    enum condition condition; /* with TOPIC_ENTRY: the one to confirm */
    bool decisive;            /* with TOPIC_FIND_ENTRY: without its answer, absence is not proved */
};

struct questions {
    struct log_reader *logs;
    struct question *items[TOPIC_COUNT];
    size_t counts[TOPIC_COUNT];
    struct text_list texts; /* what the items point into */
};

enum outcome {
    OUTCOME_FOUND,
    OUTCOME_NO_DOCUMENT,
    OUTCOME_NO_INDEX,
    OUTCOME_FORBIDDEN,
    OUTCOME_FAILED,
};

static void ask(struct questions *questions, struct question question)
{
    *ARRAY_PUSH(questions->items[question.topic], questions->counts[question.topic]) = question;
}

static void ask_log(struct questions *questions, struct row_origin origin, const char *log, const char *id,
                    bool decisive)
{
    const struct definition *definition = origin.index->definition;
    struct question question = {TOPIC_FIND_ENTRY, origin, log, id, .decisive = decisive};
    ask(questions, question);
    question.id = definition ? definition->latest_id : NULL;
    if (question.id && !text_equal(question.id, id))
        ask(questions, question);
}

static void ask_for_entry(struct questions *questions, struct row_origin origin)
{
    struct log_reader *logs = questions->logs;
    char *id = name_to_entry_id(origin.index->name);
    char *home = log_reader_home_of(logs, origin.index->name, origin.index->catalog);
    text_list_take(&questions->texts, id);
    text_list_take(&questions->texts, home);
    if (home)
        ask_log(questions, origin, home, id, true);
    for (size_t i = 0; i < logs->names.count; i++)
        if (!text_equal(logs->names.items[i], home))
            ask_log(questions, origin, logs->names.items[i], id, !*log_datasource(logs->names.items[i]));
    origin.index->entry_search = ENTRY_ABSENT;
    /* The index may have been removed with its entry, after it was listed. */
    text_list_add(&logs->news.changed, origin.index->name);
}

static bool needs_proof(struct row_origin origin)
{
    return origin.entry && !origin.index && !origin.entry->nameless && origin.entry->proof == PROOF_NONE;
}

static void ask_about_entry(struct questions *questions, struct row_origin origin, enum condition condition,
                            bool few_missing)
{
    struct cached_entry *cached = origin.entry;
    /* An operation may have ended between the listing of its index and the search for its entry. */
    bool mismatched = condition == CONDITION_HOLLOW || condition == CONDITION_STOPPED;
    bool alarming = mismatched || condition == CONDITION_STALE || condition == CONDITION_STUCK ||
                    condition == CONDITION_UNSCHEDULED;
    bool doubted = (alarming && cached->confirmed != condition) ||
                   (cached->unsearchable && cached->pass != origin.log->pass);
    if (doubted && mismatched)
        text_list_add(&questions->logs->news.changed, cached->name);
    if (needs_proof(origin)) {
        ask(questions, (struct question){TOPIC_INDEX, origin, .index = cached->name, .id = "0"});
        doubted |= few_missing;
    }
    if (doubted)
        ask(questions,
            (struct question){TOPIC_ENTRY, origin, origin.log->name, cached->id, .condition = condition});
}

static void collect(struct questions *questions, const struct join *join, bool few_missing)
{
    for (size_t i = 0; i < join->count; i++) {
        const struct snapshot_row *row = &join->rows[i];
        struct row_origin origin = join->origins[i];
        if (origin.entry)
            ask_about_entry(questions, origin, row->verdict.condition, few_missing);
        else if (origin.index->entry_search == ENTRY_NOT_ASKED && !row->index.unreadable)
            ask_for_entry(questions, origin);
        if (origin.index && row_mode(&row->index) == MODE_SCHEDULED && !origin.index->schedule_asked) {
            ask(questions,
                (struct question){TOPIC_SCHEDULE, origin, .index = SCHEDULE_INDEX, .id = origin.index->name});
            origin.index->schedule_asked = true;
        }
    }
}

static enum outcome outcome_of(struct token document)
{
    struct token failure = token_at(document, "error"), type = token_at(failure, "type");
    enum token_type found = failure.type == TOKEN_MISSING ? token_at(document, "found").type : TOKEN_NULL;
    if (found == TOKEN_TRUE || found == TOKEN_FALSE)
        return found == TOKEN_TRUE ? OUTCOME_FOUND : OUTCOME_NO_DOCUMENT;
    if (token_is(type, "index_not_found_exception"))
        return OUTCOME_NO_INDEX;
    return failure.type != TOKEN_OBJECT || token_is(type, "security_exception") ? OUTCOME_FORBIDDEN
                                                                                : OUTCOME_FAILED;
}

static bool is_absent(enum outcome outcome)
{
    return outcome == OUTCOME_NO_DOCUMENT || outcome == OUTCOME_NO_INDEX;
}

static void note_refusal(const struct question *question, struct token document)
{
    struct token failure = token_at(document, "error");
    char *why = failure.type == TOKEN_OBJECT ? item_describe_failure(failure) : NULL;
    free(question->origin.index->refusal);
    question->origin.index->refusal = xasprintf("%s answers %s", question->index, text_or(why, "403"));
    free(why);
}

static void put_entry(struct log_cache *log, struct token document)
{
    struct scanner scanner = scan_start(document.at);
    struct token type;
    struct entry *entry = entry_scan(&type, &scanner);
    if (entry->id)
        log_cache_put(log, entry)->unsearchable = !token_is(type, ENTRY_TYPE);
    else
        entry_unref(entry);
}

static void learn_index(struct log_reader *logs, struct cached_entry *cached, enum outcome outcome)
{
    cached->proof = outcome == OUTCOME_NO_INDEX    ? PROOF_ABSENT
                    : outcome == OUTCOME_FORBIDDEN ? PROOF_REFUSED
                                                   : PROOF_EXISTS;
    /* It was created a moment ago, or is an alias. */
    if (cached->proof == PROOF_EXISTS)
        text_list_add(&logs->news.changed, cached->name);
}

static void learn_entry(const struct question *question, enum outcome outcome, struct token document)
{
    struct row_origin origin = question->origin;
    if (is_absent(outcome)) {
        log_cache_remove(origin.log, origin.entry);
        return;
    }
    if (outcome == OUTCOME_FOUND)
        put_entry(origin.log, document);
    origin.entry->confirmed = question->condition;
    origin.entry->pass = origin.log->pass;
}

static void learn_entry_place(struct log_reader *logs, const struct question *question, enum outcome outcome,
                              struct token document)
{
    struct cached_index *index = question->origin.index;
    if (outcome == OUTCOME_FOUND && logs->own_log && !text_equal(question->index, logs->own_log)) {
        index->entry_search = ENTRY_ELSEWHERE;
    } else if (outcome == OUTCOME_FOUND) {
        struct log_cache *log = log_reader_watch(logs, question->index);
        /* An entry that is cached already belongs to another index, of which this one is a copy. */
        if (!map_get(&log->entries, question->id) && !log->problem)
            put_entry(log, document);
        log->current = true;
    } else if (!is_absent(outcome) && question->decisive && index->entry_search == ENTRY_ABSENT) {
        index->entry_search = ENTRY_REFUSED;
        note_refusal(question, document);
    }
}

static void learn_schedule(const struct question *question, enum outcome outcome, struct token document)
{
    struct schedule *schedule = &question->origin.index->schedule;
    *schedule = (struct schedule){.presence = is_absent(outcome) ? PRESENCE_ABSENT : PRESENCE_UNKNOWN};
    if (outcome == OUTCOME_FOUND) {
        struct token text = token_at(document, "_source");
        json_t *source = http_reply_part_json(text.at, text.length);
        *schedule = schedule_parse(source);
        json_decref(source);
    } else if (!is_absent(outcome)) {
        note_refusal(question, document);
    }
}

static void learn(struct log_reader *logs, const struct question *question, struct token document)
{
    enum outcome outcome = outcome_of(document);
    if (question->topic == TOPIC_INDEX)
        learn_index(logs, question->origin.entry, outcome);
    else if (question->topic == TOPIC_ENTRY)
        learn_entry(question, outcome, document);
    else if (question->topic == TOPIC_FIND_ENTRY)
        learn_entry_place(logs, question, outcome, document);
    else
        learn_schedule(question, outcome, document);
}

MUST_CHECK static int send_questions(struct log_reader *logs, const struct question *questions, size_t count,
                                     struct error *err)
{
    struct buffer body = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add(&body, i ? ",{\"_index\":" : "{\"docs\":[{\"_index\":");
        buffer_add_quoted(&body, questions[i].index);
        buffer_add(&body, ",\"_id\":");
        buffer_add_quoted(&body, questions[i].id);
        buffer_add(&body, questions[i].topic == TOPIC_INDEX ? ",\"_source\":false}" : "}");
    }
    buffer_add(&body, "]}");
    struct http_reply reply;
    poll_send(&reply, logs->client, questions->topic == TOPIC_INDEX ? PROBE_PATH : MGET_PATH,
              buffer_text(&body));
    buffer_free(&body);

    int rc = poll_check_reply(&reply, err);
    struct scanner scanner = scan_start(buffer_text(&reply.body));
    scanner = scan_start(token_at(scan_value(&scanner), "docs").at);
    bool sound = scan_array(&scanner);
    for (size_t i = 0; rc == 0 && i < count; i++) {
        if (reply.status == 403) {
            learn(logs, &questions[i], (struct token){.at = ""});
        } else if (sound && scan_item(&scanner)) {
            learn(logs, &questions[i], scan_value(&scanner));
        } else {
            error_set(err, ERROR_MALFORMED, "the cluster's answer is not the documents asked for");
            rc = poll_explain_malformed(&reply, err);
        }
    }
    http_reply_free(&reply);
    return rc;
}

/* Asking by name costs the cluster an exception for each missing index. Its state settles all at once. */
static void prove_absent_together(const struct index_reader *indices, const struct join *join)
{
    json_t *names = index_reader_all_names(indices);
    for (size_t i = 0; names && i < join->count; i++) {
        struct cached_entry *cached = join->origins[i].entry;
        if (needs_proof(join->origins[i]) && text_has_prefix(cached->name, indices->prefix) &&
            !json_object_get(names, cached->name))
            cached->proof = PROOF_ABSENT;
    }
    json_decref(names);
}

int confirm_rows(bool *learnt, struct cluster_reader *cluster, const struct join *join, struct error *err)
{
    size_t missing = 0;
    for (size_t i = 0; i < join->count; i++)
        missing += needs_proof(join->origins[i]);
    if (missing > FEW_MISSING)
        prove_absent_together(&cluster->indices, join);
    struct questions questions = {.logs = &cluster->logs};
    collect(&questions, join, missing <= FEW_MISSING);
    *learnt = missing > 0 || cluster->logs.news.changed.count > 0;
    int rc = 0;
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        size_t count = questions.counts[topic], most = QUESTIONS_PER_REQUEST;
        *learnt |= count > 0;
        for (size_t done = 0; rc == 0 && done < count; done += most)
            rc = send_questions(&cluster->logs, questions.items[topic] + done,
                                count - done < most ? count - done : most, err);
    }
    /* collect() marked these questions as asked. After a failure, the next poll must ask them again. */
    for (size_t i = 0; rc < 0 && i < questions.counts[TOPIC_FIND_ENTRY]; i++)
        questions.items[TOPIC_FIND_ENTRY][i].origin.index->entry_search = ENTRY_NOT_ASKED;
    for (size_t i = 0; rc < 0 && i < questions.counts[TOPIC_SCHEDULE]; i++)
        questions.items[TOPIC_SCHEDULE][i].origin.index->schedule_asked = false;
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        free(questions.items[topic]);
    text_list_free(&questions.texts);
    return rc;
}
