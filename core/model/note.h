/* Remarks on an index that leave its condition alone. */
#ifndef FLINTOP_MODEL_NOTE_H
#define FLINTOP_MODEL_NOTE_H

enum note {
    NOTE_BEATING_EMPTY,
    NOTE_NO_GROWTH,
    NOTE_NO_ROWS_YET,
    NOTE_RELAPSED,
    NOTE_SHARED_CHECKPOINT,
    NOTE_SHARD_NEARLY_FULL,
    NOTE_NEAR_RETENTION,
    NOTE_OLD_ENTRY,
    NOTE_WAS_AUTO,
    NOTE_COUNT,
};

/* One word, for filters and JSON; and a sentence. */
const char *note_name(enum note note);
const char *note_text(enum note note);

#endif
