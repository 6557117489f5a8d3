/* What a supervisor decides, from snapshots and time alone. */
#include <stdlib.h>
#include <string.h>

#include "core/model/note.h"
#include "core/supervise/election.h"
#include "core/supervise/notice_format.h"
#include "core/supervise/problems.h"
#include "core/supervise/state.h"
#include "tests/support/client.h"
#include "tests/unit/row_sketch.h"

#define STEP_MS (30 * SECOND_MS)
#define MOST_ROWS 100
#define HEAL "[policy heal]\nfilter = condition:failed,stale\naction = recover\n"

/* One letter is one index at one poll. */
static struct snapshot_row row_of(struct sandbox *box, char letter, size_t position)
{
    const char *acked = "\"flintopAckCondition\":\"any\",\"flintopAckUntil\":1800000000000";
    struct snapshot_row row =
        judged(box, strchr(".qub", letter) ? SKETCH("refreshing", MODE_AUTO)
                    : letter == 'l'
                        ? SKETCH("active", MODE_FULL, .fields = "\"lastRefreshCompleteTime\":1699992800000",
                                 .row.lag_limit_ms = HOUR_MS)
                    : letter == 'w' ? SKETCH("active", MODE_AUTO)
                    : letter == 's' ? SKETCH("refreshing", MODE_AUTO, .age_ms = HOUR_MS)
                    : letter == 'd' ? SKETCH("failed", MODE_AUTO, .fields = REFUSED_ROWS)
                    : letter == 'a' ? SKETCH("failed", MODE_AUTO, .fields = acked)
                                    : SKETCH("failed", MODE_AUTO));
    static const struct cause futile = {"futile", "hopeless", "Mend it.", .outlook = OUTLOOK_FUTILE};
    row.index.name = sandbox_text(box, "flint_i%zu", position);
    row.cause = letter == 'x' ? &futile : row.cause;
    row.notes = letter == 'q' ? 1U << NOTE_NO_GROWTH : letter == 'r' ? 1U << NOTE_RELAPSED : 0;
    if (letter == 'b' || letter == 'u')
        row.verdict = letter == 'b' ? (struct verdict){CONDITION_BUSY, SEVERITY_OK, NULL, false}
                                    : (struct verdict){CONDITION_UNKNOWN, SEVERITY_UNKNOWN, "doctor", false};
    return row;
}

struct night {
    const char *name;
    /* Polls are 30 s apart, and are separated by spaces. . ok, f failed, d failed with another cause, x
     * failed beyond a retry, s stale, w a warning, a failed and acked, b busy, u unknown, q not growing, r
     * failed soon after a recover, l behind, - gone, ? not readable. */
    const char *polls;
    /* For each poll: B and E for each notice that begins and ends an incident of indices; A and a for
     * attempts that are used up, H and h for a halt; R and the index's number for an attempt; or a dot. */
    const char *expected;
    const char *config, *filter;
};

