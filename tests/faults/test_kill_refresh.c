/* Jobs are killed at random moments while their files change, and the index must end up equal to the files.
 * The seed fixes the changes, though not the timing. */
#include "tests/support/aws.h"
#include "tests/support/proc.h"
#include "tests/support/support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FILES = 6,
    MOST_NEW_ROWS = 2500,
    MOST_ROWS = 8000
};

/* Every row holds its file's name and a number that no other row ever had. */
struct trial {
    struct sandbox *box;
    const char *index;
    bool skipping;
    const char *bucket; /* if set, it has the checkpoint and a copy of each file, and the table is there */
    unsigned short seed[3];
    long next_number;
    struct file {
        long rows, least, greatest, sum;
        bool unterminated;
    } files[FILES];
    long longest_delay_us;
    int monitors, workers;
};

static long below(struct trial *trial, long limit)
{
    return nrand48(trial->seed) % limit;
}

/* Returns its path. */
static const char *change_file(struct trial *trial, long which)
{
    struct file *file = &trial->files[which];
    const char *path = sandbox_text(trial->box, "%s/table/%ld.csv", trial->box->dir, which);
    long change = below(trial, 5);
    bool appends = change > 1 && file->rows < MOST_ROWS;
    if (!appends)
        *file = (struct file){0};
    if (change == 0) {
        unlink(path);
        return path;
    }
    FILE *out = fopen(path, appends ? "a" : "w");
    if (!out)
        FAIL_TEST("cannot write %s", path);
    (void)fputs(file->rows ? "" : "file,n", out);
    for (long rows = 1 + below(trial, MOST_NEW_ROWS); rows > 0; rows--) {
        file->greatest = ++trial->next_number;
        (void)fprintf(out, "%s%ld,%ld", file->unterminated || !file->rows ? "\n" : "", which, file->greatest);
        file->least = file->rows++ ? file->least : file->greatest;
        file->sum += file->greatest;
        file->unterminated = true;
    }
    file->unterminated = below(trial, 4) == 0;
    (void)fputs(file->unterminated ? "" : "\n", out);
    assert_int_equal(fclose(out), 0);
    return path;
}

static void publish(struct trial *trial, const char *path)
{
    if (!trial->bucket)
        return;
    const char *uri = sandbox_text(trial->box, "%s/table%s", trial->bucket, strrchr(path, '/'));
    if (test_file_exists(path))
        s3_put(uri, sandbox_read(trial->box, path));
    else
        s3_delete(uri);
}

static void change_files(struct trial *trial)
{
    for (int i = 0; i < 3; i++)
        publish(trial, change_file(trial, below(trial, FILES)));
}

static json_t *figures(struct trial *trial, long which)
{
    const char *query = trial->skipping ? "{\"query\":{\"term\":{\"file\":%ld}},\"size\":0,\"aggs\":{"
                                          "\"least\":{\"min\":{\"field\":\"MinMax_n_0\"}},"
                                          "\"n\":{\"stats\":{\"field\":\"MinMax_n_1\"}}}}"
                                        : "{\"query\":{\"term\":{\"file\":%ld}},\"size\":0,\"aggs\":{"
                                          "\"least\":{\"min\":{\"field\":\"n\"}},"
                                          "\"n\":{\"stats\":{\"field\":\"n\"}}}}";
    return dig(os_ok(trial->box, "POST", sandbox_text(trial->box, query, which), "/%s/_search", trial->index),
               "aggregations");
}

static long figure(const json_t *all, const char *path)
{
    return (long)json_number_value(dig(all, path));
}

static bool is_exact(struct trial *trial)
{
    int64_t count = os_count(trial->box, trial->index);
    for (long i = 0; i < FILES; i++) {
        const struct file *file = &trial->files[i];
        const json_t *found = figures(trial, i);
        long documents = trial->skipping ? file->rows > 0 : file->rows;
        count -= documents;
        if (figure(found, "n.count") != documents || figure(found, "least.value") != file->least ||
            figure(found, "n.max") != file->greatest ||
            figure(found, "n.sum") != (trial->skipping ? file->greatest : file->sum))
            return false;
    }
    return count == 0;
}

/* Returns whether there was a job to kill. The longest delay follows how long jobs last on this machine. */
static bool kill_after_a_while(struct trial *trial, struct program *command)
{
    pid_t monitor = 0;
    WAIT_UNTIL(sandbox_processes(trial->box, "jobs", &monitor, 1) || program_ended(command));
    usleep((useconds_t)below(trial, trial->longest_delay_us));
    bool alive = sandbox_processes(trial->box, "jobs", &monitor, 1) > 0;
    pid_t worker = alive && below(trial, 2) ? child_of(monitor) : 0;
    bool killed = alive && kill(worker ? worker : monitor, SIGKILL) == 0;
    trial->workers += killed && worker;
    trial->monitors += killed && !worker;
    if (!killed)
        trial->longest_delay_us = trial->longest_delay_us * 2 / 3 + 1;
    program_wait(command);
    WAIT_UNTIL(live_jobs(trial->box) == 0);
    return killed;
}

