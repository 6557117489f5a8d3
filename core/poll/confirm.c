/* Searches lag and wildcards omit, so neither proves that something is missing or has stopped. Rows that look
 * so are asked about by exact name and id, by _mget, whose answers are up to date. */
#include "core/poll/fleet_parts.h"

#include <stdlib.h>

#include "core/base/quote.h"
#include "core/store/document.h"
#include "core/store/schedule.h"

#define MGET_PATH                                                                                     \
    "/_mget?" UP_TO_DATE "&filter_path=docs.found,docs.error.type,docs._index,docs._id,docs._seq_no," \
    "docs._primary_term,docs._source"
/* For absent indices alone, where the names would be most of the reply. */
#define PROBE_PATH "/_mget?filter_path=docs.found,docs.error.type"
/* A node works through one request's missing indices on a single thread. */
#define QUESTIONS_PER_REQUEST ((size_t)6000)
#define REQUESTS_AT_ONCE 2
/* When more indices than this are gone, they did not all go in the moment between two requests. */
#define FEW_MISSING 200

enum topic {
    TOPIC_INDEX,    /* does the slot's data index exist? */
    TOPIC_ENTRY,    /* is the slot's entry still as the search showed it? */
    TOPIC_LOOKUP,   /* does this log hold the stock's entry? */
    TOPIC_SCHEDULE, /* the stock's */
};

/* The security plugin refuses a request that names a system index beside others, so each kind of index is
 * asked about by itself. Data indices come first: an answer about an entry may remove its slot. */
enum addressee {
    TO_DATA_INDICES,
    TO_LOGS,
    TO_SCHEDULES,
    ADDRESSEE_COUNT,
};

struct question {
    enum topic topic;
    struct origin origin;
    enum condition condition;
    const char *index, *id;
    bool decisive; /* a lookup that must succeed for absence to be proved */
};

struct questions {
    struct question *items;
    size_t count;
};

struct inquiry {
    struct fleet *fleet;
    struct questions to[ADDRESSEE_COUNT];
    struct text_list texts; /* what questions point into */
};

struct answer {
    struct token document, failure;
    bool found, missing, no_index;
};

static void ask(struct inquiry *inquiry, struct question question)
{
    struct questions *questions = &inquiry->to[question.topic == TOPIC_INDEX      ? TO_DATA_INDICES
                                               : question.topic == TOPIC_SCHEDULE ? TO_SCHEDULES
                                                                                  : TO_LOGS];
    *ARRAY_PUSH(questions->items, questions->count) = question;
}

static const char *hold(struct inquiry *inquiry, char *text)
{
    text_list_take(&inquiry->texts, text);
    return text;
}

static void ask_log(struct inquiry *inquiry, struct origin origin, const char *log, const char *id,
                    bool decisive)
{
    const struct definition *definition = origin.stock->definition;
    struct question question = {TOPIC_LOOKUP, origin, .index = log, .id = id, .decisive = decisive};
    ask(inquiry, question);
    question.id = definition ? definition->latest_id : NULL;
    if (question.id && !text_equal(question.id, id))
        ask(inquiry, question);
}

static void ask_for_entry(struct inquiry *inquiry, struct origin origin)
{
    struct fleet *fleet = inquiry->fleet;
    const char *id = hold(inquiry, name_to_entry_id(origin.stock->name));
    const char *home = hold(inquiry, fleet_home_log(fleet, origin.stock));
    if (home)
        ask_log(inquiry, origin, home, id, true);
    for (size_t i = 0; i < fleet->logs.count; i++)
        if (!text_equal(fleet->logs.items[i], home))
            ask_log(inquiry, origin, fleet->logs.items[i], id, !*log_datasource(fleet->logs.items[i]));
    origin.stock->lookup = LOOKUP_ABSENT;
    /* Both may have been removed since the index was listed. */
    text_list_add(&fleet->news.changed, origin.stock->name);
}

static bool needs_proof(const struct origin *origin)
{
    return origin->slot && !origin->stock && !origin->slot->nameless && origin->slot->proof == PROOF_NONE;
}

static void ask_about_slot(struct inquiry *inquiry, const struct snapshot_row *row, struct origin origin,
                           bool few_missing)
{
    struct slot *slot = origin.slot;
    enum condition condition = row->verdict.condition;
    /* An operation may have ended between the listing of its index and the search for its entry. */
    bool mismatched = condition == CONDITION_HOLLOW || condition == CONDITION_STOPPED;
    bool doubted = mismatched || condition == CONDITION_STALE || condition == CONDITION_STUCK ||
                   condition == CONDITION_UNSCHEDULED;
    doubted =
        (doubted && slot->confirmed != condition) || (slot->unlisted && slot->pass != origin.ledger->pass);
    if (doubted && mismatched)
        text_list_add(&inquiry->fleet->news.changed, slot->name);
    if (needs_proof(&origin)) {
        ask(inquiry, (struct question){TOPIC_INDEX, origin, .index = slot->name, .id = "0"});
        doubted |= few_missing;
    }
    if (doubted)
        ask(inquiry, (struct question){TOPIC_ENTRY, origin, condition, origin.ledger->name, slot->id, false});
}

