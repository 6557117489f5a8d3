/* Two more sweeps over every request of a local job and of what starts or ends it: the request arrives after
 * the files have changed again, or the source disappears while it is under way. The quick form takes a
 * sample. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "tests/faults/rig.h"
#include "tests/support/other_file_system.h"

/* Sets of files, of different sizes. From one to the next some are kept, some go, and those that went come
 * back. */
#define FILES_AT_REST 0x5U
#define FILES_IN_TRIAL 0xbU
#define FILES_ALL 0xfU
#define FILE_COUNT 4
/* A link to the folder "disk", in which the files are. */
#define PARTITION "t0/p=1"

static const struct scenario {
    const char *name, *options;
    enum order order;
    bool streams; /* after the order */
} scenarios[] = {
    {"refresh-full", "auto_refresh = false", ORDER_REFRESH, false},
    {"refresh-incremental", "incremental_refresh = true", ORDER_REFRESH, false},
    {"resume", "auto_refresh = true", ORDER_RESUME, true},
};

struct sweep {
    struct rig *rig;
    struct subject *subject;
    const struct scenario *scenario;
    unsigned files;
    int shift;
};

/* The ids stay 0 to `rows` - 1, but each call moves them to other documents, so that an older write shows. */
static void lay_out(struct sweep *sweep, unsigned files)
{
    struct sandbox *box = sweep->rig->box;
    int rows = 2 * __builtin_popcount(files), next = ++sweep->shift;
    for (int file = 0; file < FILE_COUNT; file++) {
        const char *path = sandbox_text(box, "disk/%d.csv", file);
        if (files & 1U << file) {
            sandbox_write(box, path, sandbox_text(box, "%d\n%d\n", next % rows, (next + 1) % rows));
            next += 2;
        } else {
            test_folder_remove(sandbox_path(box, path));
        }
    }
    sweep->subject->rows = rows;
    sweep->files = files;
}

/* A commit after each file puts requests between the listing and the reading of the others. OpenSearch
 * forgets a deleted row's version at once, where it would after a minute. */
static struct sweep begin(struct sandbox *box, const struct scenario *scenario)
{
    struct sweep sweep = {.rig = rig_new(box, 1, 1), .scenario = scenario};
    sweep.subject = &sweep.rig->subjects[0];
    assert_int_equal(rename(sandbox_path(box, "t0"), sandbox_path(box, "disk")), 0);
    test_folder_make(sandbox_path(box, "t0"));
    assert_int_equal(symlink(sandbox_path(box, "disk"), sandbox_path(box, PARTITION)), 0);
    const char *sql = sandbox_text(
        box,
        "CREATE INDEX every ON default.t0 (id) WITH (%s, index_settings = '{\"gc_deletes\":\"0s\"}', "
        "extra_options = '{\"%s.default.t0\":{\"maxFilesPerTrigger\":\"1\"}}')",
        scenario->options, box->datasource);
    ASSERT_EXIT(rig_command(sweep.rig, 0, WORDS("sql", "--yes", sql)), 0);
    return sweep;
}

static void prepare(struct sweep *sweep, unsigned files)
{
    if (sweep->files != FILES_AT_REST) {
        lay_out(sweep, FILES_AT_REST);
        rig_converge(sweep->rig);
    }
    if (sweep->scenario->streams)
        assert_true(rig_run(sweep->rig, sweep->subject, ORDER_PAUSE));
    lay_out(sweep, files);
}

static const char *condition(struct sweep *sweep)
{
    const struct program *list =
        program_wait(rig_command(sweep->rig, 0, WORDS("list", sweep->subject->index, "--json")));
    return dig_text(sandbox_json(sweep->rig->box, "%s", list->out), "0.condition");
}

static bool has_settled(struct sweep *sweep)
{
    return !sweep->scenario->streams || live_jobs(sweep->rig->box) == 0 ||
           rig_equals_source(sweep->rig, sweep->subject);
}

static int count_requests(struct sweep *sweep, unsigned files)
{
    prepare(sweep, files);
    rig_aim(sweep->rig, FAULT_NONE, 0);
    assert_true(rig_run(sweep->rig, sweep->subject, sweep->scenario->order));
    WAIT_UNTIL(has_settled(sweep));
    return sweep->rig->seen;
}

static void deliver_late(struct sweep *sweep, int nth)
{
    struct rig *rig = sweep->rig;
    struct sandbox *box = rig->box;
    prepare(sweep, FILES_IN_TRIAL);
    rig_aim(rig, FAULT_LATE, nth);
    rig_run(rig, sweep->subject, sweep->scenario->order);
    WAIT_UNTIL(has_settled(sweep));
    const char *job = dig_text(os_entry(box, sweep->subject->index), "jobId");
    lay_out(sweep, FILES_AT_REST);
    rig_converge(rig);
    proxy_release(rig->proxy);
    proxy_hold_again(rig->proxy);
    if (os_count(box, sweep->subject->index) != sweep->subject->rows ||
        !rig_equals_source(rig, sweep->subject))
        ledger_violation(rig->ledger, "late write won: %s differs from its source", sweep->subject->index);
    if (json_object_get(os_ok(box, "GET", NULL, "/%s*/_settings", job), job)) {
        ledger_violation(rig->ledger, "late write won: it created the index %s", job);
        os_index_delete(box, job);
    }
}

enum loss {
    LOSS_LOCATION, /* it is moved away */
    LOSS_EXCHANGE, /* for an empty folder */
    LOSS_MOUNT,    /* for an empty folder on another file system */
    LOSS_TARGET,   /* of the link that leads to the files */
    LOSS_COUNT,
};