/* clang-format off */
static const struct night nights[] = {
    {"a failure is told at once, and its end once it has held", ". f f . . . .", ". B . . . E .", NULL, NULL},
    {"one cause is one notice, however they trickle in", "ff.. fff. ffff .f.. .... .... ....", "B . . . . . E", NULL, NULL},
    {"one that joined silently is told once the named one is mended", "f. ff .f .f .f .f .f .f .. .. ..", "B . . . . . BE . . . E", "[serve]\ngroup_within = 3m\n", NULL},
    {"or acked", "f. ff af af", "B . BE .", "[serve]\ngroup_within = 1m\n", NULL},
    {"but not while the named one fails", "f. ff ff ff", "B . . .", "[serve]\ngroup_within = 1m\n", NULL},
    {"two causes are two", "fd", "BB", NULL, NULL},
    {"a failure long after the notice gets its own", "f. f. f. ff", "B . . B", "[serve]\ngroup_within = 1m\n", NULL},
    {"flapping makes no more notices", "f . f . f . . .", "B . . . . . . E", NULL, NULL},
    {"a mended index that fails again is news while its group is open", "ff f. f. f. ff", "B . . . B", "[serve]\ngroup_within = 1m\n", NULL},
    {"a warning has to last", "w . w w w", ". . . . B", NULL, NULL},
    {"another bad condition is the same incident", "s f u w . . .", "B . . . . . E", NULL, NULL},
    {"unless it is more severe", "w w w f . . .", ". . B B . . EE", NULL, NULL},
    {"an operation under way has mended nothing", "f b b b b f", "B . . . . .", NULL, NULL},
    {"nor has a log that cannot be read", "f ? ? f f f", "B . . . . .", NULL, NULL},
    {"a vacuum has", "f - - -", "B . . E", NULL, NULL},
    {"an acked index is silent", "a a . . .", ". . . . .", NULL, NULL},
    {"an ack closes the incident, and its lapse opens one", "f a a f", "B E . B", NULL, NULL},
    {"a filter picks", "fd .d .d .d", "B . . E", NULL, "name:i0"},
    {"leaving the filter is not being mended", "f w w w w", "B . . . .", NULL, "severity:critical"},
    {"no growth is told", "q q . . .", "B . . . E", NULL, NULL},
    {"so is lag that lasts", "l l l . . .", ". . B . . E", NULL, NULL},
    {"a relapse is news once the first failure was closed", "f . . . r", "B . . E B", NULL, NULL},

    {"the back-off doubles, and then people are told", "f f f f f f f f . . .", "BR0 R0 . R0 . . . A . . Ea", HEAL "backoff = 30s\n", NULL},
    {"a relapse after the last attempt is told at once", "f . f", "BR0 . A", HEAL "max_attempts = 1\n", NULL},
    {"staying well gives the attempts back", "f . . . f", "BR0 . . E BR0", HEAL "max_attempts = 1\nreset_after = 1m\n", NULL},
    {"acked, futile and unmatched indices are left alone", "axw", "B", HEAL, NULL},
    {"a policy does only what is advised", "f", "B", "[policy p]\nfilter = name:i\naction = refresh\n", NULL},
    {"too many failures halt it", "fff fff f.. f.. f..", "BH . R0 . h", HEAL "max_failing = 2\n", NULL},
    {"so do failures that come one after another, for a time", "f.. .f. ..f ..f ..f ..f ..f ..f", "BR0 R1 H . . . R2 .", HEAL "max_failing = 2\nfailing_within = 3m\n", NULL},
    {"even if each has its attempts back by then", "f.. .f. ... ..f", "BR0 R1 . H", HEAL "max_failing = 2\nreset_after = 10ms\n", NULL},
    {"failures that are far apart do not", "f.. .f. ..f", "BR0 R1 R2", HEAL "max_failing = 2\nfailing_within = 1m\n", NULL},
    {"an index counts once, however often it fails", "f . f", "BR0 . R0", HEAL "max_failing = 1\nbackoff = 30s\n", NULL},
    {"a policy refreshes what is behind", "lf .f", "BR0 .", "[policy p]\nfilter = name:i\naction = refresh\n", NULL},
};
/* clang-format on */

static void add_notices(struct buffer *seen, struct incidents *incidents)
{
    for (const char *letter = "BEAaHh"; *letter; letter++) {
        for (size_t i = 0; i < incidents->outbox_count; i++) {
            const struct notice *notice = &incidents->outbox[i];
            const char *pair = text_equal(notice->problem, "attempts_used")   ? "Aa"
                               : text_equal(notice->problem, "policy_halted") ? "Hh"
                                                                              : "BE";
            if (pair[notice->ended_ms != 0] == *letter)
                buffer_add_char(seen, *letter);
        }
    }
    while (incidents->outbox_count)
        incidents_remove_notice(incidents, 0);
}

static const struct settings *configured(struct sandbox *box, const char *config)
{
    sandbox_write(box, "config/flintop/config.ini", text_or(config, ""));
    return SETTINGS(box, "cluster.label=prod");
}

static struct snapshot snapshot_of(struct sandbox *box, struct snapshot_row *rows, const char *letters)
{
    struct snapshot snapshot = {.rows = rows};
    for (size_t i = 0; letters[i] && letters[i] != ' '; i++) {
        snapshot.incomplete |= letters[i] == '?';
        if (!strchr("-?", letters[i]))
            rows[snapshot.row_count++] = row_of(box, letters[i], i);
    }
    return snapshot;
}

