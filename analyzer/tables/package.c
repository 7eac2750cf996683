/* The XML parts of a zipped document. */
#include "tables/package.h"

#include <expat.h>
#include <stdlib.h>
#include <zip.h>

enum { CHUNK = 1 << 16, MOST_EXPANSION = 500, ALWAYS_ALLOWED = 16 << 20 };

struct rtl_package {
    zip_t *archive;
};

struct parse {
    XML_Parser parser;
    const struct rtl_xml_visitor *visitor;
};

bool rtl_package_open(const char *path, struct rtl_package **package, struct rtl_error *err)
{
    int code = 0;
    *package = calloc(1, sizeof **package);
    if (!*package)
        return rtl_fail_memory(err);
    (*package)->archive = zip_open(path, ZIP_RDONLY, &code);
    if ((*package)->archive)
        return true;
    if (code == ZIP_ER_NOENT)
        return rtl_fail(err, "no such file");
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    rtl_error_set(err, "is not a whole .xlsx workbook (%s); save it as one, without a password",
                  zip_error_strerror(&error));
    zip_error_fini(&error);
    return false;
}

void rtl_package_close(struct rtl_package *package)
{
    if (package && package->archive)
        zip_discard(package->archive);
    free(package);
}

bool rtl_package_has(struct rtl_package *package, const char *part)
{
    return zip_name_locate(package->archive, part, ZIP_FL_NOCASE) >= 0;
}

static const char *local_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *rtl_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(local_name(attributes[0]), name) == 0)
            return attributes[1];
    return "";
}

static void on_open(void *context, const char *name, const char **attributes)
{
    const struct rtl_xml_visitor *visitor = ((struct parse *)context)->visitor;
    visitor->open(visitor->context, local_name(name), attributes);
}

static void on_close(void *context, const char *name)
{
    const struct rtl_xml_visitor *visitor = ((struct parse *)context)->visitor;
    if (visitor->close)
        visitor->close(visitor->context, local_name(name));
}

static void on_text(void *context, const char *text, int size)
{
    const struct rtl_xml_visitor *visitor = ((struct parse *)context)->visitor;
    if (visitor->text)
        visitor->text(visitor->context, (struct rtl_span){text, (size_t)size});
}

/* No spreadsheet writes one, and its entities could expand without end. */
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    XML_StopParser(((struct parse *)context)->parser, XML_FALSE);
}

static bool feed(XML_Parser parser, zip_file_t *file, uint64_t most_bytes, struct rtl_error *err)
{
    for (uint64_t total = 0;;) {
        void *buffer = XML_GetBuffer(parser, CHUNK);
        if (!buffer)
            return rtl_fail_memory(err);
        zip_int64_t size = zip_fread(file, buffer, CHUNK);
        if (size < 0)
            return rtl_fail(err, "is damaged: %s", zip_file_strerror(file));
        if ((total += (uint64_t)size) > most_bytes)
            return rtl_fail(err, "unpacks to over %d times its size", MOST_EXPANSION);
        if (XML_ParseBuffer(parser, (int)size, size == 0) != XML_STATUS_OK)
            return rtl_fail(err, "is damaged: %s", XML_ErrorString(XML_GetErrorCode(parser)));
        if (size == 0)
            return true;
    }
}

bool rtl_package_visit(struct rtl_package *package, const char *part,
                       const struct rtl_xml_visitor *visitor, struct rtl_error *err)
{
    zip_stat_t status;
    zip_file_t *file = zip_stat(package->archive, part, ZIP_FL_NOCASE, &status) == 0
                           ? zip_fopen(package->archive, part, ZIP_FL_NOCASE)
                           : NULL;
    if (!file)
        return rtl_fail(err, "is not an .xlsx workbook: it has no readable %.200s", part);
    struct parse parse = {XML_ParserCreate(NULL), visitor};
    bool ok = parse.parser || rtl_fail_memory(err);
    if (ok) {
        XML_SetUserData(parse.parser, &parse);
        XML_SetElementHandler(parse.parser, on_open, on_close);
        XML_SetCharacterDataHandler(parse.parser, on_text);
        XML_SetStartDoctypeDeclHandler(parse.parser, on_doctype);
        ok = feed(parse.parser, file, ALWAYS_ALLOWED + MOST_EXPANSION * status.comp_size, err) ||
             rtl_error_prefix(err, "%.200s", part);
        XML_ParserFree(parse.parser);
    }
    zip_fclose(file);
    return ok;
}