static void collect(struct inquiry *inquiry)
{
    struct fleet *fleet = inquiry->fleet;
    size_t missing = 0;
    for (size_t i = 0; i < fleet->row_count; i++)
        missing += needs_proof(&fleet->origins[i]);
    for (size_t i = 0; i < fleet->row_count; i++) {
        const struct snapshot_row *row = &fleet->rows[i];
        struct origin origin = fleet->origins[i];
        if (origin.slot)
            ask_about_slot(inquiry, row, origin, missing <= FEW_MISSING);
        else if (origin.stock->lookup == LOOKUP_NONE && !row->index.unreadable)
            ask_for_entry(inquiry, origin);
        if (origin.stock && row_mode(&row->index) == MODE_SCHEDULED && !origin.stock->schedule_asked) {
            ask(inquiry,
                (struct question){TOPIC_SCHEDULE, origin, .index = SCHEDULE_INDEX, .id = origin.stock->name});
            origin.stock->schedule_asked = true;
        }
    }
}

static void refuse_stock(struct stock *stock, const struct question *question, const struct answer *answer)
{
    char *failure = answer->failure.type == TOKEN_OBJECT ? ledger_describe_failure(answer->failure) : NULL;
    char *why = xasprintf("%s answers %s", question->index, text_or(failure, "403"));
    stock_refuse(stock, why);
    free(why);
    free(failure);
}

static void learn_index(struct fleet *fleet, struct slot *slot, const struct answer *answer)
{
    bool forbidden = !answer->found && !answer->missing &&
                     (answer->failure.type != TOKEN_OBJECT ||
                      token_is(token_at(answer->failure, "type"), "security_exception"));
    slot->proof = answer->no_index ? PROOF_ABSENT : forbidden ? PROOF_REFUSED : PROOF_EXISTS;
    /* It was created a moment ago, or is an alias. */
    if (slot->proof == PROOF_EXISTS)
        text_list_add(&fleet->news.changed, slot->name);
}

static struct slot *put_entry(struct fleet *fleet, struct ledger *ledger, struct token document)
{
    struct scanner scanner = scan_start(document.at);
    struct token type;
    struct entry *entry = entry_scan(&type, &scanner);
    if (!entry->id) {
        entry_unref(entry);
        return NULL;
    }
    struct slot *slot = ledger_put(ledger, &fleet->news, entry);
    slot->unlisted = !token_is(type, ENTRY_TYPE);
    return slot;
}

static void learn_entry(struct fleet *fleet, const struct question *question, const struct answer *answer)
{
    struct slot *slot = question->origin.slot;
    if (answer->missing || answer->no_index) {
        ledger_remove(question->origin.ledger, &fleet->news, slot);
        return;
    }
    if (answer->found)
        put_entry(fleet, question->origin.ledger, answer->document);
    slot->confirmed = question->condition;
    slot->pass = question->origin.ledger->pass;
}

static void learn_lookup(struct fleet *fleet, const struct question *question, const struct answer *answer)
{
    struct stock *stock = question->origin.stock;
    if (answer->found && fleet->own_log && !text_equal(question->index, fleet->own_log)) {
        stock->lookup = LOOKUP_ELSEWHERE;
    } else if (answer->found) {
        struct ledger *ledger = fleet_add_ledger(fleet, question->index);
        /* A slot that is there already belongs to another index, of which this one is a copy. */
        if (!map_get(&ledger->slots, question->id) && !ledger->problem)
            put_entry(fleet, ledger, answer->document);
        ledger->settled = true;
    } else if (!answer->missing && !answer->no_index && question->decisive &&
               stock->lookup == LOOKUP_ABSENT) {
        stock->lookup = LOOKUP_REFUSED;
        refuse_stock(stock, question, answer);
    }
}

static void learn_schedule(const struct question *question, const struct answer *answer)
{
    struct stock *stock = question->origin.stock;
    stock->schedule = (struct schedule){.presence = answer->missing || answer->no_index ? PRESENCE_ABSENT
                                                                                        : PRESENCE_UNKNOWN};
    if (answer->found) {
        struct token text = token_at(answer->document, "_source");
        json_t *source = http_reply_part_json(text.at, text.length);
        stock->schedule = schedule_parse(source);
        json_decref(source);
    } else if (stock->schedule.presence == PRESENCE_UNKNOWN) {
        refuse_stock(stock, question, answer);
    }
}