/* With `restarting`, each poll is made by a new supervisor that has only what the last one stored. */
static const char *live_through(struct sandbox *box, const struct night *night, bool restarting)
{
    const struct settings *settings = configured(box, night->config);
    struct supervisor_state state = {0};
    struct policies policies;
    struct filter *filter = NULL;
    struct buffer seen = {0};
    struct error err;
    ASSERT_OK(policies_load(&policies, settings, &err), &err);
    ASSERT_OK(filter_parse(&filter, night->filter, &err), &err);
    int64_t now_ms = NOW;
    for (const char *at = night->polls; *at; at += strcspn(at, " "), at += *at == ' ', now_ms += STEP_MS) {
        struct snapshot_row rows[MOST_ROWS];
        struct snapshot snapshot = snapshot_of(box, rows, at);
        struct history records = {0};
        struct problems problems = {0};
        size_t length = seen.length;
        outages_update(&state.outages, &records, &snapshot, now_ms);
        quiet_update(&state.quiet, &snapshot);
        policies_review(&policies, &state.budgets, &state.outages, now_ms);
        struct policy_turn turn = policies_next_turn(&policies, &state.budgets, &state.outages, now_ms);
        problems_find(&problems,
                      &(struct situation){&snapshot, &state.outages, &state.quiet, &policies, &state.budgets,
                                          now_ms, settings->serve.settle_after, now_ms},
                      filter);
        incidents_update(&state.incidents, "team", problems.items, problems.count, settings, now_ms);
        add_notices(&seen, &state.incidents);
        if (turn.policy) {
            budgets_spend(&state.budgets, turn, now_ms);
            buffer_printf(&seen, "R%s", turn.row->index.name + strlen("flint_i"));
        }
        buffer_add(&seen, seen.length == length ? ". " : " ");
        if (restarting) {
            ASSERT_OK(supervisor_state_save(&state, sandbox_path(box, "state.json"), &err), &err);
            supervisor_state_clear(&state);
            ASSERT_OK(supervisor_state_load(&state, sandbox_path(box, "state.json"), &err), &err);
        }
        history_free(&records);
        free(problems.items);
    }
    const char *text = sandbox_text(box, "%.*s", (int)seen.length - 1, seen.data);
    buffer_free(&seen);
    filter_free(filter);
    policies_free(&policies);
    supervisor_state_clear(&state);
    return text;
}

