#include <stdlib.h>

#include "core/operation/operation.h"
#include "core/plan/planner.h"
#include "core/store/blocks.h"

static void gather_disks(struct facts *facts, struct http_client *http, const struct request *request)
{
    struct error err;
    (void)request;
    if ((facts->row->data.blocks || facts->row->log_blocks) &&
        blocks_find_full_disk(&facts->full_disk, http, &err) < 0)
        facts->unread = xstrdup(err.message);
}

static void lift(struct planning *planning, const char *what, const char *index, unsigned blocks)
{
    /* In this order, since a read-only index refuses a change to any other setting. */
    static const enum block order[] = {BLOCK_READ_ONLY, BLOCK_DISK_FULL, BLOCK_WRITE};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (blocks & order[i])
            plan_add_step(planning, STEP(STEP_UNBLOCK, .unblock = {index, order[i]}), "lift %s from %s%s",
                          block_setting(order[i]), what, index == planning->plan->log ? index : "");
    if (blocks & (BLOCK_WRITE | BLOCK_READ_ONLY))
        plan_warn(
            planning,
            "OpenSearch does not set such a block for a full disk: a person or a policy may have meant it");
}

static void plan_unblock(struct planning *planning)
{
    const struct index_row *row = planning->row;
    if (!row->data.blocks && !row->log_blocks && row_block_text(row))
        plan_refuse(planning, "its data index is %s, which is no write block", row_block_text(row));
    else if (!row->data.blocks && !row->log_blocks)
        plan_nothing(planning, "neither its data index nor its state log has a write block");
    else if (planning->facts->full_disk)
        plan_refuse(planning, "%s: free some space first, or the block comes back",
                    planning->facts->full_disk);
    else if (planning->facts->unread)
        plan_require_force(planning, "whether a disk is over its watermark cannot be told: %s",
                           planning->facts->unread);
    lift(planning, "the state log ", planning->plan->log, row->log_blocks);
    lift(planning, "its data index", planning->plan->index, row->data.blocks);
    plan_set_success_message(planning, "unblocked%s",
                             row->entry && row->entry->state == STATE_FAILED ? "; recover starts its job"
                                                                             : "");
}

const struct operation operation_unblock = {
    .name = "unblock",
    .summary = "Lift a write block from an index or its state log",
    .is_command = true,
    .key = 'u',
    .leaves_entry = true,
    .gather = gather_disks,
    .plan = plan_unblock,
};
