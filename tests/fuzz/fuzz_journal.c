/* A run's journal says the same to one who follows it as it grows and to one who reads it afterwards. */
#include <fcntl.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/run/run.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define RUN_ID "0123456789abcdef"
#define PIECE_SIZE 37

static void follow(struct journal_reader *reader, const char *path, const char *text, size_t size)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    for (size_t at = 0; at < size; at += PIECE_SIZE) {
        REQUIRE(fd_write_all(fd, text + at, size - at < PIECE_SIZE ? size - at : PIECE_SIZE) == 0);
        journal_read(reader, NULL, NULL);
    }
    close(fd);
}

static void compare(const struct run_status *followed, const struct run_status *read)
{
    REQUIRE(!followed->alive && !read->alive && text_equal(followed->ending, read->ending));
    REQUIRE(followed->count == read->count && followed->ended_ms == read->ended_ms);
    for (size_t i = 0; i < read->count; i++) {
        const struct run_item *first = &followed->items[i], *second = &read->items[i];
        REQUIRE(second->phase == RUN_ENDED || second->phase == RUN_SKIPPED);
        REQUIRE(text_equal(run_item_word(first), run_item_word(second)));
        REQUIRE(text_equal(first->message, second->message) && first->notes.count == second->notes.count);
    }
}

/* What is done is never tried again. */
static void check_retry(const struct run_status *status)
{
    struct request *requests = NULL;
    size_t count = 0, undone = 0;
    if (run_retry_requests(&requests, &count, world_settings(), RUN_ID, NULL) < 0)
        return;
    for (size_t i = 0; i < status->count; i++)
        undone += !run_item_is_done(&status->items[i]);
    REQUIRE(count == undone);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(!requests[i].force);
        request_clear(&requests[i]);
    }
    free(requests);
}

void fuzz_one(char *text, size_t size)
{
    char *folder = run_folder(world_settings(), RUN_ID);
    char *path = xasprintf("%s/journal", folder), *lock_path = xasprintf("%s/lock", folder);
    const char *head_end = memchr(text, '\n', size);
    size_t head = head_end ? (size_t)(head_end + 1 - text) : size;
    world_write(text, head, "%s", path);
    struct journal_reader *reader = NULL;
    struct error err = {0};
    if (journal_reader_new(&reader, world_settings(), RUN_ID, &err) < 0) {
        REQUIRE(err.kind == ERROR_MALFORMED);
    } else {
        int lock = file_lock(lock_path, NULL);
        follow(reader, path, text + head, size - head);
        REQUIRE(close(lock) == 0);
        journal_read(reader, NULL, NULL);
        struct run_status status;
        REQUIRE(run_read(&status, world_settings(), RUN_ID, NULL) == 0);
        compare(journal_status(reader), &status);
        check_retry(&status);
        run_status_clear(&status);
    }
    journal_reader_free(reader);
    free(lock_path);
    free(path);
    free(folder);
}
