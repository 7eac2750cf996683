/* What kind of work a kernel does, going by its name. Letter case never matters. */
#ifndef RTL_ANALYSIS_CATEGORIES_H
#define RTL_ANALYSIS_CATEGORIES_H

/* "GEMM", "Attention", "COMM"... or "Other". The result is static. */
const char *rtl_kernel_category(const char *name);

/* The activity report's classes, in the order of its rows. */
enum rtl_activity {
    RTL_ACTIVITY_XLA, /* whatever is not one of the others */
    RTL_ACTIVITY_AITER_FORWARD,
    RTL_ACTIVITY_AITER_BACKWARD,
    RTL_ACTIVITY_GEMM,
    RTL_ACTIVITY_CK_BACKWARD,
    RTL_ACTIVITY_CK_FORWARD,
    RTL_ACTIVITY_TRANSFORMER_ENGINE,
    RTL_ACTIVITY_MEMORY,
    RTL_ACTIVITY_FILL,
    RTL_ACTIVITY_COLLECTIVE,
    RTL_ACTIVITIES,
};

extern const char *const rtl_activity_names[RTL_ACTIVITIES];

/* Its class in the activity report. A name of no known class counts as XLA's. */
enum rtl_activity rtl_kernel_activity(const char *name);

#endif
