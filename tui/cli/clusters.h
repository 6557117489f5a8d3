/* A selection from each cluster that --profiles names, or from the only one. */
#ifndef FLINTOP_TUI_CLI_CLUSTERS_H
#define FLINTOP_TUI_CLI_CLUSTERS_H

#include "tui/cli/selection.h"

struct cluster_selection {
    struct invocation call; /* the command, as if it were given for this cluster alone */
    const char *name;       /* NULL without --profiles or --all-profiles */
    bool confirmed;
    bool read;
    struct error error;         /* unless it was read */
    struct selection selection; /* empty unless it was read */
};

struct clusters {
    struct cluster_selection *items;
    size_t count;
};

/* Reads them all at once; see selection_read_quietly. A glob that matches nothing joins the mistakes, which
 * the caller tells of. What exists on one cluster is no mistake on the others. */
void clusters_read(struct clusters *out, const struct invocation *call, bool confirmed);
/* Prints why any could not be read, and returns the exit status. */
int clusters_report_errors(const struct clusters *clusters);
/* One line on standard error, with the cluster's name if there are several. */
void cluster_say(const struct cluster_selection *cluster, const char *level, const char *text);
void clusters_free(struct clusters *clusters);

#endif
