/* NCCL's and RCCL's topology XML. Expat is given the <system> element alone, so the text around it
 * does not matter and no entity is ever declared. */
#include "measure/topology/topology_formats.h"

#include "measure/support/allocate.h"
#include "measure/text/line_prefix.h"
#include "measure/topology/nccl_xml_tree.h"

#include <expat.h>
#include <string.h>

#define MAX_XML_BYTES (4 << 20)

typedef struct xml_state {
    XML_Parser parser; /* NULL outside <system> */
    long first_line;
    long last_line;
    size_t bytes;
    line_prefix prefix;
    xml_tree tree;
} xml_state;

static void XMLCALL start_element(void *state, const char *name, const char **attributes)
{
    xml_state *xml = state;
    xml_tree_enter(&xml->tree, name, attributes);
    if (xml->tree.limit_error != NULL)
        XML_StopParser(xml->parser, XML_FALSE);
}

static void XMLCALL end_element(void *state, const char *name)
{
    xml_state *xml = state;
    (void)name;
    if (xml->tree.limit_error == NULL && --xml->tree.depth == 0)
        XML_StopParser(xml->parser, XML_FALSE);
}

/* Gives Expat one line. The handler of </system> stops the parser, so success, too, ends in an
 * error code: XML_ERROR_ABORTED. */
static void feed(xml_state *xml, const char *text, long line, bool is_last, node_survey *survey)
{
    size_t length = strlen(text);
    xml->bytes += length + 1;
    if (xml->bytes > MAX_XML_BYTES)
        xml->tree.limit_error = "the XML is longer than the limit of 4 MiB";
    else if (XML_Parse(xml->parser, text, (int)length, XML_FALSE) == XML_STATUS_OK &&
             XML_Parse(xml->parser, "\n", 1, is_last) == XML_STATUS_OK)
        return;
    enum XML_Error cause = XML_GetErrorCode(xml->parser);
    if (xml->tree.limit_error != NULL)
        input_fail(survey->input, line, "%s", xml->tree.limit_error);
    else if (cause == XML_ERROR_ABORTED)
        xml_tree_report(&xml->tree, xml->first_line, survey);
    else
        input_fail(survey->input, line, "the XML is cut off or damaged: %s",
                   XML_ErrorString(cause));
    XML_ParserFree(xml->parser);
    xml->parser = NULL;
}

static bool read_line(void *state, const text_line *line, void *survey)
{
    xml_state *xml = state;
    const char *text = line_prefix_skip(&xml->prefix, line->text);
    if (xml->parser == NULL) {
        text = strstr(line->text, "<system version");
        if (text == NULL)
            return false;
        memset(xml, 0, sizeof *xml);
        xml->first_line = line->number;
        xml->parser = must_have(XML_ParserCreate("UTF-8"));
        XML_SetUserData(xml->parser, xml);
        XML_SetElementHandler(xml->parser, start_element, end_element);
        line_prefix_learn(&xml->prefix, line->text, text);
    }
    xml->last_line = line->number;
    feed(xml, text, line->number, false, survey);
    return true;
}

static void finish(void *state, void *survey)
{
    xml_state *xml = state;
    if (xml->parser != NULL)
        feed(xml, "", xml->last_line, true, survey);
}

const text_format nccl_xml_format = {"NCCL's topology XML", sizeof(xml_state), read_line, finish};
