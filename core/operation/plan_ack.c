#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/machine.h"
#include "core/operation/planners.h"

#define NOTE_SIZE 501

static json_t *ack_fields(const struct planning *planning)
{
    const struct request *request = planning->request;
    const struct entry *entry = planning->row->entry;
    char note[NOTE_SIZE];
    text_copy(note, sizeof note, text_or(request->ack_note, ""));
    char *by = machine_operator();
    json_t *fields = json_object();
    json_set_text(fields, "flintopAckCondition",
                  request->ack_ms ? condition_name(planning->verdict.condition) : "");
    json_set_text(fields, "flintopAckBy", by);
    json_set_text(fields, "flintopAckNote", note);
    json_set_int(fields, "flintopAckUntil",
                 request->ack_ms ? row_cluster_ms(planning->row, planning->now_ms) + request->ack_ms : 0);
    json_set_int(fields, "flintopAckJobStart", entry->job_start_ms);
    json_set_int(fields, "flintopAckUpdateTime", entry->last_update_ms);
    free(by);
    return fields;
}

/* An ack may say "do not restart", and whoever made a selection has not read it. */
bool plan_heed_ack(struct planning *planning)
{
    if (!planning->verdict.acked)
        return true;
    const struct request *request = planning->request;
    const struct entry *entry = planning->row->entry;
    char *ack = xasprintf("acked by %s until %s%s%s", text_or(entry->ack.by, "somebody"),
                          timestamp_text(entry->ack.until_ms).text, entry->ack.note ? ": " : "",
                          text_or(entry->ack.note, ""));
    bool takes_it_back = request->operation == OPERATION_ACK && request->ack_ms == 0;
    if (request->selected && !takes_it_back)
        plan_nothing(planning, "skipped unless it is named on its own, since it is %s", ack);
    else
        plan_warn(planning, "it is %s", ack);
    free(ack);
    return plan_is_ready(planning);
}

void plan_ack(struct planning *planning)
{
    const struct request *request = planning->request;
    const char *condition = condition_name(planning->verdict.condition);
    if (!planning->row->entry)
        plan_refuse(planning, "it has no entry to keep an ack in; repair is the way out");
    else if (request->ack_ms && planning->verdict.severity == SEVERITY_OK)
        plan_nothing(planning, "it is %s, so there is nothing to silence", condition);
    else if (!request->ack_ms && !planning->verdict.acked)
        plan_nothing(planning, "it has no ack to take back");
    else if (plan_flint_may_be_busy(planning))
        plan_refuse(planning,
                    "in state %s Flint may be in the middle of a transaction on it, which even an ack "
                    "would break: %s",
                    state_name(planning->row->entry->state), plan_ways_on(planning));
    if (!plan_is_ready(planning))
        return;
    if (request->ack_ms && strlen(text_or(request->ack_note, "")) >= NOTE_SIZE)
        plan_warn(planning, "the note is cut to %d bytes", NOTE_SIZE - 1);
    json_t *arguments = json_pack("{s:o}", "fields", ack_fields(planning));
    if (request->ack_ms) {
        const char *note = json_text_at(arguments, "fields.flintopAckNote");
        plan_add_step(planning, "entry.note", arguments, "silence %s for %s, for everybody%s%s", condition,
                      duration_text(request->ack_ms).text, *note ? ", with the note: " : "", note);
        plan_set_success_message(
            planning, "%s is silenced until %s", condition,
            timestamp_text(row_cluster_ms(planning->row, planning->now_ms) + request->ack_ms).text);
    } else {
        plan_add_step(planning, "entry.note", arguments, "take the ack back");
        plan_set_success_message(planning, "%s is no longer silenced", condition);
    }
}