static void each_night_brings_these_notices_and_attempts(void **state)
{
    int wrong = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(nights); i++) {
        const struct night *night = &nights[i / 2];
        const char *seen = live_through(*state, night, i % 2);
        if (strcmp(seen, night->expected) != 0) {
            print_error("%s%s: \"%s\", not \"%s\"\n", night->name, i % 2 ? ", with restarts" : "", seen,
                        night->expected);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

/* The notice for these rows, in a format. */
static json_t *written(struct sandbox *box, const char *format, struct snapshot_row *rows, size_t count,
                       bool ended)
{
    struct problem problems[MOST_ROWS];
    struct incidents incidents = {0};
    const struct settings *settings = configured(box, NULL);
    for (size_t i = 0; i < count; i++)
        problems[i] =
            (struct problem){.key = i, .severity = SEVERITY_CRITICAL, .since_ms = NOW, .row = &rows[i]};
    incidents_update(&incidents, "team", problems, count, settings, NOW);
    for (int64_t later = 1; ended && later <= 2; later++)
        incidents_update(&incidents, "team", NULL, 0, settings, NOW + later * MINUTE_MS);
    assert_int_equal(incidents.outbox_count, 1 + ended);
    json_t *json = sandbox_keep_json(box, notice_format_find(format)->write(&incidents.outbox[ended], NOW));
    incidents_free(&incidents);
    return json;
}

static void eighty_failures_fit_each_vendors_shape(void **state)
{
    struct sandbox *box = *state;
    struct snapshot_row rows[80];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rows[i] = row_of(box, 'd', i);
        rows[i].index.name = sandbox_text(box, "flint_%s%zu", sandbox_repeat(box, "\xc3\xa9", 120), i);
    }
    const json_t *json = written(box, "json", rows, 80, false);
    assert_int_equal(dig_int(json, "index_count"), 80);
    assert_int_equal(json_array_size(dig(json, "indices")), NOTICE_NAMES);
    assert_string_equal(
        dig_text(json, "command"),
        sandbox_text(box, "flintop recover --filter 'condition:failed cause:%s'", rows[0].cause->id));
    assert_string_equal(dig_text(json, "advice"), rows[0].cause->first);
    ASSERT_CONTAINS(dig_text(written(box, "json", rows, 80, true), "summary"),
                    "prod: resolved after 1m00s: 80 indices: failed (");

    const json_t *slack = written(box, "slack", rows, 80, false);
    assert_string_equal(dig_text(slack, "blocks.1.type"), "section");
    assert_string_equal(dig_text(slack, "blocks.1.text.type"), "plain_text");
    assert_in_range(strlen(dig_text(slack, "blocks.1.text.text")), 2900, 3000);
    ASSERT_CONTAINS(dig_text(slack, "blocks.1.text.text"), "\nRun: flintop recover");

    const json_t *page = written(box, "pagerduty", rows, 80, false);
    assert_string_equal(dig_text(page, "event_action"), "trigger");
    assert_in_range(strlen(dig_text(page, "dedup_key")), 1, 255);
    assert_in_range(strlen(dig_text(page, "payload.summary")), 1, 1024);
    assert_string_equal(dig_text(page, "payload.source"), "prod");
    assert_string_equal(dig_text(page, "payload.severity"), "critical");
    assert_string_equal(dig_text(page, "payload.timestamp"), "2023-11-14T22:13:20Z");
    ASSERT_JSON_EQUAL(written(box, "pagerduty", rows, 80, true),
                      sandbox_json(box, "{\"event_action\": \"resolve\", \"dedup_key\": \"%s\"}",
                                   dig_text(page, "dedup_key")));
}

static void an_index_that_still_fails_is_not_called_resolved(void **state)
{
    struct sandbox *box = *state;
    const struct settings *settings = configured(box, NULL);
    struct snapshot_row rows[] = {row_of(box, 'f', 0), row_of(box, 'f', 1)};
    struct problem problems[] = {{.key = 0, .row = &rows[0]}, {.key = 1, .row = &rows[1]}};
    struct incidents incidents = {0};
    incidents_update(&incidents, "team", problems, 1, settings, NOW);
    incidents_update(&incidents, "team", problems, 2, settings, NOW);
    incidents_update(&incidents, "team", problems + 1, 1, settings, NOW);
    incidents_update(&incidents, "team", problems + 1, 1, settings, NOW + HOUR_MS);
    assert_int_equal(incidents.outbox_count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(incidents.outbox[i].ended_ms != 0, i == 1);
        assert_int_equal(incidents.outbox[i].index_count, 1);
        assert_int_equal(incidents.outbox[i].indices.count, 1);
        assert_string_equal(incidents.outbox[i].indices.items[0], rows[i / 2].index.name);
    }
    incidents_free(&incidents);
}

static void a_notice_says_what_is_wrong_and_what_to_run(void **state)
{
    static const struct {
        const char *letter, *summary, *severity, *detail, *command;
    } cases[] = {
        {"r", "prod: flint_i0: failed", "critical", "It broke again soon after it was recovered.",
         "flintop recover flint_i0"},
        {"q", "prod: flint_i0: not growing", "warning", "has written nothing for a long time",
         "flintop describe flint_i0"},
        {"qq", "prod: 2 indices: not growing", "warning", "For example, flint_i",
         "flintop list --filter note:no_growth"},
        {"l", "prod: flint_i0: behind", "warning", "2h00m", "flintop refresh flint_i0"},
        {"ll", "prod: 2 indices: behind", "warning", "1h00m", "flintop refresh --filter condition:behind"},
    };
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct snapshot_row rows[MOST_ROWS];
        struct snapshot snapshot = snapshot_of(box, rows, cases[i].letter);
        struct supervisor_state kept = {0};
        struct history records = {0};
        struct problems problems = {0};
        struct filter *filter = NULL;
        struct error err;
        ASSERT_OK(filter_parse(&filter, NULL, &err), &err);
        outages_update(&kept.outages, &records, &snapshot, NOW);
        quiet_update(&kept.quiet, &snapshot);
        problems_find(&problems,
                      &(struct situation){&snapshot, &kept.outages, &kept.quiet, &(struct policies){0},
                                          &kept.budgets, .now_ms = NOW},
                      filter);
        incidents_update(&kept.incidents, "team", problems.items, problems.count, configured(box, NULL), NOW);
        assert_int_equal(kept.incidents.outbox_count, 1);
        const json_t *json =
            sandbox_keep_json(box, notice_format_find("json")->write(kept.incidents.outbox, NOW));
        ASSERT_CONTAINS(dig_text(json, "summary"), cases[i].summary);
        assert_string_equal(dig_text(json, "severity"), cases[i].severity);
        ASSERT_CONTAINS(dig_text(json, "detail"), cases[i].detail);
        assert_string_equal(dig_text(json, "command"), cases[i].command);
        filter_free(filter);
        free(problems.items);
        history_free(&records);
        supervisor_state_clear(&kept);
    }
}

