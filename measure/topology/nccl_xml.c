/* NCCL's and RCCL's topology XML. Expat is given the <system> element alone, so the text around it
 * does not matter and no entity is ever declared. */
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "measure/topology/node_facts.h"

#include <expat.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define MAX_XML_BYTES     (4 << 20)
#define XML_MAX_DEPTH     32
#define XML_MAX_LINKS     (NODE_MAX_GPUS * NODE_MAX_GPUS)
#define BUS_ADDRESS_BYTES 24

/* What is known inside an element. It starts as a copy of the parent's scope. */
typedef struct xml_scope {
    bool on_other_host;
    int cpu;        /* identifies the enclosing <cpu>, by its element number */
    int pcie_root;  /* likewise for the outermost <pci> */
    int gpu_number; /* from 1; 0 outside a GPU, like port_number */
    int port_number;
    port_kind port_kind;
    pcie_slot slot;
} xml_scope;

typedef struct xml_gpu {
    char address[BUS_ADDRESS_BYTES];
    xml_scope scope;
    int switch_links; /* its NVLinks to NVSwitches */
} xml_gpu;

typedef struct xml_link {
    int gpu;
    char target[BUS_ADDRESS_BYTES]; /* the other end's PCI address */
    int count;
} xml_link;

typedef struct xml_tree {
    XML_Parser parser; /* NULL outside <system> */
    node_survey *survey;
    long first_line;
    long line;
    size_t bytes;
    line_prefix prefix;
    int depth; /* of the current element */
    xml_scope scopes[XML_MAX_DEPTH + 1];
    int elements;  /* the number seen so far */
    char host[32]; /* the first <cpu>'s host_hash */
    node_facts node;
    xml_gpu gpus[NODE_MAX_GPUS];
    xml_link links[XML_MAX_LINKS];
    int link_count;
} xml_tree;

/* Refuses the file, and stops the parser, if `count` has reached its limit. */
static bool has_room(xml_tree *tree, size_t count, size_t limit, const char *message)
{
    if (count < limit)
        return true;
    XML_StopParser(tree->parser, XML_FALSE);
    return input_fail(tree->survey->input, tree->line, "%s", message);
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; attributes[0] != NULL; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return "";
}

/* The number that an attribute starts with, as in "16.0 GT/s PCIe"; 0 if there is none. */
static double number_attribute(const char **attributes, const char *name)
{
    const char *text = attribute(attributes, name);
    printed_number number;
    return word_to_number(next_word(&text), &number) ? number.value : 0;
}

static int count_attribute(const char **attributes, const char *name)
{
    double count = number_attribute(attributes, name);
    return count <= UCHAR_MAX ? (int)count : 0;
}

static pcie_slot slot_of(const char **attributes)
{
    static const double gigatransfers_per_s[] = {2.5, 5, 8, 16, 32, 64, 128};
    pcie_slot slot = {.lanes = count_attribute(attributes, "link_width")};
    for (size_t i = 0; i < COUNT_OF(gigatransfers_per_s); i++)
        if (number_attribute(attributes, "link_speed") == gigatransfers_per_s[i])
            slot.generation = (int)i + 1;
    return slot;
}

/* A dump from a multi-node NVLink domain lists every host in it. Only the first is read. */
static void enter_cpu(xml_tree *tree, xml_scope *scope, const char **attributes)
{
    const char *host = attribute(attributes, "host_hash");
    if (tree->host[0] == '\0')
        snprintf(tree->host, sizeof tree->host, "%s", host);
    scope->on_other_host = strncmp(host, tree->host, sizeof tree->host - 1) != 0;
    scope->cpu = tree->elements;
}

static void add_gpu(xml_tree *tree, xml_scope *scope, const char *address)
{
    gpu_facts *gpus = &tree->node.gpus;
    if (!has_room(tree, gpus->count, NODE_MAX_GPUS, "more than 64 GPUs"))
        return;
    xml_gpu *gpu = &tree->gpus[gpus->count];
    scope->gpu_number = ++gpus->count;
    gpus->slot = scope->slot;
    gpu->scope = *scope;
    snprintf(gpu->address, sizeof gpu->address, "%s", address);
}

