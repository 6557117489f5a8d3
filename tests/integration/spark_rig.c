#include "tests/integration/spark_rig.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/inspect/index_lookup.h"
#include "tests/support/client.h"
#include "tests/support/node.h"

#define RACERS 8

static const char *rig_path(struct sandbox *box, const char *name)
{
    return sandbox_path(box, sandbox_text(box, "spark/%s", name));
}

void rig_set(struct sandbox *box, const char *name, const char *text)
{
    test_file_write(rig_path(box, name), text);
}

void rig_clear(struct sandbox *box, const char *name)
{
    assert_int_equal(unlink(rig_path(box, name)), 0);
}

void rig_use(struct sandbox *box, const char *plugin)
{
    const char *flint = sandbox_built(box, "tests/tools/flint_standin");
    const char *folder = sandbox_path(box, "spark");

    rig_set(box, "journal", "");
    sandbox_option(box, sandbox_text(box, "cluster.spark_plugin=%s", plugin));
    sandbox_option(box, "spark.poll_interval=40ms");
    sandbox_option(box, "spark.beat_interval=400ms");
    if (strcmp(plugin, "async-query") != 0) {
        sandbox_option(box,
                       sandbox_text(box, "plugin.%s.command='%s' '%s' {datasource}", plugin, flint, folder));
        return;
    }
    RUN_START(box, sandbox_built(box, "tests/tools/async_query_standin"), folder, box->datasource, flint);
    WAIT_UNTIL(test_file_exists(rig_path(box, "port")));
    box->url = sandbox_text(box, "http://127.0.0.1:%s", sandbox_read(box, "spark/port"));
}

const char *rig_journal(struct sandbox *box)
{
    return sandbox_read(box, "spark/journal");
}

int rig_count(struct sandbox *box, const char *text)
{
    return count_in(rig_journal(box), text);
}

static pid_t last_pid(struct sandbox *box, const char *mark)
{
    long pid = 0;

    for (const char *at = strstr(rig_journal(box), mark); at; at = strstr(at + 1, mark))
        pid = strtol(at + strlen(mark), NULL, 10);
    if (pid <= 1)
        FAIL_TEST("the journal lacks \"%s\": %s", mark, rig_journal(box));
    return (pid_t)pid;
}

pid_t rig_driver_pid(struct sandbox *box)
{
    return last_pid(box, "driver job-");
}

pid_t rig_stream_pid(struct sandbox *box)
{
    return last_pid(box, "streaming job-");
}

json_t *rig_newest_job(struct sandbox *box)
{
    return json_array_get(FLINTOP_JSON(box, "jobs", "--json"), 0);
}

const char *rig_silent_stream(struct sandbox *box)
{
    const char *index = recording_load(box, "covering-people-auto");

    os_entry_patch(box, index, "{\"jobId\": \"old-job\", \"jobStartTime\": %lld, \"lastUpdateTime\": %lld}",
                   (long long)(test_now_ms() - 2 * HOUR_MS), (long long)(test_now_ms() - HOUR_MS));
    return index;
}

const char *rig_failed_stream(struct sandbox *box)
{
    const char *index = rig_silent_stream(box);

    os_entry_patch(box, index, "{\"state\": \"failed\", \"error\": \"executor lost\"}");
    return index;
}

const char *rig_option(struct sandbox *box, const char *index, const char *name)
{
    return dig_text(dig(os_mapping(box, index), "_meta.options"), name);
}

bool rig_is_claimed(struct sandbox *box, const char *index)
{
    return dig_int(os_entry(box, index), "flintopClaimUntil") > test_now_ms();
}

const char *rig_condition(struct sandbox *box, const char *index)
{
    struct http_client *http = CLIENT(box, sandbox_text(box, "cluster.url=%s", test_node_url()));
    struct limits limits = limits_from_settings(http_settings(http));
    struct index_lookup survey;
    struct error err;

    ASSERT_OK(index_lookup_read(&survey, http, &(struct target){.name = index, .datasource = box->datasource},
                                &err),
              &err);
    const char *name = condition_name(row_judge(&survey.row, &limits, test_now_ms()).condition);
    index_lookup_free(&survey);
    return name;
}

const char *rig_output(struct program *program)
{
    return sandbox_text(program->box, "%s%s", program->out, program->err);
}

bool rig_has_said(struct program *program, const char *text)
{
    bool ended = program_ended(program), said = strstr(rig_output(program), text);

    if (ended && !said)
        FAIL_TEST("it ended without saying \"%s\": %s", text, rig_output(program));
    return said;
}

void rig_kill_plans(struct sandbox *box)
{
    pid_t pids[RACERS];
    size_t count = sandbox_processes(box, "runs", pids, RACERS);

    assert_in_range(count, 1, RACERS);
    for (size_t i = 0; i < count; i++)
        kill(pids[i], SIGKILL);
    WAIT_UNTIL(sandbox_processes(box, "runs", pids, RACERS) == 0);
}

static int count_ended(struct program **racers)
{
    int count = 0;

    for (int i = 0; i < RACERS; i++)
        count += program_ended(racers[i]);
    return count;
}

void rig_race(struct sandbox *box, const char *operation, const char *index)
{
    struct program *racers[RACERS];
    int winners = 0;

    rig_set(box, "hold-before", "");
    for (int i = 0; i < RACERS; i++)
        racers[i] = FLINTOP_START(box, operation, index, "--yes");
    WAIT_UNTIL(count_ended(racers) >= RACERS - 1);
    rig_clear(box, "hold-before");
    for (int i = 0; i < RACERS; i++) {
        if (program_wait(racers[i])->status == 0)
            winners++;
        else /* the winner is named as user@host */
            ASSERT_CONTAINS(SAID(racers[i], 1), "@");
    }
    assert_int_equal(winners, 1);
    assert_int_equal(rig_count(box, "exception"), 0);
}

void rig_age(struct sandbox *box, const char *index, const char *state, int minutes)
{
    long long then_ms = test_now_ms() - minutes * 60000LL;
    os_entry_patch(box, index, "{\"state\": \"%s\", \"jobStartTime\": %lld, \"lastUpdateTime\": %lld}", state,
                   then_ms - 3600000, then_ms);
}

void rig_save_rebuild(struct sandbox *box, const char *index, const char *create, const char *old_uuid,
                      const char *backend)
{
    os_ok(box, "PUT",
          sandbox_text(box,
                       "{\"type\": \"flintindexstate\", \"state\": \"empty\", \"flintopFormat\": 1, "
                       "\"flintopRebuildIndex\": \"%s\", "
                       "\"flintopRebuildStatement\": \"%s\", \"flintopRebuildUuid\": \"%s\", "
                       "\"flintopRebuildBackend\": \"%s\"}",
                       index, create, old_uuid, backend),
          "/%s/_doc/%s?refresh=true", box->log, (char *)sandbox_keep(box, rebuild_record_id(index), free));
}

const char *rig_refusal(struct sandbox *box, const char *operation, const char *index)
{
    int64_t seq_no = os_entry_seq_no(box, index);
    const char *said = ASSERT_EXIT(FLINTOP(box, operation, index, "--yes"), 1)->err;
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
    return said;
}
