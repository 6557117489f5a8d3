#include "tests/integration/emr_marks.h"

void meta_set(struct sandbox *box, const char *index, const char *path, const char *key, json_t *value)
{
    json_t *meta = dig(os_mapping(box, index), "_meta"), *object = path ? dig(meta, path) : meta;

    assert_int_equal(value ? json_object_set_new(object, key, value) : json_object_del(object, key), 0);
    os_ok(box, "PUT", sandbox_text(box, "{\"_meta\": %s}", sandbox_dump(box, meta)), "/%s/_mapping", index);
}

void mark_as_from_emr(struct sandbox *box, const char *index, const char *application, const char *job)
{
    meta_set(box, index, "properties", "env",
             json_pack("{s:s, s:s}", "SERVERLESS_EMR_VIRTUAL_CLUSTER_ID", application,
                       "SERVERLESS_EMR_JOB_ID", job));
    os_entry_patch(box, index, "{\"applicationId\": \"%s\", \"jobId\": \"%s\"}", application, job);
}

const char *from_emr(struct sandbox *box, const char *index)
{
    mark_as_from_emr(box, index, "00app", "old-job");
    return index;
}
