/* The collector's own view of its job, which its sinks share. */
#include "collector/collector.h"

const struct view *collector_view(struct collector *collector)
{
    if (collector->view.job)
        view_refresh(&collector->view);
    else if (!view_open(&collector->view, collector->folder.path, collector->folder.job,
                        &(struct rtl_error){0}))
        return NULL;
    return &collector->view;
}
