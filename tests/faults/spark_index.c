#include "tests/faults/spark_index.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "tests/support/proc.h"

#define JOURNAL "spark/journal"
#define JOURNAL_LIMIT (1 << 20)
#define STREAM_MARK "streaming job-"
#define DRIVER_MARK "driver job-"

/* Spark may begin at once, so no stream may be alive when anything but its end is handed over. A zombie has
 * no working folder. */
static const char launcher[] =
    "case $FLINTOP_OPERATION in pause | drop) ;; *)\n"
    "    while read -r word job; do\n"
    "        if [ \"$word\" = streaming ] && [ -e \"/proc/${job#job-}/cwd\" ]; then\n"
    "            echo \"$FLINTOP_OPERATION beside $job\" >>\"$2/overlaps\"\n"
    "        fi\n"
    "    done <\"$2/journal\"\n"
    "esac\n"
    "exec \"$@\"\n";

static const char *const commands[ORDER_COUNT] = {
    [ORDER_CREATE_FULL] = "sql", [ORDER_CREATE_AUTO] = "sql", [ORDER_REFRESH] = "refresh",
    [ORDER_RECOVER] = "recover", [ORDER_PAUSE] = "pause",     [ORDER_RESUME] = "resume",
    [ORDER_REPAIR] = "repair",   [ORDER_DROP] = "drop",       [ORDER_VACUUM] = "vacuum",
};

static const char *standin(struct sandbox *box)
{
    return sandbox_built(box, "tests/tools/flint_standin");
}

/* Counts the live processes that the journal names after the mark, and sends them the signal, which may be 0.
 */
static int signal_named(const char *journal, const char *mark, int signal)
{
    struct buffer text = {0};
    if (file_read(&text, journal, JOURNAL_LIMIT, NULL) < 0)
        abort(); /* a proxy's thread cannot fail a test */
    int count = 0;
    for (const char *at = buffer_text(&text); (at = strstr(at, mark)); at++) {
        pid_t pid = (pid_t)strtol(at + strlen(mark), NULL, 10);
        count += pid > 1 && is_running(pid) && kill(pid, signal) == 0;
    }
    buffer_free(&text);
    return count;
}

static bool has_no_driver(const char *journal)
{
    return signal_named(journal, DRIVER_MARK, 0) == 0;
}

struct spark_index spark_index_new(struct sandbox *box)
{
    struct spark_index index = {.rig = rig_new(box, 0, 1), .name = sandbox_index(box, "lake_every_index")};
    index.journal = sandbox_write(box, JOURNAL, "");
    ledger_expect_spark(index.rig->ledger, has_no_driver, index.journal);
    ledger_watch(index.rig->ledger, index.name);
    os_log_create(box);
    sandbox_write(box, "spark/overlaps", "");
    /* Six beats must outlast the stand-in's five missed ones, on a busy machine too. */
    sandbox_write(box, "config/flintop/config.ini",
                  sandbox_text(box,
                               "[cluster]\nspark_plugin = exec\n"
                               "[plugin exec]\ncommand = sh '%s' '%s' '%s' {datasource}\n"
                               "[spark]\npoll_interval = 200ms\nbeat_interval = 600ms\n"
                               "[watch]\nstale_after = %dms\nstuck_after = 2s\n"
                               "long_refresh_after = 2s\nconfirm_after = 500ms\n",
                               sandbox_write(box, "launcher", launcher), standin(box),
                               sandbox_path(box, "spark"), SPARK_STALE_AFTER_MS));
    return index;
}

int spark_live_streams(struct spark_index *index)
{
    return signal_named(index->journal, STREAM_MARK, 0);
}

int spark_launches(struct spark_index *index)
{
    return count_in(sandbox_read(index->rig->box, JOURNAL), DRIVER_MARK);
}

static size_t kill_jobs(struct sandbox *box)
{
    pid_t pid;
    size_t count = sandbox_processes(box, "jobs", &pid, 1);
    if (count > 0)
        kill(pid, SIGKILL);
    return count;
}

void spark_index_reset(struct spark_index *index)
{
    struct sandbox *box = index->rig->box;
    WAIT_UNTIL(kill_jobs(box) == 0 && signal_named(index->journal, DRIVER_MARK, SIGKILL) == 0);
    sandbox_write(box, JOURNAL, "");
    spark_steer(index, "detach", false);
    os_status(box, "DELETE", NULL, "/%s", index->name);
    if (os_entry(box, index->name))
        os_entry_delete(box, index->name);
    index->flag = NULL;
}

