#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for processor affinity */
#include "run/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static cpu_set_t launcher_binding; /* the processors that the launcher allows this process */

sysfs_line sysfs_text(const char *path_format, ...)
{
    char path[PATH_MAX];
    FORMAT_INTO(path, sizeof path, path_format);
    sysfs_line line;
    FILE *stream = fopen(path, "r");
    bool ok = stream && fgets(line.text, sizeof line.text, stream);
    line.text[ok ? strcspn(line.text, "\n") : 0] = '\0';
    if (stream)
        fclose(stream);
    return line;
}

double sysfs_number(sysfs_line line)
{
    char *end = NULL;
    double number = strtod(line.text, &end);
    return end == line.text ? NAN : number;
}

/* An idle GPU slows its link, so this takes the maximum speed that both ends support. */
static pcie_slot slot_at(const char *folder)
{
    double gigatransfers_per_s = fmin(sysfs_number(sysfs_text("%s/max_link_speed", folder)),
                                      sysfs_number(sysfs_text("%s/../max_link_speed", folder)));
    double lanes = sysfs_number(sysfs_text("%s/current_link_width", folder));
    if (!(gigatransfers_per_s >= 2 && lanes >= 1 && lanes <= 32))
        return (pcie_slot){0};
    /* Generations 1, 2, 3, 4, 5 run at 2.5, 5, 8, 16, 32 GT/s, which is about 2^generation. */
    return (pcie_slot){(int)lround(log2(gigatransfers_per_s)), (int)lanes};
}

pci_location pci_location_at(const char *folder)
{
    pci_location location = {.numa_node = -1};
    char *path = realpath(folder, NULL);
    if (path) {
        snprintf(location.path, sizeof location.path, "%s", path);
        location.numa_node = (int)fmax(sysfs_number(sysfs_text("%s/numa_node", path)), -1);
        location.slot = slot_at(path);
    }
    free(path);
    return location;
}

/* The length of the path up to its root port, as in ".../pci0000:00/0000:00:01.0/"; 0 if it has
 * none. Hyper-V and many Arm hosts put more folders before it. */
static size_t length_through_root_port(const char *path)
{
    for (const char *root = strstr(path, "/pci"); root; root = strstr(root + 1, "/pci")) {
        int length = 0;
        sscanf(root, "/pci%*[0-9a-f]:%*[0-9a-f]/%*[^/]/%n", &length);
        if (length > 0)
            return (size_t)(root - path) + (size_t)length;
    }
    return 0;
}

bool pci_shows_bridges(const pci_location *location)
{
    return length_through_root_port(location->path) > 0;
}

/* Devices that share a root port share a switch. */
pci_distance pci_distance_between(const pci_location *first, const pci_location *second)
{
    size_t length = length_through_root_port(first->path);
    if (length > 0 && strncmp(first->path, second->path, length) == 0)
        return PCI_SAME_SWITCH;
    return first->numa_node == second->numa_node ? PCI_SAME_NUMA_NODE : PCI_ACROSS_NUMA_NODES;
}

int allowed_processors(void)
{
    if (CPU_COUNT(&launcher_binding) == 0)
        sched_getaffinity(0, sizeof launcher_binding, &launcher_binding);
    return CPU_COUNT(&launcher_binding);
}

/* Parses a list such as "0-55,112-167". */
static void parse_processor_list(cpu_set_t *set, char *list)
{
    for (char *rest = list; *rest >= '0' && *rest <= '9'; rest += *rest == ',') {
        long first = strtol(rest, &rest, 10);
        long last = *rest == '-' ? strtol(rest + 1, &rest, 10) : first;
        for (long processor = first; processor <= last && processor < CPU_SETSIZE; processor++)
            CPU_SET((size_t)processor, set);
    }
}

void bind_thread_near(const pci_location *location)
{
    cpu_set_t near;
    CPU_ZERO(&near);
    if (location && location->path[0]) {
        sysfs_line list = sysfs_text("%s/local_cpulist", location->path);
        parse_processor_list(&near, list.text);
    }
    CPU_AND(&near, &near, &launcher_binding);
    sched_setaffinity(0, sizeof near, CPU_COUNT(&near) > 0 ? &near : &launcher_binding);
}
