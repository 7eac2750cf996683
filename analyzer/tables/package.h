/* The XML parts of a zipped document. Names come without their namespace prefix. */
#ifndef RTL_TABLES_PACKAGE_H
#define RTL_TABLES_PACKAGE_H

#include "base/error.h"
#include "base/span.h"

struct rtl_package;

struct rtl_xml_visitor {
    void *context;
    void (*open)(void *context, const char *name, const char **attributes);
    void (*text)(void *context, struct rtl_span text); /* these two may be NULL */
    void (*close)(void *context, const char *name);
};

/* The caller closes `*package`. Errors do not name the file. */
bool rtl_package_open(const char *path, struct rtl_package **package, struct rtl_error *err);
void rtl_package_close(struct rtl_package *package); /* accepts NULL */
bool rtl_package_has(struct rtl_package *package, const char *part);
bool rtl_package_visit(struct rtl_package *package, const char *part,
                       const struct rtl_xml_visitor *visitor, struct rtl_error *err);

/* Empty if there is none. */
const char *rtl_xml_attribute(const char **attributes, const char *name);

#endif
