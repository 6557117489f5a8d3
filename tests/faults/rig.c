#include "tests/faults/rig.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "tests/faults/signals.h"

#define ROWS_A_FILE 2
#define CONVERGE_LIMIT_MS 60000
#define FIXES_LIMIT 12

static const struct {
    const char *word, *with; /* a subcommand; or CREATE's options */
    unsigned proof;          /* deeds, all of which a success needs */
    bool may_find_nothing_to_do;
} orders[ORDER_COUNT] = {
    [ORDER_CREATE_FULL] = {"create", "auto_refresh = false", DEED_CREATED, false},
    [ORDER_CREATE_INCREMENTAL] = {"create", "incremental_refresh = true", DEED_CREATED, false},
    [ORDER_CREATE_AUTO] = {"create", "auto_refresh = true", DEED_CREATED | DEED_STARTED, false},
    [ORDER_REFRESH] = {"refresh", NULL, DEED_STARTED | DEED_REFRESHED, false},
    [ORDER_RECOVER] = {"recover", NULL, DEED_STARTED, true},
    [ORDER_PAUSE] = {"pause", NULL, DEED_PAUSED, true},
    [ORDER_RESUME] = {"resume", NULL, DEED_STARTED, true},
    [ORDER_REPAIR] = {"repair", NULL, DEED_WROTE, true},
    [ORDER_DROP] = {"drop", NULL, DEED_DROPPED, true},
    [ORDER_VACUUM] = {"vacuum", NULL, DEED_VACUUMED, false},
    [ORDER_ACK] = {"ack", NULL, DEED_ACKED, true},
};

static enum fault choose(void *context, const struct exchange *exchange)
{
    struct rig *rig = context;
    const char *part = rig->part;
    enum fault fault = FAULT_NONE;
    if (exchange->command != 0 && exchange->command == rig->target) {
        if ((!part || text_equal(exchange->method, part) || strstr(exchange->path, part) ||
             strstr(buffer_text(&exchange->body), part)) &&
            ++rig->seen == rig->nth)
            fault = rig->fault;
    } else if (rig->noise_per_1000 > 0 && random_below(1000) < rig->noise_per_1000) {
        fault = FAULT_DROP_REQUEST + random_below(FAULT_DELAY - FAULT_DROP_REQUEST);
    }
    if (fault != FAULT_NONE)
        ledger_count(rig->ledger, FIGURE_FAULTS);
    return fault;
}

static void forward(void *context, struct exchange *exchange)
{
    ledger_forward(((struct rig *)context)->ledger, exchange);
}

static void strike(void *context, const struct exchange *exchange, enum fault fault)
{
    struct rig *rig = context;
    while (rig->target_pid < 0)
        clock_sleep_ms(1);
    signals_send(rig->box, rig->target_pid, exchange->client_port, fault);
}

/* The first machine has the sandbox's own folders. */
static const char *machine_folder(const struct rig *rig, int machine, const char *name)
{
    return sandbox_path(rig->box,
                        machine == 0 ? name : sandbox_text(rig->box, "machine%d/%s", machine, name));
}

static size_t count_processes(const struct rig *rig, const char *kind)
{
    size_t count = 0;
    for (int machine = 0; machine < rig->machine_count; machine++) {
        struct sandbox view = {.state_dir = machine_folder(rig, machine, "state/flintop")};
        count += sandbox_processes(&view, kind, NULL, 0);
    }
    return count;
}

static void kill_jobs(void *view)
{
    pid_t pids[64];
    size_t count = sandbox_processes(view, "jobs", pids, COUNT_OF(pids));
    for (size_t i = 0; i < count && i < COUNT_OF(pids); i++)
        kill(pids[i], SIGKILL);
    free(view);
}

