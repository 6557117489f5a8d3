/* Everything a test needs, cmocka included. None of it uses core, so the product is checked by other code
 * than its own. A helper that cannot do its work fails the test; callers check no errors. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/node.h"
#include "tests/support/opensearch.h"
#include "tests/support/program.h"
#include "tests/support/recording.h"
#include "tests/support/sandbox.h"

#endif
