#include "core/model/state.h"

#include <strings.h>

static const struct {
    const char *name;
    bool transient, may_lack_data;
} states[STATE_COUNT] = {
    [STATE_UNKNOWN] = {"unknown", false, false},       [STATE_EMPTY] = {"empty", false, true},
    [STATE_CREATING] = {"creating", true, true},       [STATE_ACTIVE] = {"active", false, false},
    [STATE_REFRESHING] = {"refreshing", false, false}, [STATE_RECOVERING] = {"recovering", true, false},
    [STATE_UPDATING] = {"updating", true, false},      [STATE_CANCELLING] = {"cancelling", true, false},
    [STATE_DELETING] = {"deleting", true, false},      [STATE_DELETED] = {"deleted", false, false},
    [STATE_VACUUMING] = {"vacuuming", true, true},     [STATE_FAILED] = {"failed", false, false},
};

const char *state_name(enum state state)
{
    return states[state].name;
}

enum state state_parse(const char *text)
{
    for (enum state state = STATE_EMPTY; text && state < STATE_COUNT; state++)
        if (strcasecmp(text, states[state].name) == 0)
            return state;
    return STATE_UNKNOWN;
}

bool state_is_transient(enum state state)
{
    return states[state].transient;
}

bool state_may_lack_data(enum state state)
{
    return states[state].may_lack_data;
}
