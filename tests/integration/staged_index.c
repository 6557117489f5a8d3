#include "tests/integration/staged_index.h"

int staged_setup(void **state)
{
    int rc = sandbox_setup(state);
    sandbox_option(*state, "cluster.spark_plugin=exec");
    sandbox_option(*state, "plugin.exec.command=true");
    return rc;
}

const char *staged_index(struct sandbox *box, const char *name, const char *options, const char *entry)
{
    const char *index = sandbox_index(box, sandbox_text(box, "t_%s_index", name));
    const char *body = sandbox_text(
        box,
        "{\"settings\": {\"number_of_replicas\": 0}, \"mappings\": {\"_meta\": {\"kind\": \"covering\", "
        "\"name\": \"%s\", \"source\": \"%s.default.t\", \"version\": \"1.0.0\", \"properties\": {}, "
        "\"indexedColumns\": [{\"columnName\": \"id\", \"columnType\": \"int\"}], \"options\": {%s}}}}",
        name, box->datasource, options);
    os_ok(box, "PUT", body, "/%s", index);
    os_entry_put(box, index, "%s", entry);
    return index;
}

const char *staged_stream(struct sandbox *box, const char *checkpoint)
{
    return sandbox_text(box, "\"auto_refresh\": \"true\", \"checkpoint_location\": \"%s\"", checkpoint);
}

const char *staged_checkpoint(struct sandbox *box, const char *name)
{
    return sandbox_text(box, "s3://%s/%s", box->datasource, name);
}
