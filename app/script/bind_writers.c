/* An export's output, and the formats that it can be written in. */
#include "native.h"

#include "base/escape.h"

#include <libxml/chvalid.h>
#include <libxml/xmlwriter.h>

static bool add_output(Sandbox *sandbox, Text text)
{
    if (sandbox->memory_used + text.length > sandbox->memory_limit)
        return false;
    sandbox->memory_used += text.length;
    g_string_append_len(sandbox->output, text.bytes, (gssize)text.length);
    return true;
}

static int raise_too_large(lua_State *lua)
{
    lua_pushfstring(lua, "the output is larger than %I MB, which is the limit for scripts.",
                    (lua_Integer)(sandbox_of(lua)->memory_limit >> 20));
    return lua_error(lua);
}

static int write_output(lua_State *lua)
{
    for (int i = 1; i <= lua_gettop(lua); i++)
        if (!add_output(sandbox_of(lua), spell_argument(lua, i)))
            return raise_too_large(lua);
    return 0;
}

static int measure_output(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)sandbox_of(lua)->output->len);
    return 1;
}

static int escape_with(lua_State *lua, void (*append)(GString *out, Text text))
{
    Text text = spell_argument(lua, 1);
    GString *out = push_buffer(lua);
    lua_toclose(lua, -1);
    append(out, text);
    lua_pushlstring(lua, out->str, out->len);
    return 1;
}

static void append_guarded(GString *out, Text text)
{
    csv_append_field(out, text, true);
}

static void append_unguarded(GString *out, Text text)
{
    csv_append_field(out, text, false);
}

static int escape_csv(lua_State *lua)
{
    return escape_with(lua, lua_toboolean(lua, 2) ? append_guarded : append_unguarded);
}

static int escape_markdown(lua_State *lua)
{
    return escape_with(lua, markdown_append_text);
}

static int escape_json(lua_State *lua)
{
    return escape_with(lua, json_append_string);
}

static int take_xml(void *sandbox, const char *bytes, int length)
{
    /* Passing the limit is noticed at the next step; a failure here would be printed by libxml2. */
    if (!add_output(sandbox, (Text){bytes, (gsize)length}))
        ((Sandbox *)sandbox)->has_lost_output = true;
    return length;
}

/* A tag's end comes in one piece, and any other > is escaped. */
static int take_dotnet_xml(void *sandbox, const char *bytes, int length)
{
    int done = 0;
    for (int i = 0; i < length; i++)
        if (bytes[i] == '\n' || (bytes[i] == '/' && i + 1 < length && bytes[i + 1] == '>')) {
            take_xml(sandbox, bytes + done, i - done);
            take_xml(sandbox, bytes[i] == '/' ? " " : "\r", 1);
            done = i;
        }
    take_xml(sandbox, bytes + done, length - done);
    return length;
}

static int open_element(lua_State *lua);
static int write_attribute(lua_State *lua);
static int write_text(lua_State *lua);
static int close_element(lua_State *lua);
static int finish_document(lua_State *lua);

static const BoxType XML_BOX = {
    "xml",
    (GDestroyNotify)xmlFreeTextWriter,
    (const luaL_Reg[]){
        {"open", open_element},
        {"attribute", write_attribute},
        {"text", write_text},
        {"close", close_element},
        {"finish", finish_document},
        {0},
    },
};

static int new_xml(lua_State *lua)
{
    bool is_dotnet = lua_toboolean(lua, 1);
    void **box = box_push(lua, &XML_BOX);
    xmlTextWriter *writer = *box = xmlNewTextWriter(xmlOutputBufferCreateIO(
        is_dotnet ? take_dotnet_xml : take_xml, NULL, sandbox_of(lua), NULL));
    xmlTextWriterSetIndent(writer, true);
    xmlTextWriterSetIndentString(writer, BAD_CAST "  ");
    xmlTextWriterStartDocument(writer, NULL, is_dotnet ? NULL : "utf-8", NULL);
    return 1;
}

static int conclude(lua_State *lua, int status, const char *failure)
{
    if (sandbox_of(lua)->has_lost_output)
        return raise_too_large(lua);
    if (status >= 0)
        return 0;
    lua_pushstring(lua, failure);
    return lua_error(lua);
}

static const xmlChar *check_name(lua_State *lua)
{
    Text name = check_text(lua, 2);
    if (strlen(name.bytes) < name.length || xmlValidateQName(BAD_CAST name.bytes, false) != 0) {
        lua_pushfstring(lua, "\"%s\" cannot be a name in XML.", name.bytes);
        lua_error(lua);
    }
    return BAD_CAST name.bytes;
}

/* Pushes the text, with the replacement character for each that XML forbids. */
static const xmlChar *check_content(lua_State *lua, int index)
{
    Text text = spell_argument(lua, index);
    luaL_Buffer content;
    luaL_buffinit(lua, &content);
    for (const char *at = text.bytes; at < text_end(text); at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (xmlIsCharQ(c))
            luaL_addlstring(&content, at, (gsize)(g_utf8_next_char(at) - at));
        else
            luaL_addstring(&content, "\uFFFD");
    }
    luaL_pushresult(&content);
    return BAD_CAST lua_tostring(lua, -1);
}

static int open_element(lua_State *lua)
{
    return conclude(lua, xmlTextWriterStartElement(box_check(lua, 1, &XML_BOX), check_name(lua)),
                    "no XML element can begin here.");
}

static int write_attribute(lua_State *lua)
{
    const xmlChar *name = check_name(lua);
    return conclude(
        lua, xmlTextWriterWriteAttribute(box_check(lua, 1, &XML_BOX), name, check_content(lua, 3)),
        "no XML attribute can stand here.");
}

static int write_text(lua_State *lua)
{
    return conclude(lua,
                    xmlTextWriterWriteString(box_check(lua, 1, &XML_BOX), check_content(lua, 2)),
                    "no XML text can stand here.");
}

static int close_element(lua_State *lua)
{
    return conclude(lua, xmlTextWriterEndElement(box_check(lua, 1, &XML_BOX)),
                    "no XML element is open.");
}

static int finish_document(lua_State *lua)
{
    int status = xmlTextWriterEndDocument(box_check(lua, 1, &XML_BOX));
    GString *output = sandbox_of(lua)->output;
    if (output->len > 2 && g_str_equal(output->str + output->len - 2, "\r\n"))
        g_string_truncate(output, output->len - 2); /* .NET ends with the root's tag */
    return conclude(lua, status, "the XML cannot end here.");
}

const luaL_Reg WRITER_FUNCTIONS[] = {
    {"write", write_output},
    {"csv_field", escape_csv},
    {"markdown_text", escape_markdown},
    {"json_string", escape_json},
    {"xml", new_xml},
    {"written", measure_output},
    {0},
};
