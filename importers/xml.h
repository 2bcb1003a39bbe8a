/* Streaming XML through libxml2. A document type declaration is refused, so no entity is ever
 * expanded or fetched. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
    const char *name;  /* without its prefix */
    const char *space; /* its namespace, or NULL */
    int attribute_count;
    const char **attributes;
} XmlElement;

/* Any of these may be NULL. Returning false ends the parse. */
typedef struct {
    bool (*start)(void *context, const XmlElement *element, GError **error);
    bool (*end)(void *context, const char *name, GError **error);
    bool (*text)(void *context, Text text, GError **error);
} XmlHandler;

typedef struct XmlParser XmlParser;

/* If `is_decoded` is true, the text is taken as UTF-8, whatever encoding it declares. */
XmlParser *xml_parser_new(const XmlHandler *handler, void *context, bool is_decoded);
void xml_parser_free(XmlParser *xml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XmlParser, xml_parser_free)

bool xml_parser_feed(XmlParser *xml, Text bytes, bool is_last, GError **error);

/* Numbers the lines from `line`, for a document that lies inside another. Call it before feeding.
 */
void xml_parser_start_at(XmlParser *xml, int line);
int xml_parser_line(const XmlParser *xml);

const char *xml_attribute_name(const XmlElement *element, int index);

/* Finds an attribute by its name without a prefix. A missing attribute is empty. */
Text xml_attribute(const XmlElement *element, const char *name);
char *xml_attribute_copy(const XmlElement *element, const char *name);
