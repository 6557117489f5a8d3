#include "core/model/hazard.h"

#include <stdlib.h>
#include <string.h>

static const char *checkpoint_of(const struct hazard_facts *facts)
{
    return text_or(json_text_at(facts->options, "checkpoint_location"), NULL);
}

/* A full refresh has no use for one. */
static bool uses_spark_checkpoint(const struct hazard_facts *facts)
{
    enum mode mode = options_mode(facts->options);
    return !facts->local && mode != MODE_FULL && mode != MODE_UNKNOWN;
}

static bool has_note(const struct hazard_facts *facts, enum note note)
{
    return (facts->notes & 1U << note) != 0;
}

/* A Spark stream cannot change its checkpoint, and its vacuum would delete the other index's too. */
static const char *way_to_part(const struct hazard_facts *facts)
{
    const struct definition *definition = facts->row->definition;
    if (facts->local || !definition ||
        !text_equal(checkpoint_of(facts), definition_option(definition, "checkpoint_location")))
        return "give each its own checkpoint_location";
    return "drop one without vacuuming it, and create it under another name with its own checkpoint_location";
}

static char *shared_checkpoint(const struct hazard_facts *facts)
{
    if (!has_note(facts, NOTE_SHARED_CHECKPOINT))
        return NULL;
    return xasprintf("its checkpoint is the same as that of %s, or one lies inside the other: %s; %s",
                     text_or(facts->sharer, "another index"),
                     facts->local ? "local indices keep their files apart, but a vacuum on Spark deletes the "
                                    "whole folder"
                                  : "jobs on one checkpoint skip each other's files or fail, and vacuuming "
                                    "either index deletes it",
                     way_to_part(facts));
}

static char *used_checkpoint(const struct hazard_facts *facts)
{
    if (!uses_spark_checkpoint(facts) || facts->contents != CHECKPOINT_USED)
        return NULL;
    return xasprintf("%s holds an earlier job's checkpoint, so every file that job read would be skipped; "
                     "delete the folder, or give another checkpoint_location",
                     checkpoint_of(facts));
}

static char *unseen_checkpoint(const struct hazard_facts *facts)
{
    if (!uses_spark_checkpoint(facts) || facts->contents != CHECKPOINT_UNSEEN)
        return NULL;
    return xasprintf("flintop cannot look into %s: if an earlier index left its checkpoint there, every file "
                     "that it read is skipped, so make sure that the location is new",
                     checkpoint_of(facts));
}

static char *no_checkpoint(const struct hazard_facts *facts)
{
    if (!uses_spark_checkpoint(facts) || checkpoint_of(facts))
        return NULL;
    return xstrdup(
        "there is no checkpoint_location: unless Spark's settings supply one, Flint refuses the job "
        "or reads the table from the start");
}

static char *checkpoint_no_scheme(const struct hazard_facts *facts)
{
    const char *checkpoint = checkpoint_of(facts);
    size_t length = checkpoint ? strcspn(checkpoint, ":/") : 0;
    if (!uses_spark_checkpoint(facts) || !checkpoint || (length > 0 && checkpoint[length] == ':'))
        return NULL;
    return xasprintf(
        "the checkpoint %s has no scheme such as s3://: a Spark with another default file system "
        "finds none there, and reads the table from the start",
        checkpoint);
}

/* Flint lets OpenSearch choose the ids, so a row that is written twice is stored twice. */
static bool lacks_row_ids(const struct hazard_facts *facts)
{
    return !facts->local && facts->options && facts->kind != KIND_SKIPPING &&
           text_is_empty(json_text_at(facts->options, "id_expression"));
}

/* Why the job would read the whole table, or NULL if it goes on from a checkpoint. */
static const char *reason_to_read_all(const struct hazard_facts *facts)
{
    const struct index_row *row = facts->row;
    enum mode mode = options_mode(facts->options);
    if (mode == MODE_FULL)
        return "a full refresh";
    bool streams = mode == MODE_AUTO || mode == MODE_SCHEDULED;
    if (!checkpoint_of(facts))
        return streams ? "a stream without a checkpoint" : NULL;
    if (!text_equal(checkpoint_of(facts), definition_option(row->definition, "checkpoint_location")))
        return streams ? "a first stream on a new checkpoint" : "a first refresh on a new checkpoint";
    if (facts->batch && facts->batch->status == BATCH_NO_CHECKPOINT)
        return "a job that finds no checkpoint";
    /* A full index has used its checkpoint only if it once was a stream. */
    const struct entry *entry = row->entry;
    bool streamed =
        entry && (entry->paused || entry->restart_begun || entry->job_start_ms > entry->refresh_start_ms);
    return streams && row_mode(row) == MODE_FULL && !streamed ? "a first stream" : NULL;
}

