/* INSERT INTO. Unlike a question, it goes to one plugin file, once, and takes as long as it needs. */
#ifndef FLINTOP_PLUGIN_INSERT_H
#define FLINTOP_PLUGIN_INSERT_H

#include "core/base/process.h"
#include "core/plugin/job_spec.h"
#include "core/sql/statement.h"

#define INSERT_ROLE "insert"

enum insert_ending {
    INSERT_CUT_SHORT, /* the hook did not return: rows may have been added */
    INSERT_NOT_BEGUN, /* the hook was never called */
    INSERT_FAILED,    /* the hook returned an error */
    INSERT_DONE,
};

struct insert_task {
    struct job_spec spec;
    struct statement statement;
};

/* `err` is set unless it is done. */
enum insert_ending insert_run(struct text_list *warnings, const struct settings *settings,
                              const struct insert_task *task, process_stopping *stopping, const void *context,
                              struct error *err);

/* The main function of the role; returns the exit status. */
int insert_main(const struct settings *settings, const json_t *task);

#endif