static void learn(struct fleet *fleet, const struct question *question, struct token document)
{
    struct answer answer = {.document = document, .failure = token_at(document, "error")};
    enum token_type found =
        answer.failure.type == TOKEN_MISSING ? token_at(document, "found").type : TOKEN_NULL;
    answer.found = found == TOKEN_TRUE;
    answer.missing = found == TOKEN_FALSE;
    answer.no_index = token_is(token_at(answer.failure, "type"), "index_not_found_exception");
    if (question->topic == TOPIC_INDEX)
        learn_index(fleet, question->origin.slot, &answer);
    else if (question->topic == TOPIC_ENTRY)
        learn_entry(fleet, question, &answer);
    else if (question->topic == TOPIC_LOOKUP)
        learn_lookup(fleet, question, &answer);
    else
        learn_schedule(question, &answer);
}

static const char *write_request(struct buffer *body, const struct question *questions, size_t count)
{
    buffer_add(body, "{\"docs\":[");
    for (size_t i = 0; i < count; i++) {
        buffer_add(body, i ? ",{\"_index\":" : "{\"_index\":");
        buffer_add_quoted(body, questions[i].index);
        buffer_add(body, ",\"_id\":");
        buffer_add_quoted(body, questions[i].id);
        buffer_add(body, questions[i].topic == TOPIC_INDEX ? ",\"_source\":false}" : "}");
    }
    buffer_add(body, "]}");
    return questions->topic == TOPIC_INDEX ? PROBE_PATH : MGET_PATH;
}

static int take_answers(struct fleet *fleet, const struct question *questions, size_t count,
                        const struct http_reply *reply, struct error *err)
{
    if (fleet_check_reply(reply, err) < 0)
        return -1;
    struct scanner scanner = scan_start(buffer_text(&reply->body));
    scanner = scan_start(token_at(scan_value(&scanner), "docs").at);
    bool refused = reply->status == 403, sound = scan_array(&scanner);
    for (size_t i = 0; i < count; i++) {
        if (!refused && !(sound && scan_item(&scanner))) {
            error_set(err, ERROR_MALFORMED, "the cluster's answer is not the documents asked for");
            return fleet_explain(reply, err);
        }
        struct token document = {.at = ""};
        if (!refused)
            document = scan_value(&scanner);
        learn(fleet, &questions[i], document);
    }
    return 0;
}

static int put_questions(struct fleet *fleet, const struct question *questions, size_t count,
                         struct error *err)
{
    struct buffer bodies[REQUESTS_AT_ONCE] = {0};
    struct http_request requests[REQUESTS_AT_ONCE];
    struct http_reply replies[REQUESTS_AT_ONCE];
    size_t parts = count > QUESTIONS_PER_REQUEST ? REQUESTS_AT_ONCE : 1, starts[REQUESTS_AT_ONCE + 1] = {0};
    for (size_t i = 0; i < parts; i++) {
        starts[i + 1] = count * (i + 1) / parts;
        const char *path = write_request(&bodies[i], questions + starts[i], starts[i + 1] - starts[i]);
        requests[i] = fleet_request(fleet, path, buffer_text(&bodies[i]));
    }
    http_send_all(replies, fleet->http, requests, parts);
    int rc = 0;
    for (size_t i = 0; i < parts; i++) {
        if (rc == 0)
            rc = take_answers(fleet, questions + starts[i], starts[i + 1] - starts[i], &replies[i], err);
        http_reply_free(&replies[i]);
        buffer_free(&bodies[i]);
    }
    return rc;
}

static int put_all(struct fleet *fleet, const struct questions *questions, struct error *err)
{
    const size_t most = REQUESTS_AT_ONCE * QUESTIONS_PER_REQUEST;
    for (size_t done = 0; done < questions->count; done += most) {
        size_t left = questions->count - done;
        if (put_questions(fleet, questions->items + done, left < most ? left : most, err) < 0)
            return -1;
    }
    return 0;
}

/* What was taken for answered when it was asked is not. */
static void take_back(const struct questions *questions)
{
    for (size_t i = 0; i < questions->count; i++) {
        const struct question *question = &questions->items[i];
        if (question->topic == TOPIC_LOOKUP)
            question->origin.stock->lookup = LOOKUP_NONE;
        else if (question->topic == TOPIC_SCHEDULE)
            question->origin.stock->schedule_asked = false;
    }
}

int fleet_confirm(bool *learnt, struct fleet *fleet, struct error *err)
{
    struct inquiry inquiry = {.fleet = fleet};
    collect(&inquiry);
    *learnt = fleet->news.changed.count > 0;
    int rc = 0;
    for (size_t i = 0; i < ADDRESSEE_COUNT; i++) {
        *learnt |= inquiry.to[i].count > 0;
        if (rc == 0)
            rc = put_all(fleet, &inquiry.to[i], err);
    }
    for (size_t i = 0; i < ADDRESSEE_COUNT; i++) {
        if (rc < 0)
            take_back(&inquiry.to[i]);
        free(inquiry.to[i].items);
    }
    text_list_free(&inquiry.texts);
    return rc;
}