void spark_steer(struct spark_index *index, const char *file, bool present)
{
    struct sandbox *box = index->rig->box;
    const char *path = sandbox_write(box, sandbox_text(box, "spark/%s", file), "");
    if (!present)
        assert_int_equal(unlink(path), 0);
}

const char *spark_create_statement(struct spark_index *index, const char *options)
{
    struct sandbox *box = index->rig->box;
    /* No other index on the node may have its checkpoint. */
    const char *checkpoint =
        text_equal(options, SPARK_FULL)
            ? ""
            : sandbox_text(box, ", checkpoint_location = 's3://%s/every'", box->datasource);
    return sandbox_text(box, "CREATE INDEX every ON %s.default.lake (a) WITH (%s, id_expression = 'a'%s)",
                        box->datasource, options, checkpoint);
}

struct program *spark_submit(struct spark_index *index, const char *statement)
{
    struct sandbox *box = index->rig->box;
    return RUN_START(box, standin(box), sandbox_path(box, "spark"), box->datasource, statement);
}

/* What a command may change, as the node and the journal have it. */
struct facts {
    const char *state;
    bool has_data, is_auto, is_claimed;
    int64_t updated_ms, refreshed_ms;
    int streams_begun;
};

static struct facts read_facts(struct spark_index *index)
{
    struct sandbox *box = index->rig->box;
    const json_t *entry = os_entry(box, index->name);
    json_t *reply;
    long status = os_request(&reply, "GET", NULL, sandbox_text(box, "/%s/_mapping", index->name));
    const json_t *mapping = json_object_get(sandbox_keep_json(box, reply), index->name);
    const json_t *is_auto = dig(mapping, "mappings._meta.options.auto_refresh");
    return (struct facts){
        .state = dig_text(entry, "state"),
        .has_data = status == 200,
        .is_auto = json_is_true(is_auto) || text_equal(json_string_value(is_auto), "true"),
        .is_claimed = dig_int(entry, "flintopClaimUntil") > test_now_ms(),
        .updated_ms = dig_int(entry, "lastUpdateTime"),
        .refreshed_ms = dig_int(entry, "lastRefreshCompleteTime"),
        .streams_begun = count_in(sandbox_read(box, JOURNAL), STREAM_MARK),
    };
}

static bool is_gone(const struct facts *facts)
{
    return !facts->has_data && !facts->state[0];
}

/* A fault may end a new stream a moment later, so it is enough that one began. */
static bool was_done(enum order order, const struct facts *before, const struct facts *after)
{
    bool is_idle = text_equal(after->state, "active") && after->has_data && !after->is_auto;
    switch (order) {
    case ORDER_CREATE_FULL:
    case ORDER_PAUSE:
        return is_idle;
    case ORDER_REFRESH:
        return after->refreshed_ms > before->refreshed_ms;
    case ORDER_DROP:
        return text_equal(after->state, "deleted");
    case ORDER_VACUUM:
        return is_gone(after);
    case ORDER_REPAIR:
        return !text_equal(after->state, before->state) || after->has_data != before->has_data;
    default:
        return after->is_auto && after->streams_begun > before->streams_begun;
    }
}

static void check_journal(struct spark_index *index)
{
    struct sandbox *box = index->rig->box;
    const char *journal = sandbox_read(box, JOURNAL), *overlaps = sandbox_read(box, "spark/overlaps");
    if (overlaps[0] || spark_live_streams(index) > 1)
        ledger_violation(index->rig->ledger, "two jobs: %s%sThe last command said:\n%s", overlaps, journal,
                         index->last ? index->last->err : "");
    if (strstr(journal, "\nbroken "))
        ledger_violation(index->rig->ledger, "broken transaction:\n%s", journal);
    if (overlaps[0])
        sandbox_write(box, "spark/overlaps", "");
}