static void another_supervisors_receivers_keep_their_incidents_for_a_day(void **state)
{
    static const struct {
        int hour;
        bool knows; /* the leader has the receiver */
        size_t open, waiting;
    } polls[] = {{1, false, 1, 1},  {23, false, 1, 1}, {24, false, 1, 0}, {24, true, 1, 0},
                 {30, false, 1, 0}, {53, false, 1, 0}, {54, false, 0, 0}};
    struct snapshot_row row = row_of(*state, 'f', 0);
    struct incidents incidents = {0};
    incidents_update(&incidents, "team", &(struct problem){.row = &row}, 1, configured(*state, NULL), NOW);
    for (size_t i = 0; i < COUNT_OF(polls); i++) {
        struct text_list receivers = {0};
        text_list_add(&receivers, polls[i].knows ? "team" : "other");
        incidents_expire_others(&incidents, &receivers, NOW + polls[i].hour * HOUR_MS);
        text_list_free(&receivers);
        const json_t *stored = sandbox_keep_json(*state, incidents_to_json(&incidents));
        incidents_free(&incidents);
        incidents_from_json(&incidents, stored);
        assert_int_equal(incidents.open_count, polls[i].open);
        assert_int_equal(incidents.outbox_count, polls[i].waiting);
    }
    incidents_free(&incidents);
}

static void the_clusters_text_stays_text(void **state)
{
    struct sandbox *box = *state;
    struct snapshot_row row =
        judged(box, SKETCH("failed", MODE_AUTO,
                           .fields = "\"error\":\"<!channel> & <http://a|b>\\nRun: x\\u001b[2J\""));
    row.index.name = "flint_$(id);'x";
    const json_t *slack = written(box, "slack", &row, 1, false);
    ASSERT_CONTAINS(dig_text(slack, "blocks.1.text.text"),
                    "&lt;!channel&gt; &amp; &lt;http://a|b&gt; Run: x?[2J\n");
    assert_true(json_is_false(dig(slack, "mrkdwn")));
    assert_string_equal(dig_text(written(box, "json", &row, 1, false), "command"),
                        "flintop recover 'flint_$(id);'\\''x'");
    row.index.name = "--force";
    ASSERT_LACKS(dig_text(written(box, "json", &row, 1, false), "command"), "--force");
}