struct rig *rig_new(struct sandbox *box, int subjects, int machines)
{
    struct rig *rig = sandbox_keep(box, xcalloc(1, sizeof *rig), free);
    rig->box = box;
    rig->program = program_flintop_path(box);
    rig->subject_count = subjects;
    rig->machine_count = machines;
    rig->ledger = ledger_new(box);
    for (int i = 0; i < subjects; i++) {
        struct subject *subject = &rig->subjects[i];
        subject->table = sandbox_text(box, "t%d", i);
        subject->index = sandbox_index(box, sandbox_text(box, "t%d_every_index", i));
        ledger_watch(rig->ledger, subject->index);
        rig_add_file(rig, subject);
    }
    rig->proxy = proxy_start(box, (struct proxy_hooks){choose, forward, strike, rig});
    sandbox_option(box, "monitor.interval=1500ms");
    for (int machine = 0; machine < machines; machine++) {
        struct sandbox *view = xcalloc(1, sizeof *view);
        view->state_dir = machine_folder(rig, machine, "state/flintop");
        sandbox_keep(box, view, kill_jobs);
        for (int i = 0; i < subjects; i++) {
            const char *table = rig->subjects[i].table;
            const char *sql = sandbox_text(box, "CREATE TABLE default.%s (id INT) USING csv LOCATION '%s'",
                                           table, sandbox_path(box, table));
            ASSERT_EXIT(rig_command(rig, machine, WORDS("sql", sql)), 0);
        }
    }
    return rig;
}

void rig_add_file(struct rig *rig, struct subject *subject)
{
    sandbox_write(rig->box, sandbox_text(rig->box, "%s/%d.csv", subject->table, subject->rows),
                  sandbox_text(rig->box, "%d\n%d\n", subject->rows, subject->rows + 1));
    subject->rows += ROWS_A_FILE;
}

void rig_empty_table(struct rig *rig, struct subject *subject)
{
    test_folder_remove(sandbox_path(rig->box, subject->table));
    subject->rows = 0;
    rig_add_file(rig, subject);
}

/* Without a refresh of its own: making rows searchable is flintop's work. */
bool rig_equals_source(struct rig *rig, const struct subject *subject)
{
    json_t *reply;
    os_request(&reply, "GET", NULL,
               sandbox_text(rig->box, "/%s/_search?size=10000&sort=id&filter_path=hits.hits._source",
                            subject->index));
    const json_t *hits = dig(reply, "hits.hits");
    bool equal = json_array_size(hits) == (size_t)subject->rows;
    for (int id = 0; equal && id < subject->rows; id++)
        equal = dig_int(json_array_get(hits, (size_t)id), "_source.id") == id;
    json_decref(reply);
    return equal;
}

void rig_aim(struct rig *rig, enum fault fault, int nth)
{
    rig->target = rig->commands + 1;
    rig->target_pid = -1;
    rig->seen = 0;
    rig->nth = nth;
    rig->fault = fault;
}

bool rig_has_hit(struct rig *rig)
{
    return rig->seen >= rig->nth;
}

struct program *rig_command(struct rig *rig, int machine, const char *const *arguments)
{
    struct sandbox *box = rig->box;
    int number = ++rig->commands;
    assert_true(number < LEDGER_COMMANDS);
    ledger_count(rig->ledger, FIGURE_COMMANDS);
    const char *words[64] = {"env", "FLINTOP_PASSWORD=anything-goes",
                             sandbox_text(box, "XDG_STATE_HOME=%s", machine_folder(rig, machine, "state")),
                             sandbox_text(box, "XDG_DATA_HOME=%s", machine_folder(rig, machine, "data"))};
    size_t count = 4;
    for (size_t i = 0; i < COUNT_OF(rig->prefix) && rig->prefix[i]; i++)
        words[count++] = rig->prefix[i];
    words[count++] = rig->program;
    words[count++] = sandbox_text(box, "-ocluster.user=command%d", number);
    if (number == rig->target && rig->fault == FAULT_DELAY)
        words[count++] = "-ocluster.timeout=1500ms";
    for (const char *const *word = program_flintop_words(box, arguments) + 1; *word; word++)
        words[count++] = *word;
    struct program *program = program_start(box, words);
    if (number == rig->target)
        rig->target_pid = program->pid;
    return program;
}

/* Once nothing else is running, whatever is half done is stuck; there is no call to wait ten minutes. */
static const char *patience(const struct rig *rig)
{
    return rig->noise_per_1000 > 0 ? "-owatch.stuck_after=5s" : "-owatch.stuck_after=300ms";
}

