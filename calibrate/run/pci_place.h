/* Where a device sits in its host, from sysfs. Virtual machines often show none of it. */
#ifndef CALIBRATE_PCI_PLACE_H
#define CALIBRATE_PCI_PLACE_H

#include "measure/topology/node_facts.h"

typedef struct pci_place {
    char path[512]; /* through every bridge above it; "" if it is not shown */
    int numa_node;  /* -1 likewise */
    pcie_slot slot;
} pci_place;

typedef enum pci_distance {
    PCI_SAME_SWITCH,
    PCI_SAME_NUMA_NODE,
    PCI_ACROSS_NUMA_NODES
} pci_distance;

/* `folder` is the device's, or a link to it. */
pci_place pci_place_at(const char *folder);
pci_distance pci_distance_between(const pci_place *first, const pci_place *second);

/* If not, a device that seems only to share its NUMA node may share its switch too. */
bool pci_shows_bridges(const pci_place *place);

/* The number that a file starts with; NaN if there is none. */
double sysfs_number(const char *folder, const char *file);

/* Keeps this thread, and so the memory that it touches first, on the device's own processors, as
 * far as the launcher allows. NULL gives it back all that the launcher allows. */
void run_beside(const pci_place *place);

/* How many processors the launcher allows. Call it before run_beside() and before any thread. */
int allowed_processors(void);

#endif