static port_facts *add_port(xml_tree *tree, const xml_scope *scope)
{
    if (!has_room(tree, tree->node.port_count, NODE_MAX_PORTS, "more than 256 ports"))
        return NULL;
    port_facts *port = &tree->node.ports[tree->node.port_count++];
    *port = (port_facts){.kind = scope->port_kind, .slot = scope->slot};
    return port;
}

/* PCI classes: 03 display, 12 accelerator, 0207 InfiniBand, and other 02s Ethernet. */
static void enter_pci(xml_tree *tree, xml_scope *scope, const char **attributes)
{
    const char *class = attribute(attributes, "class");
    scope->slot = slot_of(attributes);
    if (scope->pcie_root == 0)
        scope->pcie_root = tree->elements;
    if (starts_with(class, "0x03") || starts_with(class, "0x12")) {
        tree->node.gpus.is_nvidia |= strcmp(attribute(attributes, "vendor"), "0x10de") == 0;
        add_gpu(tree, scope, attribute(attributes, "busid"));
    } else if (starts_with(class, "0x02")) {
        scope->port_kind = starts_with(class, "0x0207") ? PORT_KIND_INFINIBAND : PORT_KIND_ETHERNET;
        if (starts_with(attribute(attributes, "device"), "0xefa"))
            scope->port_kind = PORT_KIND_EFA;
        add_port(tree, scope);
        scope->port_number = tree->node.port_count;
    }
}

/* A NIC's first <net> describes the port that its <pci> added. Each later one adds a port. */
static void enter_net(xml_tree *tree, const xml_scope *scope, const char **attributes)
{
    port_facts *port = scope->port_number > 0 ? &tree->node.ports[scope->port_number - 1] : NULL;
    if (port == NULL || port->device[0] != '\0')
        port = add_port(tree, scope);
    if (port == NULL)
        return;
    snprintf(port->device, sizeof port->device, "%s", attribute(attributes, "name"));
    port->number = 1; /* the "port" attribute is unusable: it also counts the card's devices */
    port->rate_bits_per_s = number_attribute(attributes, "speed") * 1e6;
    for (const port_facts *earlier = tree->node.ports; earlier < port; earlier++)
        port->number += strcmp(earlier->device, port->device) == 0;
}

/* Only a file from NCCL_TOPO_DUMP_FILE has <gpu> elements and links. In RCCL's, "sm" counts compute
 * units, and "gcn" names the architecture. */
static void enter_gpu(xml_tree *tree, const char **attributes)
{
    gpu_facts *gpus = &tree->node.gpus;
    const char *gcn = attribute(attributes, "gcn");
    gpus->shows_links = gpus->may_be_partial = true;
    gpus->is_amd = gcn[0] != '\0';
    gpus->is_nvidia = !gpus->is_amd;
    if (gpus->is_nvidia)
        gpus->compute_capability = count_attribute(attributes, "sm");
    else
        snprintf(gpus->amd_target, sizeof gpus->amd_target, "%s%.8s",
                 starts_with(gcn, "gfx") ? "" : "gfx", gcn);
}

static void enter_link(xml_tree *tree, const xml_scope *scope, const char **attributes)
{
    int count = count_attribute(attributes, "count");
    if (starts_with(attribute(attributes, "tclass"), "0x0680")) { /* an NVSwitch */
        tree->gpus[scope->gpu_number - 1].switch_links += count;
    } else if (has_room(tree, tree->link_count, XML_MAX_LINKS, "more than 4096 links")) {
        xml_link *link = &tree->links[tree->link_count++];
        *link = (xml_link){.gpu = scope->gpu_number - 1, .count = count};
        snprintf(link->target, sizeof link->target, "%s", attribute(attributes, "target"));
    }
}

/* `attributes` holds names and values in turn, and ends with NULL. */
static void XMLCALL start_element(void *state, const char *name, const char **attributes)
{
    xml_tree *tree = state;
    if (!has_room(tree, tree->depth, XML_MAX_DEPTH, "the XML is nested more than 32 deep"))
        return;
    xml_scope *scope = &tree->scopes[++tree->depth];
    *scope = scope[-1];
    tree->elements++;
    if (scope->on_other_host)
        return;
    if (strcmp(name, "cpu") == 0)
        enter_cpu(tree, scope, attributes);
    else if (strcmp(name, "pci") == 0)
        enter_pci(tree, scope, attributes);
    else if (strcmp(name, "net") == 0)
        enter_net(tree, scope, attributes);
    else if (scope->gpu_number > 0 && strcmp(name, "gpu") == 0)
        enter_gpu(tree, attributes);
    else if (scope->gpu_number > 0 && (strcmp(name, "nvlink") == 0 || strcmp(name, "xgmi") == 0))
        enter_link(tree, scope, attributes);
}

