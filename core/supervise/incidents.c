#include "core/supervise/incidents.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/config/identity.h"

struct update {
    struct incidents *incidents;
    const char *receiver;
    const struct problem *problems;
    size_t count;
    bool *announced; /* for each problem */
    const struct settings *settings;
    int64_t now_ms;
    bool changed;
};

static int compare_problems(const void *a, const void *b)
{
    uint64_t left = ((const struct problem *)a)->key, right = ((const struct problem *)b)->key;
    return (left > right) - (left < right);
}

static void incident_clear(struct incident *incident)
{
    notice_clear(&incident->notice);
    free(incident->group);
    free(incident->members);
}

static void remove_incident(struct incidents *incidents, size_t position)
{
    struct incident *incident = &incidents->open[position];
    incident_clear(incident);
    memmove(incident, incident + 1, (--incidents->open_count - position) * sizeof *incident);
}

void incidents_remove_notice(struct incidents *incidents, size_t position)
{
    struct notice *notice = &incidents->outbox[position];
    notice_clear(notice);
    memmove(notice, notice + 1, (--incidents->outbox_count - position) * sizeof *notice);
}

static struct notice *post(struct update *update, const struct incident *incident)
{
    struct notice *notice = ARRAY_PUSH(update->incidents->outbox, update->incidents->outbox_count);
    struct_copy(notice, notice_members, &incident->notice);
    notice->made_ms = update->now_ms;
    return notice;
}

/* Says whether the member stays. */
static bool follow_member(struct update *update, struct incident *incident, struct incident_member *member)
{
    const struct problem *problem = update->count
                                        ? bsearch(&(struct problem){.key = member->key}, update->problems,
                                                  update->count, sizeof *problem, compare_problems)
                                        : NULL;
    int64_t clear_ms = problem ? 0 : member->clear_ms ? member->clear_ms : update->now_ms;
    update->changed |= clear_ms != member->clear_ms;
    member->clear_ms = clear_ms;
    if (!problem)
        return update->now_ms - clear_ms < update->settings->serve.settle_after;
    if (problem->standing == PROBLEM_ACKED) {
        incident->notice.acked_count++;
        return false;
    }
    /* Whoever dealt with what the notice named has never heard of this one. */
    if (!incident->told_count && problem->standing == PROBLEM_ACTIVE && problem->row &&
        update->now_ms - incident->notice.made_ms >= update->settings->serve.group_within) {
        notice_remove_index(&incident->notice, problem->row->index.name);
        return false;
    }
    update->announced[problem - update->problems] |= severity_rank(problem->severity) <= incident->rank;
    return true;
}

/* Says whether the incident goes on. */
static bool follow(struct update *update, struct incident *incident)
{
    size_t kept = 0, told = incident->told_count;
    int64_t ended_ms = 0;
    for (size_t i = 0; i < incident->member_count; i++) {
        struct incident_member member = incident->members[i];
        if (follow_member(update, incident, &member)) {
            incident->members[kept++] = member;
            continue;
        }
        incident->told_count -= i < told;
        if (!member.clear_ms || member.clear_ms > ended_ms)
            ended_ms = member.clear_ms ? member.clear_ms : update->now_ms;
    }
    update->changed |= kept != incident->member_count || !kept;
    incident->member_count = kept;
    if (!kept)
        post(update, incident)->ended_ms = ended_ms ? ended_ms : update->now_ms;
    return kept > 0;
}

static bool is_id_in_use(const struct update *update, const char *id)
{
    for (size_t i = 0; i < update->incidents->open_count; i++) {
        const struct notice *notice = &update->incidents->open[i].notice;
        if (text_equal(notice->id, id) && text_equal(notice->receiver, update->receiver))
            return true;
    }
    return false;
}

/* Two supervisors that cannot reach their lease come to the same id, so that a receiver can merge their
 * notices. */
static char *new_id(const struct update *update, const char *group)
{
    uint64_t cluster = hash_text(hash_text(0, settings_cluster_name(update->settings)),
                                 update->settings->cluster.datasource);
    for (int number = 1;; number++) {
        char *id = xasprintf("flintop-%08x-%s-%d", (unsigned)cluster, group, number);
        if (!is_id_in_use(update, id))
            return id;
        free(id);
    }
}

static struct incident *incident_for(struct update *update, const struct problem *problem)
{
    struct incidents *incidents = update->incidents;
    char *group = problem_group(problem);
    for (size_t i = incidents->open_count; i-- > 0;) {
        struct incident *incident = &incidents->open[i];
        if (text_equal(incident->group, group) && text_equal(incident->notice.receiver, update->receiver) &&
            update->now_ms - incident->notice.made_ms < update->settings->serve.group_within) {
            free(group);
            return incident;
        }
    }
    const struct incident begun = {
        .notice = {.id = new_id(update, group),
                   .receiver = xstrdup(update->receiver),
                   .began_ms = problem->since_ms,
                   .made_ms = update->now_ms},
        .group = group,
        .rank = severity_rank(problem->severity),
    };
    struct incident *incident = ARRAY_PUSH(incidents->open, incidents->open_count);
    *incident = begun;
    return incident;
}

