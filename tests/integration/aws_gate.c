#include "tests/integration/aws_gate.h"

#include <stdlib.h>
#include <string.h>

struct program *gate_start(struct sandbox *box, const char *keys)
{
    const char *script = sandbox_source(box, "tests/integration/sigv4_gate.py");
    struct program *gate =
        RUN_START(box, "/usr/bin/python3", script, box->url, "eu-west-1", sandbox_write(box, "keys", keys));
    WAIT_UNTIL(program_ended(gate) || strchr(gate->out, '\n'));
    if (gate->ended)
        FAIL_TEST("the gate did not start: %s", gate->err);
    box->url = sandbox_text(box, "http://127.0.0.1:%ld", strtol(gate->out, NULL, 10));
    sandbox_option(box, "cluster.auth=sigv4");
    setenv("AWS_REGION", "eu-west-1", 1);
    return gate;
}

const char *gate_verdicts(struct program *gate)
{
    assert_false(program_ended(gate));
    return gate->out;
}

void gate_use_environment(const char *secret)
{
    setenv("AWS_ACCESS_KEY_ID", "ENVKEY", 1);
    setenv("AWS_SECRET_ACCESS_KEY", secret, 1);
    setenv("AWS_SESSION_TOKEN", TOKEN, 1);
}