static struct program *run(struct spark_index *index, enum order order)
{
    struct rig *rig = index->rig;
    const char *subject = index->name;
    if (order == ORDER_CREATE_AUTO || order == ORDER_CREATE_FULL)
        subject = spark_create_statement(index, order == ORDER_CREATE_AUTO ? SPARK_AUTO : SPARK_FULL);
    struct facts before = read_facts(index);
    struct attempt attempt = {.order = order};
    /* A harmed command may leave its claim, which lasts this long. */
    bool is_harmed = rig->target == rig->commands + 1 && rig->fault != FAULT_NONE;
    const char *limit =
        sandbox_text(rig->box, "-ospark.start_timeout=%dms", is_harmed ? SPARK_CLAIM_MS : WAIT_LIMIT_MS);
    attempt.program = rig_command(rig, 0, WORDS(commands[order], subject, "--yes", limit, index->flag));
    attempt.number = rig->commands;
    struct program *program = attempt.program;
    const char *wrong = rig_await(rig, &attempt) ? NULL : "bad ending";
    struct facts after = read_facts(index);
    if (program->status == 0 && strstr(program->err, "[1/") && !was_done(order, &before, &after))
        wrong = "false success";
    if (wrong)
        ledger_violation(rig->ledger, "%s: command %d, %s, exited %d, from \"%s\" to \"%s\":\n%s%s", wrong,
                         attempt.number, commands[order], program->status, before.state, after.state,
                         program->err, program->out);
    index->last = program;
    check_journal(index);
    return program;
}

bool spark_run(struct spark_index *index, enum order order)
{
    const struct program *program = run(index, order);
    return program->status == 0 && strstr(program->err, "[1/");
}

static bool is_at_rest(const char *condition, const struct facts *facts, int streams)
{
    if (facts->is_claimed || !facts->has_data)
        return false;
    if (text_equal(condition, "dropped"))
        return text_equal(facts->state, "deleted") && streams == 0;
    return (text_equal(condition, "ok") || text_equal(condition, "paused")) &&
           text_equal(facts->state, facts->is_auto ? "refreshing" : "active") && streams == facts->is_auto;
}

/* One look, and one fix if flintop advises any. True if there is no more to try. */
static bool converge_once(struct spark_index *index, const char **last_words)
{
    struct rig *rig = index->rig;
    struct facts facts = read_facts(index);
    int streams = spark_live_streams(index);
    bool is_working = signal_named(index->journal, DRIVER_MARK, 0) > streams;
    bool is_long_dead = facts.is_auto && has_no_driver(index->journal) &&
                        test_now_ms() - facts.updated_ms > 2 * SPARK_STALE_AFTER_MS;
    if (is_gone(&facts) && streams == 0)
        return true;
    struct program *look =
        program_wait(rig_command(rig, 0, WORDS("describe", index->name, "--json", index->flag)));
    const json_t *row = look->status == 0 ? sandbox_json(rig->box, "%s", look->out) : NULL;
    const char *condition = dig_text(row, "condition");
    *last_words = sandbox_text(rig->box, "it is %s, in state \"%s\", with %d streams%s\n%s", condition,
                               facts.state, streams, facts.is_claimed ? ", and claimed" : "", look->err);
    if (is_at_rest(condition, &facts, streams) && live_jobs(rig->box) <= (size_t)streams)
        return true;
    if (text_equal(condition, "ok") && is_long_dead) {
        ledger_violation(rig->ledger, "false ok: %s", *last_words);
        return true;
    }
    /* On a busy machine a statement can outlast the short watch.stuck_after, and must not be repaired. */
    bool must_wait = text_equal(condition, "dropped") || text_equal(condition, "paused") || is_working;
    for (enum order order = ORDER_REFRESH; order < ORDER_COUNT && !must_wait; order++) {
        if (!text_equal(commands[order], dig_text(row, "fix")))
            continue;
        const struct program *fix = run(index, order);
        *last_words = sandbox_text(rig->box, "%s%s%s", *last_words, fix->err, fix->out);
        if (fix->status == 0)
            ledger_count(rig->ledger, FIGURE_FIXES);
    }
    return false;
}

void spark_converge(struct spark_index *index, int64_t limit_ms)
{
    struct rig *rig = index->rig;
    rig_end_faults(rig);
    const char *last_words = "";
    for (int64_t began_ms = test_steady_ms(); !converge_once(index, &last_words);) {
        int64_t taken_ms = test_steady_ms() - began_ms;
        if (taken_ms > limit_ms) {
            ledger_violation(rig->ledger, "no way out: %s%s", last_words, sandbox_read(rig->box, JOURNAL));
            break;
        }
        clock_sleep_ms(200 + taken_ms / 2);
    }
    check_journal(index);
}
