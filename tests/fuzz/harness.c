#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/files.h"
#include "tests/unit/statement_fields.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xcalloc(size + 1, 1);
    memcpy(text, data, size);
    fuzz_one(text, size);
    free(text);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

char *fuzz_take_line(char **text, size_t *size)
{
    char *line = *text, *end = memchr(line, '\n', *size);
    size_t taken = end ? (size_t)(end - line) + 1 : *size;
    if (end)
        *end = '\0';
    *text += taken;
    *size -= taken;
    return line;
}

int fuzz_file(const void *bytes, size_t size)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", MFD_CLOEXEC);
    REQUIRE(ftruncate(fd, 0) == 0);
    REQUIRE(pwrite(fd, bytes, size, 0) == (ssize_t)size);
    REQUIRE(lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

void fuzz_check_error(const struct error *err)
{
    REQUIRE(err->kind != ERROR_NONE && err->message[0]);
}

void fuzz_check_printing(const struct statement *statement)
{
    char *printed = statement_print(statement);
    struct script again;
    REQUIRE(script_parse(&again, printed, NULL) == 0 && again.count == 1);
    json_t *before = statement_fields(statement), *after = statement_fields(again.statements);
    REQUIRE(json_equal(before, after));
    json_decref(before);
    json_decref(after);
    script_free(&again);
    free(printed);
}