struct attempt rig_start(struct rig *rig, int machine, const struct subject *subject, enum order order)
{
    const char *words[6] = {orders[order].word, subject->index, "--yes", patience(rig)};
    if (orders[order].with) {
        words[0] = "sql";
        words[1] = sandbox_text(rig->box, "CREATE INDEX every ON default.%s (id) WITH (%s)", subject->table,
                                orders[order].with);
    } else if (order == ORDER_ACK) {
        words[4] = "--for=1h";
    }
    int removals = ledger_removals(rig->ledger, subject->index);
    struct program *program = rig_command(rig, machine, words);
    return (struct attempt){rig->commands, order, subject, program, removals};
}

bool rig_await(struct rig *rig, const struct attempt *attempt)
{
    int status = program_wait(attempt->program)->status;
    if (attempt->number == rig->target)
        rig->target_pid = 0;
    bool struck =
        attempt->number == rig->target && rig->fault >= FAULT_SIGHUP && rig->fault <= FAULT_POWER_CUT;
    if (struck && (status == 128 + SIGHUP || status == 128 + SIGKILL))
        return true;
    return status == 0 || (status == 1 && strstr(attempt->program->err, "flintop: "));
}

bool rig_finish(struct rig *rig, const struct attempt *attempt)
{
    bool ended_as_it_may = rig_await(rig, attempt);
    const struct program *program = attempt->program;
    unsigned deeds = ledger_deeds(rig->ledger, attempt->number);
    /* After a lost reply nobody can tell whose removal it was, and the entry is gone either way. */
    if (ledger_removals(rig->ledger, attempt->subject->index) > attempt->earlier_removals)
        deeds |= DEED_CLEANED_UP | (deeds & DEED_CHANGED_STATE ? DEED_VACUUMED : 0);
    unsigned proof = orders[attempt->order].proof;
    /* As in Flint, refreshing an auto index that has no job starts one. */
    if (attempt->order == ORDER_REFRESH && strstr(program->out, "its job is running"))
        proof = DEED_STARTED;
    bool ran = strstr(program->err, "[1/") != NULL;
    bool cleaned_up =
        deeds & DEED_CLEANED_UP && !orders[attempt->order].with && strstr(program->out, "removed");
    bool proved = ran ? (deeds & proof) == proof || cleaned_up || deeds & DEED_UNSURE
                      : orders[attempt->order].may_find_nothing_to_do;
    const char *wrong = NULL;
    if (!ended_as_it_may)
        wrong = "bad ending";
    else if (program->status == 0 && !proved)
        wrong = "false success";
    else if (program->status == 1 && strstr(program->err, " refused: ") && deeds & DEED_CHANGED_STATE)
        wrong = "false refusal";
    if (wrong)
        ledger_violation(rig->ledger, "%s: command %d, %s %s, exited %d with deeds %#x:\n%s%s", wrong,
                         attempt->number, orders[attempt->order].word, attempt->subject->index,
                         program->status, deeds, program->err, program->out);
    return program->status == 0 && ran;
}

bool rig_run(struct rig *rig, const struct subject *subject, enum order order)
{
    struct attempt attempt = rig_start(rig, 0, subject, order);
    return rig_finish(rig, &attempt);
}

struct attempt rig_hold(struct rig *rig, const char *part, enum order order)
{
    rig->part = part;
    rig_aim(rig, FAULT_HOLD, 1);
    struct attempt attempt = rig_start(rig, 0, &rig->subjects[0], order);
    WAIT_UNTIL(rig_has_hit(rig));
    return attempt;
}

const char *rig_let_go(struct rig *rig, const struct attempt *held)
{
    proxy_release(rig->proxy);
    rig_finish(rig, held);
    return ledger_take_report(rig->ledger);
}

struct convergence {
    struct subject *subject;
    int machine, fixes;
    const char *condition, *last_words;
};

