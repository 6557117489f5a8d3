#include "tests/faults/ledger.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/encoding.h"
#include "core/base/text.h"

#define NONE "(none)"
#define JOB_PREFIX "flintop-"
#define HISTORY_SHOWN 6000

/* Flint's state machine, with the roll-backs and the ways out that flintop adds. */
static const struct {
    const char *from, *to;
} legal[] = {
    {NONE, " empty creating active "},
    {"empty", " creating active " NONE " "},
    {"creating", " active refreshing failed empty deleted " NONE " "},
    {"active", " refreshing recovering updating deleting " NONE " "},
    {"refreshing", " active failed recovering updating deleting " NONE " "},
    {"recovering", " refreshing active failed " NONE " "},
    {"updating", " active refreshing failed " NONE " "},
    {"failed", " recovering updating deleting active " NONE " "},
    {"deleting", " deleted active refreshing failed " NONE " "},
    {"deleted", " vacuuming creating " NONE " "},
    {"vacuuming", " deleted " NONE " "},
};

struct watched {
    const char *name, *id;
    char *entry_path, *mapping_path;
    pthread_mutex_t turn;
    _Atomic int removals;
};

struct doings {
    unsigned deeds;
    char job[32]; /* that it started */
    const struct watched *index;
    bool retired; /* a later job has beaten, or the index was dropped */
};

struct ledger {
    struct sandbox *box;
    struct watched indices[LEDGER_INDICES];
    _Atomic size_t index_count;
    bool (*spark_is_idle)(const char *journal);
    const char *spark_journal;
    _Atomic int64_t figures[FIGURE_COUNT];

    pthread_mutex_t mutex; /* guards all below */
    struct buffer violations, history;
    int last_command;
    struct doings commands[LEDGER_COMMANDS];
};

static void ledger_free(void *item)
{
    struct ledger *ledger = item;
    for (size_t i = 0; i < ledger->index_count; i++) {
        free(ledger->indices[i].entry_path);
        free(ledger->indices[i].mapping_path);
    }
    buffer_free(&ledger->violations);
    buffer_free(&ledger->history);
    free(ledger);
}

struct ledger *ledger_new(struct sandbox *box)
{
    struct ledger *ledger = xcalloc(1, sizeof *ledger);
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&ledger->mutex, &recursive);
    ledger->box = box;
    return sandbox_keep(box, ledger, ledger_free);
}

void ledger_expect_spark(struct ledger *ledger, bool (*is_idle)(const char *journal), const char *journal)
{
    ledger->spark_is_idle = is_idle;
    ledger->spark_journal = journal;
}

void ledger_watch(struct ledger *ledger, const char *index)
{
    assert_true(ledger->index_count < LEDGER_INDICES);
    struct watched *watched = &ledger->indices[ledger->index_count];
    *watched = (struct watched){.name = index, .id = os_entry_id(ledger->box, index)};
    char *id = url_escape(watched->id);
    watched->entry_path = xasprintf("/%s/_doc/%s", ledger->box->log, id);
    watched->mapping_path = xasprintf("/%s/_mapping?filter_path=*.mappings._meta.kind", index);
    free(id);
    pthread_mutex_init(&watched->turn, NULL);
    ledger->index_count++;
}

void ledger_count(struct ledger *ledger, enum figure figure)
{
    ledger->figures[figure]++;
}

int64_t ledger_figure(struct ledger *ledger, enum figure figure)
{
    return ledger->figures[figure];
}

void figures_print(const char *title, const int64_t figures[FIGURE_COUNT])
{
    static const char *const names[FIGURE_COUNT] = {
        "commands",   "requests",       "entry writes",  "transitions",          "cases",    "faults",
        "operations", "that succeeded", "advised fixes", "data indices deleted", "restarts", "violations"};
    printf("%s:", title);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (figures[figure] > 0 || figure == FIGURE_VIOLATIONS)
            printf(" %" PRId64 " %s%c", figures[figure], names[figure],
                   figure == FIGURE_VIOLATIONS ? '\n' : ',');
    fflush(stdout);
}

