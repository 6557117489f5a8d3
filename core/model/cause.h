/* Why a job failed, and whether starting it again can help. */
#ifndef FLINTOP_MODEL_CAUSE_H
#define FLINTOP_MODEL_CAUSE_H

#include "core/model/cause_table.h"
#include "core/model/condition.h"

/* The causes that the config file adds. Immutable and shared by reference; NULL stands for none. */
struct team_causes;

/* From the `causes` of the settings. */
struct team_causes *team_causes_new(const json_t *config);
struct team_causes *team_causes_ref(struct team_causes *team);
void team_causes_unref(struct team_causes *team);
/* Each in turn, then NULL. */
const struct cause *team_cause_at(const struct team_causes *team, size_t position);

/* Of the built-in causes. Never NULL: there is a row for an empty error, and one for an error that no other
 * matches. */
const struct cause *cause_of(const char *error);
/* The same, but the team's causes come first, and one with a built-in's name takes its place. For an error
 * that nothing matches, the job's own word on whether a retry helps counts. The result may belong to `team`.
 */
const struct cause *cause_of_entry(const struct team_causes *team, const struct entry *entry);
/* Of a job whose manager has said why it ended, while the entry does not know yet; else NULL. */
const struct cause *cause_of_ended_job(const struct team_causes *team, const struct index_row *row,
                                       enum condition condition);
/* Whether the condition is one that has a cause. */
bool condition_has_cause(enum condition condition);
/* The advised subcommand, given the one that the condition alone calls for. */
const char *cause_fix(const struct cause *cause, const char *usual);
/* Whether the data index's blocks tell if it is over. */
bool cause_is_block(const struct cause *cause);
/* Every built-in cause in turn, then NULL. */
const struct cause *cause_at(size_t position);
/* As a sentence. */
const char *outlook_text(enum outlook outlook);
/* One word, for JSON; NULL for OUTLOOK_UNKNOWN. */
const char *outlook_name(enum outlook outlook);
/* What would make a job on this index fail right now, such as "the write block is still on"; or NULL. */
const char *cause_still_there(const struct index_row *row);
/* The same for an advised subcommand, which may be NULL: what keeps it from working now. */
const char *fix_obstacle(const struct index_row *row, const char *fix);

#endif
