/* A device's position on PCIe, from sysfs. Virtual machines often hide it. */
#ifndef CALIBRATE_PCI_LOCATION_H
#define CALIBRATE_PCI_LOCATION_H

#include "measure/topology/node_facts.h"

typedef struct pci_location {
    char path[512]; /* its sysfs path, which names each bridge above it; "" if hidden */
    int numa_node;  /* -1 if hidden */
    pcie_slot slot;
} pci_location;

typedef enum pci_distance {
    PCI_SAME_SWITCH,
    PCI_SAME_NUMA_NODE,
    PCI_ACROSS_NUMA_NODES
} pci_distance;

/* `folder` is the device's folder in sysfs, or a link to it. */
pci_location pci_location_at(const char *folder);
pci_distance pci_distance_between(const pci_location *first, const pci_location *second);

/* False if sysfs hides the bridges. Devices on one switch then seem to share only a NUMA node. */
bool pci_shows_bridges(const pci_location *location);

/* The first line of a file, without its end; "" if there is none. */
typedef struct sysfs_line {
    char text[1024];
} sysfs_line;
sysfs_line sysfs_text(const char *folder, const char *file);

/* The number that a file starts with; NaN if there is none. */
double sysfs_number(const char *folder, const char *file);

/* Binds this thread to the processors near the device, within the launcher's binding, so that
 * memory it touches first is local too. NULL restores the launcher's binding. */
void bind_thread_near(const pci_location *location);

/* How many processors the launcher allows. The first call saves that binding, so it must come
 * before any thread is started or bound. */
int allowed_processors(void);

#endif