static const char *const loss_names[] = {"moved", "exchanged", "unmounted", "dangling"};

/* The second call undoes the first. */
static void toggle_loss(struct sweep *sweep, enum loss loss)
{
    struct sandbox *box = sweep->rig->box;
    const char *source = sandbox_path(box, loss == LOSS_TARGET ? "disk" : "t0");
    const char *away = sandbox_path(box, loss_names[loss]);
    if (loss == LOSS_EXCHANGE)
        test_folder_make(away);
    if (loss == LOSS_MOUNT && !test_file_exists(away))
        assert_int_equal(symlink(other_file_system(box), away), 0);
    if (loss == LOSS_EXCHANGE || loss == LOSS_MOUNT)
        assert_int_equal(renameat2(AT_FDCWD, source, AT_FDCWD, away, RENAME_EXCHANGE), 0);
    else
        assert_int_equal(test_file_exists(source) ? rename(source, away) : rename(away, source), 0);
}

static void lose_source(struct sweep *sweep, int nth, enum loss loss)
{
    struct rig *rig = sweep->rig;
    prepare(sweep, FILES_ALL);
    const json_t *before = os_documents(rig->box, sweep->subject->index);
    rig_aim(rig, FAULT_HOLD, nth);
    struct attempt attempt = rig_start(rig, 0, sweep->subject, sweep->scenario->order);
    WAIT_UNTIL(rig_has_hit(rig) || (program_ended(attempt.program) && has_settled(sweep)));
    toggle_loss(sweep, loss);
    proxy_release(rig->proxy);
    bool done = rig_finish(rig, &attempt);
    if (sweep->scenario->streams)
        WAIT_UNTIL(text_equal(condition(sweep), "stalled"));
    else if (done && !rig_equals_source(rig, sweep->subject))
        ledger_violation(rig->ledger, "false success: the refresh missed some of the files");
    const char *after = sandbox_dump(rig->box, os_documents(rig->box, sweep->subject->index));
    for (size_t i = 0; i < json_array_size(before); i++)
        if (!strstr(after, dig_text(json_array_get(before, i), "_id")))
            ledger_violation(rig->ledger, "rows lost: %s lacks %s", sweep->subject->index,
                             dig_text(json_array_get(before, i), "_id"));
    proxy_hold_again(rig->proxy);
    toggle_loss(sweep, loss);
    /* Nothing tells a stream that a link's target is back, and its next look is half a minute away. */
    if (sweep->scenario->streams && loss == LOSS_TARGET)
        assert_int_equal(utimensat(AT_FDCWD, sandbox_path(rig->box, "t0"), NULL, 0), 0);
}

/* The case's name; NULL if this run leaves it out. */
static const char *choose(const struct sweep *sweep, const char *fault, int nth, bool in_sample)
{
    const char *name = sandbox_text(sweep->rig->box, "%s:%s:%d", sweep->scenario->name, fault, nth);
    const char *glob = getenv("FLINTOP_TEST_CASE");
    return (glob ? fnmatch(glob, name, FNM_EXTMATCH) == 0 : in_sample || test_faults_in_full()) ? name : NULL;
}

static void conclude_case(struct sweep *sweep, const char *name)
{
    rig_converge(sweep->rig);
    rig_report(sweep->rig, "FLINTOP_TEST_CASE=%s", name);
    ledger_count(sweep->rig->ledger, FIGURE_CASES);
}

static void run_sweeps(struct sandbox *box, size_t number)
{
    struct sweep sweep = begin(box, &scenarios[number]);
    unsigned seed = test_seed() + (unsigned)number;
    const char *name = NULL;

    int requests = count_requests(&sweep, FILES_IN_TRIAL);
    int sampled = requests - rand_r(&seed) % (requests / 2 + 1);
    for (int nth = 1; nth <= requests; nth++) {
        if ((name = choose(&sweep, "late", nth, nth == sampled))) {
            deliver_late(&sweep, nth);
            conclude_case(&sweep, name);
        }
    }
    /* Always: the first batch of rows, and the first of deletions. */
    static const char *const batches[] = {"{\"id\":", "{\"delete\":"};
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        if ((name = choose(&sweep, "late-rows", (int)i + 1, true))) {
            sweep.rig->part = batches[i];
            deliver_late(&sweep, 1);
            assert_true(rig_has_hit(sweep.rig));
            sweep.rig->part = NULL;
            conclude_case(&sweep, name);
        }
    }

    requests = count_requests(&sweep, FILES_ALL);
    sampled = requests - rand_r(&seed) % (requests / 2 + 1);
    for (int nth = 1; nth <= requests; nth++) {
        for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
            if ((name = choose(&sweep, loss_names[loss], nth,
                               nth == sampled && loss == (test_seed() + number) % LOSS_COUNT))) {
                lose_source(&sweep, nth, loss);
                conclude_case(&sweep, name);
            }
        }
    }
    int64_t figures[FIGURE_COUNT];
    rig_figures(figures, sweep.rig);
    figures_print(sweep.scenario->name, figures);
    assert_int_equal(figures[FIGURE_VIOLATIONS], 0);
}

static void a_full_refresh_keeps_its_rows(void **state)
{
    run_sweeps(*state, 0);
}

static void an_incremental_refresh_keeps_its_rows(void **state)
{
    run_sweeps(*state, 1);
}

static void a_stream_keeps_its_rows(void **state)
{
    run_sweeps(*state, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_full_refresh_keeps_its_rows),
        SANDBOX_TEST(an_incremental_refresh_keeps_its_rows),
        SANDBOX_TEST(a_stream_keeps_its_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