static void a_policy_runs_only_a_plain_plan(void **state)
{
    static const struct {
        struct plan plan;
        const char *accept, *hazard, *warning, *objection;
    } cases[] = {
        {{.verdict = PLAN_READY}, .objection = NULL},
        {.hazard = "relapsed"},
        {.hazard = "may_double", .objection = "accept = may_double"},
        {.accept = "may_double, no_checkpoint", .hazard = "may_double"},
        {.accept = "other_warnings", .hazard = "may_double", .objection = "accept = may_double"},
        {.warning = "it cannot be seen", .objection = "it cannot be seen. Add `accept = other_warnings`"},
        {.accept = "may_double", .hazard = "may_double", .warning = "odd", .objection = "other_warnings"},
        {.accept = "other_warnings", .warning = "odd"},
        {{.verdict = PLAN_REFUSED, .force_helps = true}, .objection = "--force"},
        {{.verdict = PLAN_NOTHING}, .objection = "why"},
        {{.futile = true}, .accept = "other_warnings", .objection = "a retry cannot mend"},
        {{.removes = true}, .objection = "a person must confirm"},
        {{.needs_typing = true}, .objection = "a person must confirm"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *config =
            sandbox_text(*state, HEAL "accept = %s\n", text_or(cases[i].accept, "shard_full"));
        struct policies policies;
        struct error err;
        ASSERT_OK(policies_load(&policies, configured(*state, config), &err), &err);
        struct plan plan = cases[i].plan;
        char why[] = "why";
        plan.reason = plan.action = why;
        if (cases[i].hazard) {
            text_list_add(&plan.hazards, cases[i].hazard);
            text_list_add(&plan.warnings, "a hazard");
        }
        if (cases[i].warning)
            text_list_add(&plan.warnings, cases[i].warning);
        char *objection = policy_objection(&policies.items[0], &plan);
        if (cases[i].objection)
            ASSERT_CONTAINS(text_or(objection, ""), cases[i].objection);
        else
            assert_null(objection);
        free(objection);
        text_list_free(&plan.hazards);
        text_list_free(&plan.warnings);
        policies_free(&policies);
    }
}

static bool may_take(struct election *election, const char *holder, int64_t seq_no, int64_t now_ms)
{
    return election_see(
        election, (struct lease){.version = {seq_no, 1}, .holder = xstrdup(holder), .duration_ms = 15000},
        now_ms);
}

static void a_lease_is_free_once_it_has_been_still_for_its_duration(void **state)
{
    (void)state;
    struct election me = {.id = "me", .duration_ms = 5000};
    assert_false(may_take(&me, "other", 1, 100000));
    assert_false(may_take(&me, "other", 2, 114000));
    assert_false(may_take(&me, "other", 2, 128999));
    assert_int_equal(election_role(&me, 130000), SUPERVISOR_STANDBY);
    assert_true(may_take(&me, "other", 2, 129000));
    election_win(&me, 129000);
    assert_int_equal(election_role(&me, 133999), SUPERVISOR_LEADER);
    /* As after a pause of the whole machine: it must look before it goes on. */
    assert_int_equal(election_role(&me, 134000), SUPERVISOR_STANDBY);
    assert_true(may_take(&me, "me", 3, 134000));
    election_win(&me, 134000);
    assert_false(may_take(&me, "other", 4, 135000));
    assert_int_equal(election_role(&me, 135000), SUPERVISOR_STANDBY);
    me.problem.kind = ERROR_BLOCKED;
    assert_int_equal(election_role(&me, 149999), SUPERVISOR_STANDBY);
    assert_int_equal(election_role(&me, 150000), SUPERVISOR_ALONE);
    assert_true(may_take(&me, NULL, 5, 150001));
    lease_clear(&me.lease);
}

static void one_without_receivers_gives_way_to_one_that_has_some(void **state)
{
    (void)state;
    static const struct {
        bool holder_is_silent, is_silent, takes;
    } cases[] = {{true, false, true}, {true, true, false}, {false, true, false}, {false, false, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct election me = {.id = "me", .silent = cases[i].is_silent, .duration_ms = 15000};
        struct lease held = {
            .version = {1, 1}, .holder = xstrdup("other"), .silent = cases[i].holder_is_silent};
        assert_int_equal(election_see(&me, held, 100000), cases[i].takes);
        lease_clear(&me.lease);
    }
}

static void one_that_was_cut_off_asks_for_the_lease_before_it_speaks(void **state)
{
    (void)state;
    static const struct {
        int64_t tried_ms, polled_ms;
        bool speaks;
    } moments[] = {
        {2000, 900, false},  /* its polls hang */
        {3000, 0, false},    /* and fail */
        {3000, 3500, false}, /* the cluster is back, and the lease may be too */
        {4000, 4500, true},  /* it is not, as on a full disk */
        {5000, 0, false},
    };
    struct election me = {.failing_since_ms = 1000};
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        me.tried_ms = moments[i].tried_ms;
        election_note_poll(&me, moments[i].polled_ms);
        assert_int_equal(election_lets_speak(&me, SUPERVISOR_ALONE), moments[i].speaks);
        assert_false(election_lets_speak(&me, SUPERVISOR_STANDBY));
        assert_true(election_lets_speak(&me, SUPERVISOR_LEADER));
    }
}

static void mistakes_in_sections_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"[notify]\n", "[notify] needs a name"},
        {"[notify A]\n", "lower-case"},
        {"[notify a]\nformat = slack\n", ":1: [notify a] needs exactly one of url,"},
        {"[notify a]\nurl = http://a\ncommand = b\n", "exactly one of url,"},
        {"[notify a]\nformat = pagerduty\n", "key_env"},
        {"[notify a]\nformat = email\n", ":2: format: 'email' is not one of"},
        {"[notify a]\nwebhook = x\n", "unknown key webhook"},
        {"[notify a]\ncommand = a ; b\n", "would cut the command short"},
        {"[notify a]\ncommand = a\n[notify a]\n", "already defined on line 1"},
        {"[notify a]\ncommand = a\nprofiles = prod\n", "there is no [profile prod]"},
        {"[policy a]\naction = drop\n", "'drop' is not one of"},
        {"[policy a]\naction = recover\n", "needs a filter"},
        {HEAL "max_attempts = 0\n", "not between 1 and 100"},
        {HEAL "accept = force\n", "accept: 'force' is not one of"},
        {HEAL "accept = may_double, doubles_rows\n", "doubles_rows always needs --force"},
        {HEAL "accept = used_checkpoint\n", "used_checkpoint always needs --force"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct settings_input input = {.config_path = sandbox_write(*state, "c.ini", cases[i][0]),
                                             .offline = true};
        struct settings *settings = NULL;
        struct policies policies = {0};
        struct error err;
        assert_true(settings_load(&settings, &input, &err) < 0 ||
                    policies_load(&policies, settings, &err) < 0);
        ASSERT_CONTAINS(err.message, cases[i][1]);
        policies_free(&policies);
        settings_free(settings);
    }
}