void ledger_violation(struct ledger *ledger, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&ledger->mutex);
    buffer_printf(&ledger->violations, "VIOLATION: %s\n", text);
    buffer_printf(&ledger->history, "  ^ violation\n");
    pthread_mutex_unlock(&ledger->mutex);
    ledger_count(ledger, FIGURE_VIOLATIONS);
    free(text);
}

const char *ledger_take_report(struct ledger *ledger)
{
    const char *report = "";
    pthread_mutex_lock(&ledger->mutex);
    const char *history = buffer_text(&ledger->history);
    const char *first = strstr(history, "  ^ violation");
    if (first && first - history > HISTORY_SHOWN / 2)
        history = first - HISTORY_SHOWN / 2;
    if (first)
        report =
            sandbox_text(ledger->box, "%sWrites:\n%.*s\n", ledger->violations.data, HISTORY_SHOWN, history);
    buffer_reset(&ledger->violations);
    buffer_reset(&ledger->history);
    pthread_mutex_unlock(&ledger->mutex);
    return report;
}

unsigned ledger_deeds(struct ledger *ledger, int command)
{
    pthread_mutex_lock(&ledger->mutex);
    unsigned deeds = ledger->commands[command].deeds;
    pthread_mutex_unlock(&ledger->mutex);
    return deeds;
}

/* A write that the node accepted. */
struct write {
    int command;
    const struct watched *index;
    const json_t *before, *fields; /* either may be NULL */
    const char *from, *to;
    bool had_data; /* known only for a removal, or the start of a vacuum */
    bool spark_was_idle;
};

static bool is_legal(const struct write *write)
{
    /* Flint leaves an auto index active if its stream never started, and flintop then records why. */
    if (write->spark_was_idle && text_equal(write->from, "active") && text_equal(write->to, "failed"))
        return *dig_text(write->fields, "error");
    /* Repair clears away a data index without a definition, whatever its entry says. */
    if (text_equal(write->to, "vacuuming") && write->before && !write->had_data)
        return true;
    char word[64];
    snprintf(word, sizeof word, " %s ", write->to);
    for (size_t i = 0; i < COUNT_OF(legal); i++)
        if (text_equal(legal[i].from, write->from))
            return strstr(legal[i].to, word) != NULL;
    return false;
}

static unsigned deeds_of(const struct write *write)
{
    unsigned deeds = DEED_WROTE | (dig(write->fields, "flintopAckUntil") ? DEED_ACKED : 0);
    if (text_equal(write->from, write->to))
        return deeds;
    deeds |= DEED_CHANGED_STATE;
    if (text_equal(write->to, NONE))
        return deeds | (text_equal(write->from, "vacuuming") ? DEED_VACUUMED : DEED_CLEANED_UP);
    bool active = text_equal(write->to, "active");
    if (text_equal(write->from, "creating") && (active || text_equal(write->to, "refreshing")))
        deeds |= DEED_CREATED;
    if (active && dig_int(write->fields, "lastRefreshCompleteTime") > 0)
        deeds |= DEED_REFRESHED;
    if (active && text_equal(write->from, "updating"))
        deeds |= DEED_PAUSED;
    return deeds | (text_equal(write->to, "refreshing") ? DEED_STARTED : 0) |
           (text_equal(write->to, "deleted") ? DEED_DROPPED : 0);
}

static struct doings *starter_of(struct ledger *ledger, const char *job)
{
    for (int i = ledger->last_command; i > 0 && job[0]; i--)
        if (text_equal(ledger->commands[i].job, job))
            return &ledger->commands[i];
    return NULL;
}

static void follow_jobs(struct ledger *ledger, const struct write *write)
{
    struct doings *doings = &ledger->commands[write->command];
    const char *holder = dig_text(write->before, "jobId");
    const char *named = dig_text(write->fields, "jobId");
    if (doings->job[0] && write->before && !text_equal(holder, doings->job))
        ledger_violation(ledger, "two jobs: %s of command %d wrote the entry of %s while it named %s",
                         doings->job, write->command, write->index->name, holder);
    bool beat = text_equal(write->from, "refreshing") && doings->job[0] && text_equal(holder, doings->job);
    if (beat || text_equal(write->to, "deleted"))
        for (int i = 1; i <= ledger->last_command; i++)
            if (ledger->commands[i].index == write->index && &ledger->commands[i] != doings)
                ledger->commands[i].retired = true;
    if (text_has_prefix(named, JOB_PREFIX) && !starter_of(ledger, named)) {
        text_copy(doings->job, sizeof doings->job, named);
        doings->index = write->index;
        doings->retired = false;
    } else if (named[0] && !text_equal(named, doings->job)) {
        doings->job[0] = '\0'; /* the id only marked a transaction, which is over */
    }
}

