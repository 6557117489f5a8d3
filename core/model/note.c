#include "core/model/note.h"

static const struct {
    const char *name, *text;
} notes[NOTE_COUNT] = {
    [NOTE_BEATING_EMPTY] = {"empty", "Its job is beating, but the index holds no documents."},
    [NOTE_NO_GROWTH] = {"no_growth", "Its job is beating, but has written nothing for a long time."},
    [NOTE_NO_ROWS_YET] = {"no_rows_yet", "It was recovered, but no new rows have arrived yet."},
    [NOTE_RELAPSED] = {"relapsed", "It broke again soon after it was recovered."},
    [NOTE_SHARED_CHECKPOINT] =
        {"shared_checkpoint", "Its checkpoint is the same as another index's, or one lies inside the other."},
    [NOTE_SHARD_NEARLY_FULL] = {"shard_full",
                                "A shard is near the limit of 2^31 documents, where writes fail."},
    [NOTE_NEAR_RETENTION] = {"retention", "Its entry has been idle for nearly 30 days, after which the SQL "
                                          "plugin deletes it and Spark stops using the index."},
    [NOTE_OLD_ENTRY] = {"old_entry", "Its entry lacks fields that newer Flint needs; repair adds them."},
    [NOTE_WAS_AUTO] = {"was_auto", "Auto refresh was turned off by an ALTER, or by the SQL plugin while the "
                                   "data source was disabled; resume turns it on."},
};

const char *note_name(enum note note)
{
    return notes[note].name;
}

const char *note_text(enum note note)
{
    return notes[note].text;
}