static void join_gpus(gpu_facts *gpus, int from, int to, int links)
{
    if (from != to && links > gpus->links[from][to])
        gpus->links[from][to] = gpus->links[to][from] = (unsigned char)MIN(links, UCHAR_MAX);
}

static void describe_gpus(xml_tree *tree)
{
    gpu_facts *gpus = &tree->node.gpus;
    gpus->links_are_direct = tree->link_count > 0 && tree->gpus[0].switch_links == 0;
    for (int to = 0; to < gpus->count; to++) {
        const xml_gpu *gpu = &tree->gpus[to];
        for (int i = 0; i < tree->link_count; i++)
            if (strcasecmp(tree->links[i].target, gpu->address) == 0)
                join_gpus(gpus, tree->links[i].gpu, to, tree->links[i].count);
        for (int from = 0; from < gpus->count; from++)
            if (tree->gpus[from].switch_links > 0)
                join_gpus(gpus, from, to, gpu->switch_links);
        gpus->per_numa_node += gpu->scope.cpu == tree->gpus[0].scope.cpu;
        gpus->per_pcie_switch += gpu->scope.pcie_root == tree->gpus[0].scope.pcie_root;
    }
}

/* At </system>, reports the GPUs and ports. */
static void XMLCALL end_element(void *state, const char *name)
{
    (void)name;
    xml_tree *tree = state;
    node_facts *node = &tree->node;
    if (--tree->depth > 0)
        return;
    XML_StopParser(tree->parser, XML_FALSE);
    if (node->gpus.count == 0 && node->port_count == 0)
        input_fail(tree->survey->input, tree->first_line, "this XML holds no GPU and no NIC");
    describe_gpus(tree);
    if (node->gpus.count > 0)
        survey_add_gpus(tree->survey, tree->first_line, &node->gpus);
    for (int i = 0; i < node->port_count; i++) {
        if (node->ports[i].device[0] == '\0')
            node->ports[i].number = i + 1;
        survey_add_port(tree->survey, tree->first_line, &node->ports[i]);
    }
}

/* Gives Expat one line. </system> stops the parser, so success, too, ends in an error code:
 * XML_ERROR_ABORTED. */
static void feed(xml_tree *tree, const char *text, bool is_last)
{
    size_t length = strlen(text);
    tree->bytes += length + 1;
    if (tree->bytes > MAX_XML_BYTES)
        input_fail(tree->survey->input, tree->line, "the XML is longer than the limit of 4 MiB");
    else if (XML_Parse(tree->parser, text, (int)length, XML_FALSE) == XML_STATUS_OK &&
             XML_Parse(tree->parser, "\n", 1, is_last) == XML_STATUS_OK)
        return;
    else if (XML_GetErrorCode(tree->parser) != XML_ERROR_ABORTED)
        input_fail(tree->survey->input, tree->line, "the XML is cut off or damaged: %s",
                   XML_ErrorString(XML_GetErrorCode(tree->parser)));
    XML_ParserFree(tree->parser);
    tree->parser = NULL;
}

static bool read_line(void *state, const text_line *line, void *survey)
{
    xml_tree *tree = state;
    const char *text = line_prefix_skip(&tree->prefix, line->text);
    if (tree->parser == NULL) {
        text = strstr(line->text, "<system version");
        if (text == NULL)
            return false;
        *tree =
            (xml_tree){must_have(XML_ParserCreate("UTF-8")), survey, .first_line = line->number};
        XML_SetUserData(tree->parser, tree);
        XML_SetElementHandler(tree->parser, start_element, end_element);
        line_prefix_learn(&tree->prefix, line->text, text);
    }
    tree->line = line->number;
    feed(tree, text, false);
    return true;
}

static void finish(void *state, void *survey)
{
    (void)survey;
    if (((xml_tree *)state)->parser != NULL)
        feed(state, "", true);
}

const text_format nccl_xml_format = {"NCCL's topology XML", sizeof(xml_tree), read_line, finish};