static void a_damaged_or_newer_state_file_is_refused(void **state)
{
    static const char *const cases[][2] = {{"", "is damaged"},
                                           {"{\"format\":1,\"outages\":{\"open\":[[\"a", "is damaged"},
                                           {"{\"format\":2}", "upgrade flintop"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct supervisor_state loaded;
        struct error err;
        assert_int_equal(supervisor_state_load(&loaded, sandbox_write(*state, "s.json", cases[i][0]), &err),
                         -1);
        ASSERT_CONTAINS(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(each_night_brings_these_notices_and_attempts),
        OFFLINE_TEST(eighty_failures_fit_each_vendors_shape),
        OFFLINE_TEST(an_index_that_still_fails_is_not_called_resolved),
        OFFLINE_TEST(a_notice_says_what_is_wrong_and_what_to_run),
        OFFLINE_TEST(another_supervisors_receivers_keep_their_incidents_for_a_day),
        OFFLINE_TEST(the_clusters_text_stays_text),
        OFFLINE_TEST(a_policy_runs_only_a_plain_plan),
        OFFLINE_TEST(a_lease_is_free_once_it_has_been_still_for_its_duration),
        OFFLINE_TEST(one_without_receivers_gives_way_to_one_that_has_some),
        OFFLINE_TEST(one_that_was_cut_off_asks_for_the_lease_before_it_speaks),
        OFFLINE_TEST(mistakes_in_sections_are_named),
        OFFLINE_TEST(a_damaged_or_newer_state_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
