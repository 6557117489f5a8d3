/* sigv4_gate.py, which stands in for AWS's front end. */
#ifndef TESTS_INTEGRATION_AWS_GATE_H
#define TESTS_INTEGRATION_AWS_GATE_H

#include "tests/support/support.h"

#define SECRET "wJalr/XUtnFEMI+K7MDENG"
#define TOKEN "IQoJb3JpZ2lu/X2Vj+Session=="

/* Puts it in front of box->url, and has flintop sign its requests. `keys` is the text of its keys file. */
struct program *gate_start(struct sandbox *box, const char *keys);
/* What it has printed so far. */
const char *gate_verdicts(struct program *gate);
/* Exports the key ENVKEY, with this secret and TOKEN. */
void gate_use_environment(const char *secret);

#endif
