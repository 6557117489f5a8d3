/* A batch in words. */
#include <stdlib.h>
#include <string.h>

#include "core/backend/backend.h"
#include "core/run/batch.h"

/* Groups are objects that map a heading to an array of index names, in the order first met. */
static void group_add(json_t *groups, const char *heading, const char *index)
{
    json_t *key = json_text(heading);
    json_t *members = json_object_get(groups, json_string_value(key));
    if (!members) {
        members = json_array();
        json_object_set_new(groups, json_string_value(key), members);
    }
    json_array_append_new(members, json_text(text_or(index, "?")));
    json_decref(key);
}

/* Sentences that differ only in the index they name belong together. */
static void group_add_sentence(json_t *groups, const char *sentence, const char *index)
{
    struct buffer heading = {0};
    const char *rest = text_or(sentence, "no reason given");
    const char *name;
    while (!text_is_empty(index) && (name = strstr(rest, index))) {
        buffer_append(&heading, rest, (size_t)(name - rest));
        buffer_add(&heading, "INDEX");
        rest = name + strlen(index);
    }
    buffer_add(&heading, rest);
    group_add(groups, buffer_text(&heading), index);
    buffer_free(&heading);
}

static json_t *group_by_action(const struct batch *batch)
{
    json_t *groups = json_object();
    for (size_t i = 0; i < batch->count; i++) {
        const struct plan *plan = batch->plans[i];
        if (plan->verdict == PLAN_READY)
            group_add(groups, text_or(plan->action, plan->operation->name), plan->index);
    }
    return groups;
}

char *batch_summary(const struct batch *batch)
{
    struct text_list parts = {0};
    json_t *groups = group_by_action(batch);
    const char *action;
    json_t *members;
    json_object_foreach(groups, action, members)
    {
        text_list_take(&parts, xasprintf("%zu %s", json_array_size(members), action));
    }
    json_decref(groups);
    size_t skipped = batch->count - batch_ready_count(batch);
    if (skipped > 0)
        text_list_take(&parts, xasprintf("%zu skipped", skipped));
    char *summary = parts.count > 0 ? text_list_join(&parts, ", ") : xstrdup("nothing to do");
    text_list_free(&parts);
    return summary;
}

/* Takes `groups`. */
static void print_groups(struct buffer *out, const char *label, json_t *groups)
{
    const char *heading;
    json_t *members;
    json_object_foreach(groups, heading, members)
    {
        if (label)
            buffer_printf(out, "\n%s (%zu): %s\n", label, json_array_size(members), heading);
        else
            buffer_printf(out, "\n%s (%zu):\n", heading, json_array_size(members));
        for (size_t i = 0; i < json_array_size(members); i++)
            buffer_printf(out, "  %s\n", json_string_value(json_array_get(members, i)));
    }
    json_decref(groups);
}

static void print_plugins(struct buffer *out, const struct batch *batch)
{
    json_t *groups = json_object();
    for (size_t i = 0; i < batch->count; i++)
        if (batch->plans[i]->verdict == PLAN_READY && batch->plans[i]->plugin)
            group_add(groups, batch->plans[i]->plugin, NULL);
    const char *lead = "  plugin: ";
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at), lead = ", ")
        buffer_printf(out, "%s%s for %zu", lead, json_object_iter_key(at),
                      json_array_size(json_object_iter_value(at)));
    buffer_add(out, json_object_size(groups) ? "\n" : "");
    json_decref(groups);
}

static void print_wait(struct buffer *out, const struct batch *batch)
{
    int64_t ready = (int64_t)batch_ready_count(batch);
    if (batch->longest_wait_ms == 0)
        return;
    if (batch->longest_wait_ms == WAIT_UNLIMITED) {
        buffer_printf(out, "  wait: until each refresh has ended, %lld at a time\n",
                      (long long)batch->concurrency);
        return;
    }
    /* The first goes alone. */
    int64_t rounds = 1 + (ready - 1 + batch->concurrency - 1) / batch->concurrency;
    buffer_printf(out, "  wait: up to %s for each job, %lld at a time; at worst %s in all\n",
                  duration_text(batch->longest_wait_ms).text, (long long)batch->concurrency,
                  duration_text(rounds * batch->longest_wait_ms).text);
}

/* What must be read before confirming comes before the names, which may fill many screens. A warning that
 * holds for every index needs no list of them, and is taken out of `warned`. */
static void print_overview(struct buffer *out, const struct batch *batch, json_t *warned)
{
    size_t acked = 0;
    for (size_t i = 0; i < batch->count; i++)
        acked += batch->plans[i]->skipped_for_ack;
    print_plugins(out, batch);
    print_wait(out, batch);
    if (acked > 0)
        buffer_printf(out, "  acked: %zu skipped, since somebody has silenced %s\n", acked,
                      acked == 1 ? "it" : "them");
    const char *warning;
    json_t *members;
    void *next;
    json_object_foreach_safe(warned, next, warning, members)
    {
        buffer_printf(out, "  warning (%zu): %s\n", json_array_size(members), warning);
        if (json_array_size(members) == batch_ready_count(batch))
            json_object_del(warned, warning);
    }
}

char *batch_print(const struct batch *batch)
{
    if (batch->count == 1)
        return plan_print(batch->plans[0]);
    json_t *warned = json_object();
    json_t *skipped = json_object();
    for (size_t i = 0; i < batch->count; i++) {
        const struct plan *plan = batch->plans[i];
        if (plan->verdict != PLAN_READY)
            group_add_sentence(skipped, plan->reason, plan->index);
        else
            for (size_t j = 0; j < plan->warnings.count; j++)
                group_add_sentence(warned, plan->warnings.items[j], plan->index);
    }
    struct buffer out = {0};
    char *summary = batch_summary(batch);
    buffer_printf(&out, "%s\n", summary);
    free(summary);
    print_overview(&out, batch, warned);
    print_groups(&out, NULL, group_by_action(batch));
    print_groups(&out, "warning", warned);
    print_groups(&out, "skipped", skipped);
    return buffer_take(&out);
}
