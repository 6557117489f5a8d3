#include "core/poll/job_cycle.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/base/encoding.h"
#include "core/base/map.h"
#include "core/base/spawn.h"

#define MOST_QUESTIONS 200
#define POLLS_PER_QUESTION 5
#define LINK_LIFE_MS (30 * MINUTE_MS)

/* What was last heard of one index's job. */
struct known_job {
    char *key;
    struct entry *entry; /* as it was then */
    struct job_reports *reports;
    int64_t asked_ms; /* steady */
    bool with_link, wanted;
};

/* Questions on their way. The cycle and the thread share it, and the last to let go frees it. */
struct round {
    struct settings *settings; /* its own copy */
    struct index_row rows[MOST_QUESTIONS];
    struct job_reports *answers[MOST_QUESTIONS];
    size_t count;
    bool with_link;
    atomic_bool answered;
    atomic_int holders;
};

struct job_cycle {
    const struct settings *settings;
    bool watching;
    struct map known; /* of struct known_job */
    struct round *round;
    _Atomic uint64_t selected; /* the hash of its name, or 0 */
};

struct job_cycle *job_cycle_new(const struct settings *settings, bool watching)
{
    struct job_cycle *cycle = xcalloc(1, sizeof *cycle);
    cycle->settings = settings;
    cycle->watching = watching;
    return cycle;
}

static void round_release(struct round *round)
{
    if (!round || --round->holders > 0)
        return;
    for (size_t i = 0; i < round->count; i++) {
        free((char *)round->rows[i].name);
        entry_unref(round->rows[i].entry);
        definition_unref(round->rows[i].definition);
        job_reports_unref(round->answers[i]);
    }
    settings_free(round->settings);
    free(round);
}

static void forget(struct job_cycle *cycle, struct known_job *known)
{
    map_remove(&cycle->known, known->key);
    job_reports_unref(known->reports);
    entry_unref(known->entry);
    free(known->key);
    free(known);
}

void job_cycle_free(struct job_cycle *cycle)
{
    if (!cycle)
        return;
    while (cycle->known.count)
        forget(cycle, cycle->known.items[cycle->known.count - 1].value);
    map_free(&cycle->known);
    round_release(cycle->round);
    free(cycle);
}

void job_cycle_select(struct job_cycle *cycle, const char *index)
{
    cycle->selected = index ? hash_text(0, index) : 0;
}

/* A heartbeat leaves a running job's report true, but makes that of an ended one doubtful. */
static bool is_about(const struct known_job *known, const struct entry *entry)
{
    const struct entry *was = known->entry;
    return was->state == entry->state && was->job_start_ms == entry->job_start_ms &&
           text_equal(was->job_id, entry->job_id) && text_equal(was->launch.id, entry->launch.id) &&
           was->launch.took_over == entry->launch.took_over &&
           (was->last_update_ms == entry->last_update_ms || !job_report_is_final(&known->reports->current));
}

struct key {
    char text[2 * sizeof(uint64_t) + 1];
};

/* A hash of the log and the name. Every poll makes one for every row, so printf is too slow. */
static struct key key_of(const struct index_row *row)
{
    struct key key = {0};
    uint64_t hash = hash_text(hash_text(0, row->entry->log), row->name);
    hex_encode(key.text, &hash, sizeof hash);
    return key;
}

static struct known_job *find(const struct job_cycle *cycle, const struct index_row *row)
{
    struct known_job *known =
        cycle->known.count && row->entry ? map_get(&cycle->known, key_of(row).text) : NULL;
    return known && is_about(known, row->entry) ? known : NULL;
}

struct job_reports *job_cycle_reports(const struct job_cycle *cycle, const struct index_row *row)
{
    const struct known_job *known = find(cycle, row);
    return known ? known->reports : NULL;
}

static bool was_passed_over(const struct job_report *report)
{
    return report->ref.id && !report->state_text && !report->problem;
}