static void judge_write(struct ledger *ledger, const struct write *write)
{
    bool moved = !text_equal(write->from, write->to);
    ledger_count(ledger, FIGURE_WRITES);
    pthread_mutex_lock(&ledger->mutex);
    if (write->command > ledger->last_command)
        ledger->last_command = write->command;
    if (moved) {
        ledger_count(ledger, FIGURE_TRANSITIONS);
        buffer_printf(&ledger->history, "  command %d: %s: %s -> %s %s %.200s\n", write->command,
                      write->index->name, write->from, write->to, dig_text(write->fields, "jobId"),
                      dig_text(write->fields, "error"));
    }
    if (moved && !is_legal(write))
        ledger_violation(ledger, "illegal transition: command %d took %s from %s to %s", write->command,
                         write->index->name, write->from, write->to);
    if (write->had_data && text_equal(write->to, NONE))
        ledger_violation(ledger, "live entry removed: command %d removed that of %s in state %s",
                         write->command, write->index->name, write->from);
    follow_jobs(ledger, write);
    ledger->commands[write->command].deeds |= deeds_of(write);
    pthread_mutex_unlock(&ledger->mutex);
}

/* False if the node cannot say. */
static bool read_entry(json_t **entry, const struct exchange *exchange, const struct watched *index)
{
    json_t *reply;
    long status = exchange_ask(&reply, exchange, index->entry_path);
    *entry = json_incref(dig(reply, "_source"));
    json_decref(reply);
    return status == 200 || status == 404;
}

/* Whether the data index is there, with its definition. */
static bool has_data(const struct exchange *exchange, const struct watched *index)
{
    json_t *reply;
    bool live = exchange_ask(&reply, exchange, index->mapping_path) == 200 && json_object_size(reply) > 0;
    json_decref(reply);
    return live;
}

static void forward_write(struct ledger *ledger, struct exchange *exchange, struct watched *index,
                          const char *action)
{
    json_t *before;
    if (!read_entry(&before, exchange, index))
        return;
    bool removal = text_equal(action, "delete");
    bool had_data = (removal || strstr(exchange->body.data, "\"vacuuming\"")) && has_data(exchange, index);
    /* Beforehand, since a wrong write makes the driver give up. */
    bool spark_was_idle = ledger->spark_is_idle && ledger->spark_is_idle(ledger->spark_journal);
    exchange_forward(exchange);
    json_t *reply = json_loads(buffer_text(&exchange->reply), 0, NULL);
    json_t *line = json_loads(exchange->body.data + strcspn(exchange->body.data, "\n"), 0, NULL);
    const json_t *fields = text_equal(action, "update") ? dig(line, "doc") : line;
    const char *from = before ? dig_text(before, "state") : NONE;
    int64_t status = dig_int(json_object_get(dig(reply, "items.0"), action), "status");
    if (status / 100 == 2) {
        index->removals += removal;
        judge_write(ledger, &(struct write){exchange->command, index, before, fields, from,
                                            removal ? NONE : text_or(dig_text(fields, "state"), from),
                                            had_data, spark_was_idle});
    } else if (status / 100 != 4) {
        pthread_mutex_lock(&ledger->mutex);
        ledger->commands[exchange->command].deeds |= DEED_UNSURE;
        pthread_mutex_unlock(&ledger->mutex);
    }
    json_decref(line);
    json_decref(reply);
    json_decref(before);
}

