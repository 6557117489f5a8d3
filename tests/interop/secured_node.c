#include "tests/interop/secured_node.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define PASSWORD "Kept-0n-loopback"
#define API "/_plugins/_security/api"

#define NEW_CERTIFICATE \
    "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "30"
#define SIGNED_BY_CA \
    "-CA", "node/config/root-ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"

static const char base_settings[] = "plugins.security.ssl.transport.pemcert_filepath: node.pem\n"
                                    "plugins.security.ssl.transport.pemkey_filepath: node.key\n"
                                    "plugins.security.ssl.transport.pemtrustedcas_filepath: root-ca.pem\n"
                                    "plugins.security.ssl.http.enabled: true\n"
                                    "plugins.security.ssl.http.pemcert_filepath: node.pem\n"
                                    "plugins.security.ssl.http.pemkey_filepath: node.key\n"
                                    "plugins.security.ssl.http.pemtrustedcas_filepath: root-ca.pem\n"
                                    "plugins.security.authcz.admin_dn: [CN=admin]\n"
                                    "plugins.security.allow_default_init_securityindex: true\n"
                                    "plugins.security.password.hashing.bcrypt.rounds: 4\n"
                                    /* as the SQL plugin registers it */
                                    "plugins.security.system_indices.indices: [.query_execution_request*]\n";

static const char *config_file(struct sandbox *box, const char *name)
{
    return sandbox_text(box, "%s/files/config/%s", test_node_folder(), name);
}

/* Those of a running node are used again, so that it need not restart. */
static void provide_certificates(struct sandbox *box)
{
    test_folder_make(sandbox_path(box, "node/config"));
    if (test_file_exists(config_file(box, "admin.pem"))) {
        for (const char *const *name = WORDS("root-ca.pem", "node.pem", "node.key", "admin.pem", "admin.key");
             *name; name++)
            RUN_OK(box, "cp", config_file(box, *name), "node/config");
        return;
    }
    RUN_OK(box, NEW_CERTIFICATE, "-subj", "/CN=Test CA", "-out", "node/config/root-ca.pem", "-keyout",
           "ca.key");
    RUN_OK(box, NEW_CERTIFICATE, SIGNED_BY_CA, "-subj", "/CN=admin", "-out", "node/config/admin.pem",
           "-keyout", "node/config/admin.key");
    RUN_OK(box, NEW_CERTIFICATE, SIGNED_BY_CA, "-subj", "/CN=node", "-addext", "subjectAltName=IP:127.0.0.1",
           "-out", "node/config/node.pem", "-keyout", "node/config/node.key");
}

/* The plugin's own file has users with published passwords. */
static void leave_out_demo_users(struct sandbox *box)
{
    sandbox_write(box, "node/config/opensearch-security/internal_users.yml",
                  "_meta: {type: internalusers, config_version: 2}\n");
}

static void free_glob(void *found)
{
    globfree(found);
    free(found);
}

/* The text of every YAML block in the docs that defines roles. */
static const char *printed_roles(struct sandbox *box)
{
    glob_t *pages = sandbox_keep(box, calloc(1, sizeof *pages), free_glob);
    assert_int_equal(glob(sandbox_source(box, "docs/*.md"), 0, NULL, pages), 0);
    assert_int_equal(glob(sandbox_source(box, "*.md"), GLOB_APPEND, NULL, pages), 0);
    const char *roles = "";
    for (size_t i = 0; i < pages->gl_pathc; i++) {
        for (const char *at = sandbox_read(box, pages->gl_pathv[i]); (at = strstr(at, "```yaml\n"));) {
            at += strlen("```yaml\n");
            const char *end = strstr(at, "```");
            assert_non_null(end);
            const char *block = sandbox_text(box, "%.*s", (int)(end - at), at);
            if (strstr(block, "_permissions:"))
                roles = sandbox_text(box, "%s%s", roles, block);
        }
    }
    return roles;
}

static void load_roles(struct sandbox *box, const char *yaml, const char *suffix)
{
    const char *to_json = "import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.argv[1])))";
    json_t *roles = sandbox_json(box, "%s", RUN_OK(box, "/usr/bin/python3", "-c", to_json, yaml)->out);
    assert_true(json_object_size(roles) > 0);
    const char *name;
    json_t *role;
    json_object_foreach(roles, name, role)
    {
        os_ok(box, "PUT", sandbox_dump(box, role), API "/roles/%s%s", name, suffix);
    }
}

void secured_node_start(struct sandbox *box, enum log_protection protection, const struct plugin_node *more)
{
    struct plugin_node node = more ? *more : (struct plugin_node){0};
    const char *plugins[8] = {"opensearch-security"};
    for (size_t i = 0; node.plugins && node.plugins[i]; i++) {
        assert_true(i + 2 < sizeof plugins / sizeof *plugins);
        plugins[i + 1] = node.plugins[i];
    }
    node.plugins = plugins;
    node.settings = sandbox_text(box,
                                 "%s%splugins.security.system_indices.enabled: %s\n"
                                 "plugins.security.system_indices.permission.enabled: %s\n",
                                 base_settings, node.settings ? node.settings : "",
                                 protection == LOG_OPEN ? "false" : "true",
                                 protection == LOG_BY_PERMISSION ? "true" : "false");
    if (node.files)
        RUN_OK(box, "cp", "-RT", node.files, "node");
    node.files = sandbox_path(box, "node");
    provide_certificates(box);
    leave_out_demo_users(box);
    plugin_node_start(box, &node);
    WAIT_WITHIN(300000, os_status(box, "GET", NULL, "/_plugins/_security/health") == 200);

    const char *file = sandbox_write(box, "roles.yml", printed_roles(box));
    load_roles(box, sandbox_read(box, file), "");
    load_roles(box, RUN_OK(box, "grep", "-v", "# optional", file)->out, "_least");
}

void secured_log_in(struct sandbox *box, const char *const *roles)
{
    json_t *user = sandbox_json(box, "{\"password\": \"" PASSWORD "\", \"opendistro_security_roles\": []}");
    for (; *roles; roles++)
        json_array_append_new(dig(user, "opendistro_security_roles"), json_string(*roles));
    os_ok(box, "PUT", sandbox_dump(box, user), API "/internalusers/%s", box->datasource);
    if (!getenv("FLINTOP_USER"))
        sandbox_option(box, sandbox_text(box, "cluster.ca_file=%s", config_file(box, "root-ca.pem")));
    setenv("FLINTOP_USER", box->datasource, 1);
    setenv("FLINTOP_PASSWORD", PASSWORD, 1);
}

void secured_log_in_as_admin(struct sandbox *box)
{
    sandbox_option(box, sandbox_text(box, "cluster.ca_file=%s", config_file(box, "root-ca.pem")));
    sandbox_option(box, sandbox_text(box, "cluster.client_cert=%s", config_file(box, "admin.pem")));
    sandbox_option(box, sandbox_text(box, "cluster.client_key=%s", config_file(box, "admin.key")));
}

const char *secured_request(struct sandbox *box, const char *method, const char *body, const char *path)
{
    return RUN_OK(box, "curl", "-qsS", "--globoff", "--cacert", config_file(box, "root-ca.pem"), "--user",
                  sandbox_text(box, "%s:" PASSWORD, box->datasource), "--header",
                  "Content-Type: application/json", "--data-binary", body ? body : "", "--request", method,
                  "--write-out", "\n%{http_code}\n", sandbox_text(box, "%s%s", test_node_url(), path))
        ->out;
}
