#include "tests/support/other_file_system.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/memory.h"
#include "tests/support/files.h"

static void release(void *path)
{
    test_folder_remove(path);
    free(path);
}

const char *other_file_system(struct sandbox *box)
{
    static const char *const parents[] = {"/dev/shm", "/var/tmp"};
    struct stat own, other;
    assert_int_equal(stat(box->dir, &own), 0);
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (stat(parents[i], &other) < 0 || other.st_dev == own.st_dev)
            continue;
        char *path = xasprintf("%s/flintop-test-XXXXXX", parents[i]);
        assert_non_null(mkdtemp(path));
        return sandbox_keep(box, path, release);
    }
    FAIL_TEST("neither /dev/shm nor /var/tmp is on another file system than %s", box->dir);
}