static void announce(struct update *update)
{
    struct incidents *incidents = update->incidents;
    size_t known = incidents->open_count;
    for (const struct problem *problem = update->problems; problem < update->problems + update->count;
         problem++) {
        if (problem->standing != PROBLEM_ACTIVE || update->announced[problem - update->problems])
            continue;
        struct incident *incident = incident_for(update, problem);
        ARRAY_PUSH(incident->members, incident->member_count)->key = problem->key;
        if (problem->row)
            notice_add_index(&incident->notice, problem->row->index.name);
        if (incident >= incidents->open + known && problem->since_ms < incident->notice.began_ms)
            incident->notice.began_ms = problem->since_ms;
        update->changed = true;
    }
    for (size_t i = known; i < incidents->open_count; i++) {
        struct incident *incident = &incidents->open[i];
        const struct problem *first =
            bsearch(&(struct problem){.key = incident->members[0].key}, update->problems, update->count,
                    sizeof *first, compare_problems);
        incident->told_count = incident->member_count;
        text_list_sort(&incident->notice.indices);
        notice_describe(&incident->notice, first, update->settings, update->now_ms);
        post(update, incident);
    }
}

bool incidents_update(struct incidents *incidents, const char *receiver, struct problem *problems,
                      size_t count, const struct settings *settings, int64_t now_ms)
{
    if (count)
        qsort(problems, count, sizeof *problems, compare_problems);
    struct update update = {incidents, receiver, problems, count, xcalloc(count + 1, sizeof(bool)),
                            settings,  now_ms,   false};
    for (size_t i = 0; i < incidents->open_count;) {
        if (!text_equal(incidents->open[i].notice.receiver, receiver) || follow(&update, &incidents->open[i]))
            i++;
        else
            remove_incident(incidents, i);
    }
    if (count)
        announce(&update);
    free(update.announced);
    return update.changed;
}

bool incidents_expire_others(struct incidents *incidents, const struct text_list *receivers, int64_t now_ms)
{
    size_t before = incidents->open_count + incidents->outbox_count;
    bool changed = false;
    for (size_t i = incidents->open_count; i-- > 0;) {
        struct incident *incident = &incidents->open[i];
        bool known = text_list_has(receivers, text_or(incident->notice.receiver, ""));
        changed |= known == (incident->unknown_ms != 0);
        incident->unknown_ms = known ? 0 : incident->unknown_ms ? incident->unknown_ms : now_ms;
        if (!known && now_ms - incident->unknown_ms >= NOTICE_LIFE_MS)
            remove_incident(incidents, i);
    }
    for (size_t i = incidents->outbox_count; i-- > 0;) {
        const struct notice *notice = &incidents->outbox[i];
        if (!text_list_has(receivers, text_or(notice->receiver, "")) &&
            now_ms - notice->made_ms >= NOTICE_LIFE_MS)
            incidents_remove_notice(incidents, i);
    }
    return changed || incidents->open_count + incidents->outbox_count != before;
}

void incidents_free(struct incidents *incidents)
{
    for (size_t i = 0; i < incidents->open_count; i++)
        incident_clear(&incidents->open[i]);
    for (size_t i = 0; i < incidents->outbox_count; i++)
        notice_clear(&incidents->outbox[i]);
    free(incidents->open);
    free(incidents->outbox);
    *incidents = (struct incidents){0};
}

json_t *incidents_to_json(const struct incidents *incidents)
{
    json_t *open = json_array(), *outbox = json_array();
    for (size_t i = 0; i < incidents->open_count; i++) {
        const struct incident *incident = &incidents->open[i];
        /* One text, since there may be ten thousand. */
        struct buffer members = {0};
        for (size_t j = 0; j < incident->member_count; j++)
            buffer_printf(&members, "%llx %lld ", (unsigned long long)incident->members[j].key,
                          (long long)incident->members[j].clear_ms);
        json_array_append_new(open, json_pack("{s:o, s:o, s:i, s:s, s:I, s:I}", "notice",
                                              struct_to_json(&incident->notice, notice_members), "group",
                                              json_text(incident->group), "rank", incident->rank, "members",
                                              buffer_text(&members), "told", (json_int_t)incident->told_count,
                                              "unknown_ms", (json_int_t)incident->unknown_ms));
        buffer_free(&members);
    }
    for (size_t i = 0; i < incidents->outbox_count; i++)
        json_array_append_new(outbox, struct_to_json(&incidents->outbox[i], notice_members));
    return json_pack("{s:o, s:o}", "open", open, "outbox", outbox);
}

void incidents_from_json(struct incidents *out, const json_t *json)
{
    const json_t *open = json_at(json, "open"), *outbox = json_at(json, "outbox");
    *out = (struct incidents){0};
    for (size_t i = 0; i < json_array_size(open); i++) {
        const json_t *stored = json_array_get(open, i);
        struct incident *incident = ARRAY_PUSH(out->open, out->open_count);
        struct_from_json(&incident->notice, notice_members, json_at(stored, "notice"));
        incident->group = xstrdup(json_text_at(stored, "group"));
        incident->rank = (int)json_int_at(stored, "rank", 0);
        incident->unknown_ms = json_int_at(stored, "unknown_ms", 0);
        char *end = NULL;
        for (const char *at = text_or(json_text_at(stored, "members"), "");; at = end) {
            uint64_t key = strtoull(at, &end, 16);
            if (end == at)
                break;
            int64_t clear_ms = strtoll(end, &end, 10);
            *ARRAY_PUSH(incident->members, incident->member_count) =
                (struct incident_member){key, clear_ms > 0 ? clear_ms : 0};
        }
        incident->told_count = (size_t)json_int_at(stored, "told", (int64_t)incident->member_count);
    }
    for (size_t i = 0; i < json_array_size(outbox); i++)
        struct_from_json(ARRAY_PUSH(out->outbox, out->outbox_count), notice_members,
                         json_array_get(outbox, i));
}
