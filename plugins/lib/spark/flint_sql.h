/* For the plugins that hand a statement to Flint itself, whose ALTER is narrower than the SQL plugin's. */
#ifndef FLINTOP_PLUGINS_FLINT_SQL_H
#define FLINTOP_PLUGINS_FLINT_SQL_H

#include <flintop/plugin.h>

/* In `plan`: refuses what Flint would, and adds any steps that it needs first. */
int flint_sql_plan(struct flintop_job *job);

#endif
