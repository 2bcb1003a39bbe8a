#include "xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

/* libxml2 describes each attribute by five pointers. */
enum {
    ATTRIBUTE_NAME = 0,
    ATTRIBUTE_START = 3,
    ATTRIBUTE_END = 4,
    ATTRIBUTE_SIZE = 5,
};

struct XmlParser {
    XmlHandler handler;
    void *context;
    xmlParserCtxt *parser;
    GError *error;
    int lines_before;
};

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    XmlParser *xml = context;
    XmlElement element = {(const char *)name, (const char *)uri, attribute_count,
                          (const char **)attributes};
    if (!xml->error && xml->handler.start)
        xml->handler.start(xml->context, &element, &xml->error);
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix, (void)uri;
    XmlParser *xml = context;
    if (!xml->error && xml->handler.end)
        xml->handler.end(xml->context, (const char *)name, &xml->error);
}

static void on_text(void *context, const xmlChar *text, int length)
{
    XmlParser *xml = context;
    if (!xml->error && xml->handler.text)
        xml->handler.text(xml->context, (Text){(const char *)text, (gsize)length}, &xml->error);
}

static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    XmlParser *xml = context;
    if (!xml->error)
        error_set(&xml->error, "its XML declares a document type at line %d, which is not allowed.",
                  xml_parser_line(xml));
    xmlStopParser(xml->parser);
}

static void on_error(void *context, xmlErrorPtr failure)
{
    XmlParser *xml = context;
    g_autofree char *message = g_utf8_make_valid(failure->message ? failure->message : "", -1);
    if (!xml->error && failure->level == XML_ERR_FATAL)
        error_set(&xml->error, "its XML is ill-formed at line %d (%s).",
                  xml->lines_before + failure->line, g_strchomp(g_strdelimit(message, "\n", ' ')));
}

/* Encoding errors bypass the parser's handler, and would otherwise go to standard error. libxml2
 * keeps this handler for each thread. */
static void ignore_message(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

/* libxml2 would set itself up on first use, which is not safe from two threads at once. */
static void *set_up_library(void *unused)
{
    xmlInitParser();
    return unused;
}

XmlParser *xml_parser_new(const XmlHandler *handler, void *context, bool is_decoded)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, set_up_library, NULL);
    xmlSAXHandler callbacks = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .cdataBlock = on_text,
        .ignorableWhitespace = on_text,
        .internalSubset = on_doctype,
        .serror = (xmlStructuredErrorFunc)on_error,
    };
    XmlParser *xml = g_new(XmlParser, 1);
    *xml = (XmlParser){*handler, context, xmlCreatePushParserCtxt(&callbacks, xml, NULL, 0, NULL),
                       NULL, 0};
    /* No entity can be declared, so NOENT only decodes &amp; and the like in attributes. */
    xmlCtxtUseOptions(xml->parser,
                      XML_PARSE_NONET | XML_PARSE_NOENT | (is_decoded ? XML_PARSE_IGNORE_ENC : 0));
    return xml;
}

void xml_parser_free(XmlParser *xml)
{
    xmlFreeDoc(xml->parser->myDoc);
    xmlFreeParserCtxt(xml->parser);
    g_clear_error(&xml->error);
    g_free(xml);
}

bool xml_parser_feed(XmlParser *xml, Text bytes, bool is_last, GError **error)
{
    xmlSetGenericErrorFunc(NULL, ignore_message);
    xmlParseChunk(xml->parser, bytes.bytes, (int)bytes.length, is_last);
    if (!xml->error)
        return (xml->parser->wellFormed && !xml->parser->disableSAX) ||
               fail(error, "its XML is ill-formed at line %d.", xml_parser_line(xml));
    g_propagate_error(error, g_error_copy(xml->error));
    return false;
}

void xml_parser_start_at(XmlParser *xml, int line)
{
    xml->lines_before = line - 1;
}

int xml_parser_line(const XmlParser *xml)
{
    return xml->lines_before + MAX(xmlSAX2GetLineNumber(xml->parser), 1);
}

const char *xml_attribute_name(const XmlElement *element, int index)
{
    return element->attributes[(gsize)index * ATTRIBUTE_SIZE + ATTRIBUTE_NAME];
}

Text xml_attribute(const XmlElement *element, const char *name)
{
    for (gsize i = 0; i < (gsize)element->attribute_count; i++) {
        const char **attribute = element->attributes + i * ATTRIBUTE_SIZE;
        if (*attribute[ATTRIBUTE_NAME] == *name && g_str_equal(attribute[ATTRIBUTE_NAME], name))
            return text_between(attribute[ATTRIBUTE_START], attribute[ATTRIBUTE_END]);
    }
    return text_of("");
}

char *xml_attribute_copy(const XmlElement *element, const char *name)
{
    Text value = xml_attribute(element, name);
    return g_strndup(value.bytes, value.length);
}