static void begin(struct trial *trial, struct sandbox *box, bool skipping, const char *bucket,
                  const char *options)
{
    *trial = (struct trial){
        .box = box,
        .index = sandbox_index(box, skipping ? "t_skipping_index" : "t_every_index"),
        .skipping = skipping,
        .bucket = bucket,
        .seed = {0, (unsigned short)test_seed(), 0},
        .longest_delay_us = skipping ? 100000 : 400000,
    };
    test_folder_make(sandbox_path(box, "table"));
    if (bucket) {
        s3_put(sandbox_text(box, "%s/table/_SUCCESS", bucket), "");
        options = sandbox_text(box, "%s, checkpoint_location = '%s/progress'", options, bucket);
    }
    SQL_OK(box,
           "CREATE TABLE default.t (file INT, n BIGINT) USING csv OPTIONS (header 'true') LOCATION '%s'; "
           "CREATE %s WITH (%s)",
           sandbox_text(box, "%s/table", bucket ? bucket : box->dir),
           skipping ? "SKIPPING INDEX ON default.t (file VALUE_SET, n MIN_MAX)"
                    : "INDEX every ON default.t (file, n)",
           options);
}

static bool wants_more(const struct trial *trial, int full_count)
{
    return trial->monitors + trial->workers < (test_faults_in_full() ? full_count : 2);
}

static void report(const struct trial *trial)
{
    print_message("killed %d monitors and %d workers\n", trial->monitors, trial->workers);
}

static void kill_one_shots(struct sandbox *box, bool skipping, const char *bucket, int kills)
{
    struct trial trial;
    begin(&trial, box, skipping, bucket, "incremental_refresh = true");
    while (wants_more(&trial, kills)) {
        change_files(&trial);
        const char *plugin = below(&trial, 3) ? "incremental" : "full";
        kill_after_a_while(&trial, FLINTOP_START(box, "refresh", trial.index, "--yes", "--plugin", plugin));
        if (!os_state_is(box, trial.index, "active"))
            FLINTOP_OK(box, "repair", trial.index, "--yes");
        if (below(&trial, 2) && wants_more(&trial, kills))
            continue; /* the next job is killed on top of this one */
        change_files(&trial);
        ASSERT_LACKS(FLINTOP_OK(box, "refresh", trial.index, "--yes")->err, "lacks");
        assert_true(is_exact(&trial));
    }
    report(&trial);
}

static void kill_streams(struct sandbox *box, bool skipping, const char *bucket, int kills)
{
    struct trial trial;
    begin(&trial, box, skipping, bucket,
          bucket ? "auto_refresh = true, refresh_interval = '1 second'" : "auto_refresh = true");
    for (int round = 0; wants_more(&trial, kills); round++) {
        change_files(&trial);
        assert_true(kill_after_a_while(&trial, RUN_START(box, "true")));
        change_files(&trial);
        FLINTOP_OK(box, "recover", trial.index, "--yes");
        if (round % 2)
            WAIT_UNTIL(is_exact(&trial));
    }
    /* And across a change of mode. */
    change_files(&trial);
    FLINTOP_OK(box, "pause", trial.index, "--yes");
    FLINTOP_OK(box, "refresh", trial.index, "--yes", "--plugin", "incremental");
    assert_true(is_exact(&trial));
    report(&trial);
}

static void covering_one_shots(void **state)
{
    kill_one_shots(*state, false, NULL, 40);
}

static void skipping_one_shots(void **state)
{
    kill_one_shots(*state, true, NULL, 10);
}

static void covering_streams(void **state)
{
    kill_streams(*state, false, NULL, 40);
}

static void skipping_streams(void **state)
{
    kill_streams(*state, true, NULL, 10);
}

static void covering_one_shots_on_s3(void **state)
{
    kill_one_shots(*state, false, s3_start(*state), 20);
}

static void skipping_streams_on_s3(void **state)
{
    kill_streams(*state, true, s3_start(*state), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(covering_one_shots),       SANDBOX_TEST(skipping_one_shots),
        SANDBOX_TEST(covering_streams),         SANDBOX_TEST(skipping_streams),
        SANDBOX_TEST(covering_one_shots_on_s3), SANDBOX_TEST(skipping_streams_on_s3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
