/* What the elements of NCCL's topology XML say about a node. */
#ifndef MEASURE_NCCL_XML_TREE_H
#define MEASURE_NCCL_XML_TREE_H

#include "measure/topology/node_facts.h"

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

/* Starts as all zeros. */
typedef struct xml_tree {
    const char *limit_error; /* the message, once a size limit is passed; NULL until then */
    int depth;               /* the caller lowers it as elements end */
    xml_scope scopes[XML_MAX_DEPTH + 1];
    int elements;  /* the number seen so far */
    char host[32]; /* the first <cpu>'s host_hash */
    node_facts node;
    xml_gpu gpus[NODE_MAX_GPUS];
    xml_link links[XML_MAX_LINKS];
    int link_count;
} xml_tree;

/* `attributes` holds names and values in turn, and ends with NULL. */
void xml_tree_enter(xml_tree *tree, const char *name, const char **attributes);

/* Adds the GPUs and ports of the finished tree to the survey. */
void xml_tree_report(xml_tree *tree, long line, node_survey *survey);

#endif