static bool take_answers(struct job_cycle *cycle)
{
    struct round *round = cycle->round;
    bool changed = false;
    if (!round || !round->answered)
        return false;
    for (size_t i = 0; i < round->count; i++) {
        struct job_reports *answer = round->answers[i];
        if (was_passed_over(&answer->current) || was_passed_over(&answer->launch))
            continue;
        struct known_job *known = map_get(&cycle->known, key_of(&round->rows[i]).text);
        changed = changed || known || answer->current.ref.id || answer->launch.ref.id;
        if (known)
            forget(cycle, known);
        known = xmalloc(sizeof *known);
        *known = (struct known_job){xstrdup(key_of(&round->rows[i]).text),
                                    entry_ref(round->rows[i].entry),
                                    job_reports_ref(answer),
                                    clock_steady_ms(),
                                    round->with_link,
                                    false};
        map_put(&cycle->known, known->key, known);
    }
    cycle->round = NULL;
    round_release(round);
    return changed;
}

static bool is_due(const struct job_cycle *cycle, const struct known_job *known, bool selected)
{
    if (!known || (selected && !known->with_link))
        return true;
    const struct job_reports *reports = known->reports;
    int64_t age_ms = clock_steady_ms() - known->asked_ms;
    if (job_report_is_final(&reports->current) &&
        (!reports->launch.ref.id || job_report_is_final(&reports->launch)))
        return selected && age_ms > LINK_LIFE_MS;
    return age_ms >= POLLS_PER_QUESTION * cycle->settings->watch.interval;
}

static void ask(struct round *round)
{
    backend_ask_jobs(round->answers, round->settings, round->rows, round->count, round->with_link);
    round->answered = true;
}

static void *ask_and_let_go(void *round)
{
    ask(round);
    round_release(round);
    return NULL;
}

static void start_round(struct job_cycle *cycle, const struct index_row *const *rows, size_t count,
                        bool with_link)
{
    struct round *round = xcalloc(1, sizeof *round);
    json_t *settings = settings_to_json(cycle->settings);
    pthread_t thread;
    round->with_link = with_link;
    round->holders = cycle->watching ? 2 : 1;
    for (; round->count < count; round->count++) {
        const struct index_row *row = rows[round->count];
        round->rows[round->count] = (struct index_row){.name = xstrdup(row->name),
                                                       .entry = entry_ref(row->entry),
                                                       .definition = definition_ref(row->definition)};
    }
    bool copied = settings_from_json(&round->settings, settings, NULL) == 0;
    json_decref(settings);
    if (copied && !cycle->watching) {
        cycle->round = round;
        ask(round);
    } else if (copied && spawn_thread(&thread, ask_and_let_go, round) == 0) {
        cycle->round = round;
        pthread_detach(thread);
    } else { /* the next poll tries again */
        round->holders = 1;
        round_release(round);
    }
}

static bool forget_unwanted(struct job_cycle *cycle)
{
    size_t before = cycle->known.count;
    for (size_t i = before; i-- > 0;) {
        struct known_job *known = cycle->known.items[i].value;
        if (known->wanted)
            known->wanted = false;
        else
            forget(cycle, known);
    }
    return cycle->known.count != before;
}

bool job_cycle_turn(struct job_cycle *cycle, const struct snapshot_row *rows, size_t count)
{
    const struct index_row *fresh[MOST_QUESTIONS], *again[MOST_QUESTIONS], *chosen = NULL;
    size_t fresh_count = 0, again_count = 0;
    uint64_t selection = cycle->selected;
    int64_t now_ms = clock_now_ms();
    bool changed = take_answers(cycle);

    for (const struct snapshot_row *row = rows; row < rows + count; row++) {
        const struct index_row *index = &row->index;
        struct known_job *known = find(cycle, index);
        bool selected = selection && index->entry && hash_text(0, index->name) == selection;
        if (!selected && !(known && job_report_is_final(&known->reports->current)) &&
            !backend_job_is_in_doubt(cycle->settings, index, now_ms))
            continue;
        if (known)
            known->wanted = true;
        if (!is_due(cycle, known, selected))
            continue;
        if (selected)
            chosen = index;
        else if (!known && fresh_count < MOST_QUESTIONS)
            fresh[fresh_count++] = index;
        else if (known && again_count < MOST_QUESTIONS)
            again[again_count++] = index;
    }
    changed = forget_unwanted(cycle) || changed;
    /* Those that were never asked about go first, so that none waits for ever. */
    for (size_t i = 0; i < again_count && fresh_count < MOST_QUESTIONS; i++)
        fresh[fresh_count++] = again[i];
    if (!cycle->round && (chosen || fresh_count))
        start_round(cycle, chosen ? &chosen : fresh, chosen ? 1 : fresh_count, chosen != NULL);
    return (!cycle->watching && take_answers(cycle)) || changed;
}
