/* The parsers of topologies, one in each file. Their `target` is a node_survey. */
#ifndef MEASURE_TOPOLOGY_FORMATS_H
#define MEASURE_TOPOLOGY_FORMATS_H

#include "measure/text/text_format.h"
#include "measure/topology/node_facts.h"

extern const text_format nvidia_smi_format;
extern const text_format nccl_xml_format;
extern const text_format ibstat_format;
extern const text_format ibv_devinfo_format;

#endif