static bool apply_fix(struct rig *rig, struct convergence *progress, const char *fix)
{
    for (enum order order = ORDER_REFRESH; order < ORDER_COUNT; order++) {
        if (!text_equal(orders[order].word, fix))
            continue;
        struct attempt attempt = rig_start(rig, progress->machine, progress->subject, order);
        bool done = rig_finish(rig, &attempt);
        progress->fixes++;
        progress->last_words = sandbox_text(rig->box, "%s%s", attempt.program->err, attempt.program->out);
        return done;
    }
    return false;
}

/* One look, and one fix if flintop advises any. */
static enum rest converge_once(struct rig *rig, struct convergence *progress)
{
    struct sandbox *box = rig->box;
    const char *index = progress->subject->index;
    struct program *look =
        program_wait(rig_command(rig, progress->machine, WORDS("describe", index, "--json", patience(rig))));
    if (look->status != 0) {
        progress->last_words = look->err;
        return !os_index_exists(box, index) && !os_entry(box, index) ? REST_GONE : REST_NOWHERE;
    }
    const json_t *row = sandbox_json(box, "%s", look->out);
    progress->condition = dig_text(row, "condition");
    if (text_equal(progress->condition, "dropped"))
        return REST_DROPPED;
    if (!text_equal(progress->condition, "ok")) {
        if (apply_fix(rig, progress, dig_text(row, "fix")))
            ledger_count(rig->ledger, FIGURE_FIXES);
        return REST_NOWHERE;
    }
    if (text_equal(dig_text(row, "mode"), "auto"))
        return rig_equals_source(rig, progress->subject) ? REST_STREAMING : REST_NOWHERE;
    if (!apply_fix(rig, progress, "refresh"))
        return REST_NOWHERE;
    if (!rig_equals_source(rig, progress->subject))
        ledger_violation(rig->ledger, "wrong rows: %s differs from its source after a refresh", index);
    return REST_MANUAL;
}

static void converge_subject(struct rig *rig, struct subject *subject)
{
    struct convergence progress = {.subject = subject, .condition = "unread", .last_words = ""};
    int64_t began_ms = test_steady_ms();
    while ((subject->rest = converge_once(rig, &progress)) == REST_NOWHERE) {
        int64_t taken_ms = test_steady_ms() - began_ms;
        if (progress.fixes >= FIXES_LIMIT || taken_ms > CONVERGE_LIMIT_MS) {
            ledger_violation(rig->ledger, "no way out: %s is %s, with %d of %d rows, after %d fixes:\n%s",
                             subject->index, progress.condition, (int)os_count(rig->box, subject->index),
                             subject->rows, progress.fixes, progress.last_words);
            return;
        }
        /* Only an index's home can start its jobs. */
        progress.machine = (progress.machine + 1) % rig->machine_count;
        clock_sleep_ms(30 + taken_ms / 4);
    }
}

void rig_end_faults(struct rig *rig)
{
    rig->target = 0;
    rig->noise_per_1000 = 0;
    WAIT_UNTIL(count_processes(rig, "runs") == 0 && !proxy_is_harming(rig->proxy));
}

void rig_converge(struct rig *rig)
{
    rig_end_faults(rig);
    size_t streams = 0;
    for (int i = 0; i < rig->subject_count; i++) {
        converge_subject(rig, &rig->subjects[i]);
        streams += rig->subjects[i].rest >= REST_STREAMING;
    }
    int64_t limit_ms = test_steady_ms() + CONVERGE_LIMIT_MS / 4;
    size_t jobs;
    while ((jobs = count_processes(rig, "jobs")) > streams && test_steady_ms() < limit_ms)
        clock_sleep_ms(20);
    if (jobs > streams)
        ledger_violation(rig->ledger, "two jobs: %zu live on for %zu streaming indices", jobs, streams);
}

void rig_report(struct rig *rig, const char *format, ...)
{
    const char *report = ledger_take_report(rig->ledger);
    if (!report[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    printf("=== %s\n%s", sandbox_vtext(rig->box, format, arguments), report);
    va_end(arguments);
    fflush(stdout);
}

void rig_figures(int64_t figures[FIGURE_COUNT], struct rig *rig)
{
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        figures[figure] = ledger_figure(rig->ledger, figure);
}
