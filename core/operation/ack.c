#include <stdlib.h>
#include <string.h>

#include "core/backend/backend.h"
#include "core/base/clock.h"
#include "core/base/machine.h"
#include "core/operation/operation.h"

#define NOTE_SIZE 501

static void add_ack(struct planning *planning, const char *condition)
{
    const struct request *request = planning->request;
    char note[NOTE_SIZE];
    text_copy(note, sizeof note, text_or(request->ack_note, ""));
    bool ahead = request->ack_ms ? request->ack_ahead || planning->verdict.severity == SEVERITY_OK
                                 : text_equal(planning->row->entry->ack.condition, ACK_ANY);
    const char *what = ahead ? "every problem" : condition;
    char *by = machine_operator();
    struct step step = {.kind = STEP_ACK,
                        .ack = {.by = by, .note = note, .update_ms = planning->row->entry->last_update_ms}};
    if (request->ack_ms) {
        step.ack.condition = ahead ? ACK_ANY : condition;
        step.ack.until_ms = row_cluster_ms(planning->row, planning->now_ms) + request->ack_ms;
        if (strlen(text_or(request->ack_note, "")) >= NOTE_SIZE)
            plan_warn(planning, "the note is cut to %d bytes", NOTE_SIZE - 1);
        plan_add_step(planning, &step, "silence %s for %s, for everybody%s%s", what,
                      duration_text(request->ack_ms).text, *note ? ", with the note: " : "", note);
        plan_set_success_message(planning, "%s is silenced until %s%s%s", what,
                                 timestamp_text(step.ack.until_ms).text, *note ? ": " : "", note);
    } else {
        plan_add_step(planning, &step, "take the ack back");
        plan_set_success_message(planning, "%s is no longer silenced", what);
    }
    free(by);
}

static void plan_ack(struct planning *planning)
{
    const struct request *request = planning->request;
    const char *condition = condition_name(planning->verdict.condition);
    if (!planning->row->entry)
        plan_refuse(planning, "it has no entry to keep an ack in; repair is the way out");
    /* Whoever acks a glob during an outage does not mean to silence its healthy indices. */
    else if (request->ack_ms && planning->verdict.severity == SEVERITY_OK && request->selected &&
             !request->ack_ahead)
        plan_nothing(planning,
                     "it is %s, so there is nothing to silence; name it, or add --ahead, for planned work",
                     condition);
    else if (!request->ack_ms && !planning->verdict.acked)
        plan_nothing(planning, "it has no ack to take back");
    else if (backend_may_be_in_transaction(planning))
        plan_refuse(planning,
                    "in state %s Flint may be in the middle of a transaction on it, which even an ack "
                    "would break: %s",
                    state_name(planning->row->entry->state), plan_next_moves(planning));
    else
        add_ack(planning, condition);
}

const struct operation operation_ack = {
    .name = "ack",
    .summary = "Silence a known problem for a while, for everybody",
    .key = 'a',
    .is_note = true,
    .plan = plan_ack,
};
