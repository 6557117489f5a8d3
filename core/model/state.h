/* What an entry says of its index. */
#ifndef FLINTOP_MODEL_STATE_H
#define FLINTOP_MODEL_STATE_H

#include <stdbool.h>

enum state {
    STATE_UNKNOWN,
    STATE_EMPTY,
    STATE_CREATING,
    STATE_ACTIVE,
    STATE_REFRESHING,
    STATE_RECOVERING,
    STATE_UPDATING,
    STATE_CANCELLING,
    STATE_DELETING,
    STATE_DELETED,
    STATE_VACUUMING,
    STATE_FAILED,
    STATE_COUNT,
};

const char *state_name(enum state state);
/* In any case; NULL or another word is STATE_UNKNOWN. */
enum state state_parse(const char *text);
/* Held only inside a transaction. `refreshing` is not counted: it depends on the mode. */
bool state_is_transient(enum state state);
/* `empty`, `creating` and `vacuuming`: having no data index is not corruption. */
bool state_may_lack_data(enum state state);

#endif
