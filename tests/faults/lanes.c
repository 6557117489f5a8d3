#include "tests/faults/lanes.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"

#define MOST_LANES 32
#define LANES_IN_SAMPLE 3
#define FIGURES_MARK "figures:"

bool lane_read(struct lane *out, int argc, char **argv)
{
    if (argc != 3)
        return false;
    out->number = (int)strtol(argv[1], NULL, 10);
    out->count = (int)strtol(argv[2], NULL, 10);
    out->seed = test_seed() + (unsigned)out->number;
    return true;
}

static const char *chosen_cases(void)
{
    return text_or(getenv("FLINTOP_TEST_CASE"), test_faults_in_full() ? "*" : NULL);
}

bool lane_takes(const struct lane *lane, const char *scenario, size_t number, size_t scenarios)
{
    const char *glob = chosen_cases();
    if (!glob)
        return (int)(number * (size_t)lane->count / scenarios) == lane->number;
    char *first_part = xstrndup(glob, strcspn(glob, ":"));
    bool taken = fnmatch(first_part, scenario, FNM_EXTMATCH) == 0;
    free(first_part);
    return taken;
}

static bool is_chosen(const char *scenario, enum fault fault, int nth)
{
    char name[128];
    snprintf(name, sizeof name, "%s:%s:%d", scenario, fault_name(fault), nth);
    return fnmatch(chosen_cases(), name, FNM_EXTMATCH) == 0;
}

struct aims lane_aims(struct lane *lane, const char *scenario, size_t number, int requests)
{
    struct aims aims = {0};
    assert_true(requests > 0);
    if (!chosen_cases()) {
        enum fault fault = 1 + (test_seed() + number) % (FAULT_COUNT - 1);
        /* In the later half, where the writes are. */
        int nth = requests - rand_r(&lane->seed) % (requests / 2 + 1);
        *ARRAY_PUSH(aims.items, aims.count) = (struct aim){fault, nth};
        return aims;
    }
    if (lane->number == 0)
        printf("%s: %d requests\n", scenario, requests);
    fflush(stdout);
    for (int nth = 1; nth <= requests; nth++)
        for (enum fault fault = 1; fault < FAULT_COUNT; fault++)
            if ((nth * (FAULT_COUNT - 1) + (int)fault) % lane->count == lane->number &&
                is_chosen(scenario, fault, nth))
                *ARRAY_PUSH(aims.items, aims.count) = (struct aim){fault, nth};
    return aims;
}

void lane_finish(struct ledger *ledger)
{
    printf(FIGURES_MARK);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        printf(" %" PRId64, ledger_figure(ledger, figure));
    printf("\n");
}

/* Passes on what a lane has said, but for its test framework's lines. */
static void relay(int64_t figures[FIGURE_COUNT], const struct program *program, size_t *relayed)
{
    for (const char *end; (end = strchr(program->out + *relayed, '\n'));
         *relayed = (size_t)(end + 1 - program->out)) {
        const char *line = program->out + *relayed;
        char *number = (char *)line + strlen(FIGURES_MARK);
        if (text_has_prefix(line, FIGURES_MARK))
            for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
                figures[figure] += strtoll(number, &number, 10);
        else if (line[0] != '[')
            printf("%.*s\n", (int)(end - line), line);
    }
    fflush(stdout);
}

void lanes_run(struct sandbox *box, const char *title, int lanes_in_full)
{
    assert_true(lanes_in_full <= MOST_LANES);
    struct program *programs[MOST_LANES];
    size_t relayed[MOST_LANES] = {0};
    int64_t figures[FIGURE_COUNT] = {0};
    int64_t began_ms = test_steady_ms();
    int lanes = test_faults_in_full() ? lanes_in_full : LANES_IN_SAMPLE;
    for (int i = 0; i < lanes; i++)
        programs[i] =
            RUN_START(box, "/proc/self/exe", sandbox_text(box, "%d", i), sandbox_text(box, "%d", lanes));
    for (int running = lanes; running > 0; clock_sleep_ms(100)) {
        running = 0;
        for (int i = 0; i < lanes; i++) {
            running += !program_ended(programs[i]);
            relay(figures, programs[i], &relayed[i]);
        }
    }
    figures_print(sandbox_text(box, "%s, seed %u, %d s", title, test_seed(),
                               (int)((test_steady_ms() - began_ms) / 1000)),
                  figures);
    for (int i = 0; i < lanes; i++)
        if (programs[i]->status != 0)
            FAIL_TEST("lane %d failed:\n%s", i, programs[i]->err);
    assert_int_equal(figures[FIGURE_VIOLATIONS], 0);
    assert_true(figures[FIGURE_FAULTS] > 0);
    /* Cases that were chosen by name may all be refusals. */
    assert_true(figures[FIGURE_TRANSITIONS] > 0 || getenv("FLINTOP_TEST_CASE"));
}
