#include <unistd.h>

#include "core/job/job.h"
#include "tests/support/client.h"
#include "tests/support/support.h"

/* Its plugin's name stands for it. One that has not ended keeps its lock in `ticket`. */
static void add_job(struct job_ticket *ticket, const struct settings *settings, const char *index,
                    const char *name, int started, int ended)
{
    struct error err;
    json_t *status = NULL;
    ASSERT_OK(job_reserve(ticket, settings, index, name, "refresh", &err), &err);
    ASSERT_OK(job_status_load(&status, settings, ticket->id, &err), &err);
    json_set_int(status, "started", started);
    json_set_int(status, "ended", ended);
    ASSERT_OK(job_status_save(settings, ticket->id, status, &err), &err);
    json_decref(status);
    if (ended)
        close(ticket->lock_fd);
}

static const char *chosen(struct sandbox *box, struct job_choice choice)
{
    struct job_list jobs;
    struct error err;
    ASSERT_OK(job_list_read(&jobs, SETTINGS(box, NULL), choice, &err), &err);
    const char *names = "";
    for (size_t i = 0; i < jobs.count; i++)
        names = sandbox_text(box, "%s%s ", names, jobs.items[i].plugin);
    job_list_free(&jobs);
    return names;
}

static void a_limit_keeps_what_runs_and_what_ended_last(void **state)
{
    struct sandbox *box = *state;
    const struct settings *settings = SETTINGS(box, NULL);
    struct job_ticket running, ended;
    add_job(&running, settings, "flint_a", "running", 1, 0);
    add_job(&ended, settings, "flint_a", "long", 2, 100);
    for (int i = 3; i < 9; i++)
        add_job(&ended, settings, "flint_b", sandbox_text(box, "%d", i), i, i + 1);

    assert_string_equal(chosen(box, (struct job_choice){.most_ended = SIZE_MAX}),
                        "8 7 6 5 4 3 long running ");
    assert_string_equal(chosen(box, (struct job_choice){.most_ended = 3}), "8 7 long running ");
    assert_string_equal(chosen(box, (struct job_choice){0}), "running ");
    assert_string_equal(chosen(box, (struct job_choice){settings->cluster.url, "flint_b", 1}), "8 ");
    assert_string_equal(chosen(box, (struct job_choice){"http://elsewhere.invalid", NULL, SIZE_MAX}), "");
    job_release(&running, settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {OFFLINE_TEST(a_limit_keeps_what_runs_and_what_ended_last)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