static void forward_index_change(struct ledger *ledger, struct exchange *exchange,
                                 const struct watched *index)
{
    json_t *entry;
    if (!read_entry(&entry, exchange, index))
        return;
    bool deleting_data = text_equal(exchange->method, "DELETE") && has_data(exchange, index);
    exchange_forward(exchange);
    const char *state = entry ? dig_text(entry, "state") : NONE;
    pthread_mutex_lock(&ledger->mutex);
    buffer_printf(&ledger->history, "  command %d: %s %s: %ld\n", exchange->command, exchange->method,
                  index->name, exchange->status);
    pthread_mutex_unlock(&ledger->mutex);
    if (deleting_data && exchange->status == 200 && !text_equal(state, "vacuuming") &&
        !text_equal(state, "creating"))
        ledger_violation(ledger, "live data deleted: command %d deleted %s in state %s", exchange->command,
                         index->name, state);
    json_decref(entry);
}

static void forward_rows(struct ledger *ledger, struct exchange *exchange)
{
    char *job = xstrndup(exchange->path + 1, strcspn(exchange->path + 1, "./"));
    pthread_mutex_lock(&ledger->mutex);
    const struct doings *starter = starter_of(ledger, job);
    bool retired = starter && starter->retired;
    pthread_mutex_unlock(&ledger->mutex);
    exchange_forward(exchange);
    json_t *reply = retired ? json_loads(buffer_text(&exchange->reply), 0, NULL) : NULL;
    if (json_is_false(dig(reply, "errors")))
        ledger_violation(ledger, "two jobs: %s wrote rows after it was replaced or its index was dropped",
                         job);
    json_decref(reply);
    free(job);
}

static struct watched *find(struct ledger *ledger, const char *name_or_id, size_t length)
{
    for (size_t i = 0; i < ledger->index_count; i++) {
        const char *const keys[] = {ledger->indices[i].name, ledger->indices[i].id};
        for (size_t key = 0; key < COUNT_OF(keys); key++)
            if (strlen(keys[key]) == length && strncmp(keys[key], name_or_id, length) == 0)
                return &ledger->indices[i];
    }
    return NULL;
}

void ledger_forward(struct ledger *ledger, struct exchange *exchange)
{
    ledger_count(ledger, FIGURE_REQUESTS);
    json_t *head = NULL;
    const char *action = NULL;
    struct watched *index = NULL;
    if (text_has_prefix(exchange->path, "/_bulk")) {
        head = json_loads(buffer_text(&exchange->body), JSON_DISABLE_EOF_CHECK, NULL);
        action = json_object_iter_key(json_object_iter(head));
        const char *id = dig_text(json_object_iter_value(json_object_iter(head)), "_id");
        index =
            text_equal(dig_text(json_object_iter_value(json_object_iter(head)), "_index"), ledger->box->log)
                ? find(ledger, id, strlen(id))
                : NULL;
    } else if (text_equal(exchange->method, "PUT") || text_equal(exchange->method, "DELETE")) {
        index = find(ledger, exchange->path + 1, strcspn(exchange->path + 1, "?"));
    }
    if (index) {
        pthread_mutex_lock(&index->turn);
        if (action)
            forward_write(ledger, exchange, index, action);
        else
            forward_index_change(ledger, exchange, index);
        pthread_mutex_unlock(&index->turn);
    } else if (text_has_prefix(exchange->path, "/" JOB_PREFIX) && strstr(exchange->path, "/_bulk")) {
        forward_rows(ledger, exchange);
    } else {
        exchange_forward(exchange);
    }
    json_decref(head);
}

int ledger_removals(struct ledger *ledger, const char *index)
{
    return find(ledger, index, strlen(index))->removals;
}

void ledger_delete_index(struct ledger *ledger, const char *index)
{
    struct watched *watched = find(ledger, index, strlen(index));
    pthread_mutex_lock(&watched->turn);
    long status = os_status(ledger->box, "DELETE", NULL, "/%s", index);
    pthread_mutex_lock(&ledger->mutex);
    buffer_printf(&ledger->history, "  the test: DELETE %s: %ld\n", index, status);
    pthread_mutex_unlock(&ledger->mutex);
    pthread_mutex_unlock(&watched->turn);
    if (status == 200)
        ledger_count(ledger, FIGURE_DELETIONS);
}
