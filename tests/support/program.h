/* Runs the built flintop, or any other program, in a sandbox: no terminal, and empty input. */
#ifndef TESTS_SUPPORT_PROGRAM_H
#define TESTS_SUPPORT_PROGRAM_H

#include "tests/support/sandbox.h"

struct program {
    pid_t pid;
    bool ended;
    int status;      /* once ended: the exit status, or 128 plus the signal */
    const char *out; /* standard output and error, as of the last program_ended or program_wait */
    const char *err;
    const char *command;
    struct sandbox *box;
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* FLINTOP(box, "list", "--json") runs flintop to its end, with --url, --datasource and the sandbox's options
 * in front of the arguments. _OK also fails the test, showing the output, unless it exits 0.
 * _START does not wait. */
#define FLINTOP_START(box, ...) program_start((box), program_flintop_words((box), WORDS(__VA_ARGS__)))
#define FLINTOP(box, ...) program_wait(FLINTOP_START((box), __VA_ARGS__))
#define FLINTOP_OK(box, ...) ASSERT_EXIT(FLINTOP((box), __VA_ARGS__), 0)
/* Its standard output, parsed. */
#define FLINTOP_JSON(box, ...) sandbox_json((box), "%s", FLINTOP_OK((box), __VA_ARGS__)->out)
/* With these arguments alone. FLINTOP_URL still names the test's node. */
#define FLINTOP_BARE(box, ...) RUN((box), program_flintop_path(box), __VA_ARGS__)

/* `flintop sql --yes STATEMENTS`, from a printf format. The table default.people is
 * DATASOURCE.default.people. */
#define SQL(box, ...) FLINTOP((box), "sql", "--yes", sandbox_text((box), __VA_ARGS__))
#define SQL_OK(box, ...) ASSERT_EXIT(SQL((box), __VA_ARGS__), 0)

/* Any program, by path or from PATH. */
#define RUN_START(box, ...) program_start((box), WORDS(__VA_ARGS__))
#define RUN(box, ...) program_wait(RUN_START((box), __VA_ARGS__))
#define RUN_OK(box, ...) ASSERT_EXIT(RUN((box), __VA_ARGS__), 0)

/* Returns the program. */
#define ASSERT_EXIT(program, status) program_check_exit(__FILE__, __LINE__, (program), (status))
struct program *program_check_exit(const char *file, int line, struct program *program, int status);

const char *program_flintop_path(struct sandbox *box);
/* The command line that FLINTOP() would run. Both arrays end with NULL. */
const char *const *program_flintop_words(struct sandbox *box, const char *const *arguments);

/* The program leads a session of its own, and is killed at teardown or if the calling thread ends. */
struct program *program_start(struct sandbox *box, const char *const *words);
/* Does not wait; brings out and err up to date. */
bool program_ended(struct program *program);
/* Fails the test, showing the output so far, if the program runs for more than three minutes. */
struct program *program_wait(struct program *program);
/* Ends it and its process group with SIGKILL, unless it has ended. */
void program_kill(struct program *program);
/* The sandbox calls this. */
void program_release(void *program);

#endif