static bool rewrites_rows(const struct hazard_facts *facts)
{
    return lacks_row_ids(facts) && facts->row->definition && facts->docs != 0 && reason_to_read_all(facts);
}

static char *doubles_rows(const struct hazard_facts *facts)
{
    if (!rewrites_rows(facts))
        return NULL;
    if (facts->docs < 0)
        return xasprintf(
            "Flint may double rows: %s writes every row again, the index has no id_expression, and "
            "its rows could not be counted",
            reason_to_read_all(facts));
    return xasprintf(
        "Flint would double rows: %s writes every row again, and the index holds %lld and has no "
        "id_expression",
        reason_to_read_all(facts), (long long)facts->docs);
}

static char *may_double(const struct hazard_facts *facts)
{
    if (!lacks_row_ids(facts) || !uses_spark_checkpoint(facts) || rewrites_rows(facts))
        return NULL;
    if (!facts->row->definition)
        return xstrdup(
            "without id_expression, rows may be doubled whenever its job is restarted in mid-batch; "
            "the option needs Flint 0.7, and cannot be added later");
    enum batch_status status = facts->batch ? facts->batch->status : BATCH_UNKNOWN;
    if (status == BATCH_COMMITTED)
        return NULL;
    char *batch = status == BATCH_UNFINISHED ? last_batch_text(facts->batch) : NULL;
    char *text =
        xasprintf("rows may be doubled: Spark writes again %s%s the last job left unfinished, and the "
                  "index has no id_expression; to avoid that, rebuild it with id_expression (Flint 0.7)",
                  text_or(batch, "a batch"), batch ? ", which" : " that");
    free(batch);
    return text;
}

static char *shard_full(const struct hazard_facts *facts)
{
    if (!has_note(facts, NOTE_SHARD_NEARLY_FULL))
        return NULL;
    return xstrdup("a shard is near the limit of 2^31 documents, where writes fail; create the index again "
                   "with more shards");
}

static char *relapsed(const struct hazard_facts *facts)
{
    if (!has_note(facts, NOTE_RELAPSED))
        return NULL;
    return xstrdup("it broke again soon after it was recovered, so the cause may still be there");
}

static const struct {
    const char *name;
    char *(*explain)(const struct hazard_facts *facts);
} hazards[HAZARD_COUNT] = {
    [HAZARD_SHARED_CHECKPOINT] = {"shared_checkpoint", shared_checkpoint},
    [HAZARD_USED_CHECKPOINT] = {"used_checkpoint", used_checkpoint},
    [HAZARD_UNSEEN_CHECKPOINT] = {"unseen_checkpoint", unseen_checkpoint},
    [HAZARD_NO_CHECKPOINT] = {"no_checkpoint", no_checkpoint},
    [HAZARD_CHECKPOINT_NO_SCHEME] = {"checkpoint_no_scheme", checkpoint_no_scheme},
    [HAZARD_DOUBLES_ROWS] = {"doubles_rows", doubles_rows},
    [HAZARD_MAY_DOUBLE] = {"may_double", may_double},
    [HAZARD_SHARD_FULL] = {"shard_full", shard_full},
    [HAZARD_RELAPSED] = {"relapsed", relapsed},
};

char *hazard_explain(enum hazard hazard, const struct hazard_facts *facts)
{
    return hazards[hazard].explain(facts);
}

char *hazard_of_row(enum hazard hazard, const struct index_row *row, unsigned notes)
{
    const struct definition *definition = row->definition;
    if (!definition)
        return NULL;
    bool stopped = row->freshness && row->entry && row->entry->state != STATE_REFRESHING;
    const struct hazard_facts facts = {.row = row,
                                       .kind = definition->kind,
                                       .local = definition->local,
                                       .options = definition->malformed ? NULL : definition->options,
                                       .docs = row->data.docs,
                                       .notes = notes,
                                       .batch = stopped ? &row->freshness->batch : NULL};
    /* cppcheck-suppress returnDanglingLifetime ; the text is newly allocated */
    return hazard_explain(hazard, &facts);
}

const char *hazard_name(enum hazard hazard)
{
    return hazards[hazard].name;
}

bool hazard_always_needs_force(enum hazard hazard)
{
    return hazard == HAZARD_USED_CHECKPOINT || hazard == HAZARD_DOUBLES_ROWS;
}

bool note_is_hazard(enum note note)
{
    return note == NOTE_SHARED_CHECKPOINT || note == NOTE_SHARD_NEARLY_FULL || note == NOTE_RELAPSED;
}
