#include "measure/check/clues.h"

#include "measure/support/allocate.h"
#include "measure/support/nccl_settings.h"
#include "measure/support/words.h"
#include "measure/text/line_words.h"
#include "measure/topology/nearest_preset.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_VALUE_BYTES = 1024,
    MAX_QUOTE_BYTES = 160
};

/* A setting with `values` is a clue only if it has one of them. */
static const struct {
    const char *name;
    const char *values[2];
} settings[] = {
    [SET_ALGO] = {.name = "NCCL_ALGO"},
    [SET_PROTO] = {.name = "NCCL_PROTO"},
    [SET_NVLS_OFF] = {"NCCL_NVLS_ENABLE", {"0"}},
    [SET_IB_HCA] = {.name = "NCCL_IB_HCA"},
    [SET_IB_DISABLE] = {"NCCL_IB_DISABLE", {"1"}},
    [SET_NET_SOCKET] = {"NCCL_NET", {"Socket"}},
    [SET_P2P_DISABLE] = {"NCCL_P2P_DISABLE", {"1"}},
    [SET_P2P_LEVEL_OFF] = {"NCCL_P2P_LEVEL", {"0", "LOC"}},
    [SET_GDR_LEVEL_OFF] = {"NCCL_NET_GDR_LEVEL", {"0", "LOC"}},
    [SET_MNNVL_OFF] = {"NCCL_MNNVL_ENABLE", {"0"}},
    [SET_MAX_CHANNELS] = {.name = "NCCL_MAX_NCHANNELS"},
};

/* A debug line is the clue of every row whose `text` it has, and whose `unless` it lacks. */
static const struct {
    clue_kind kind;
    const char *text;
    const char *unless;
} debug_lines[] = {
    {LOG_SOCKETS, "Using network Socket", NULL},
    {LOG_SOCKETS, "via NET/Socket", NULL},
    {LOG_SOCKETS, "rovider is tcp", NULL},
    {LOG_NETWORK, "Using network ", "Socket"},
    {LOG_NETWORK, "via NET/", "Socket"},
    {LOG_NETWORK, "rovider is efa", NULL},
    {LOG_NO_RDMA_DEVICE, "NET/IB : No device found", NULL},
    {LOG_NO_RDMA_DEVICE, "Failed to open libibverbs", NULL},
    {LOG_EFA, "rovider is efa", NULL},
    {LOG_NIC_LIST, "NET/IB : Using [", NULL},
    {LOG_PEER_ACCESS, "via P2P", NULL},
    {LOG_HOST_MEMORY, "via SHM", NULL},
    {LOG_HOST_MEMORY, "via direct shared memory", NULL},
    {LOG_GPUDIRECT, "/GDRDMA", NULL},
    {LOG_GPUDIRECT, " GDR 1", NULL},
    {LOG_NO_GPUDIRECT, " GDR 0", NULL},
    {LOG_NO_GPUDIRECT, "[receive] via NET/", "/GDRDMA"},
    {LOG_NO_GPUDIRECT, "GPU Direct RDMA Disabled for HCA", "Socket"},
    {LOG_SOME_NO_GPUDIRECT, "[send] via NET/", "/GDRDMA"},
    {LOG_SOME_NO_GPUDIRECT, "GPU Direct RDMA Disabled for GPU", NULL},
    {LOG_NO_NVLS, "NVLS multicast support is not available", NULL},
    {LOG_NO_NVLS, " 0 nvls channels", NULL},
    {LOG_NO_MNNVL, " MNNVL 0", NULL},
};

typedef struct file_scan {
    report *all;
    const char *file;
    bool has_timings;
    run_clues *run;     /* the one being read */
    run_clues exported; /* the settings that outlast a command */
    bool after_table;   /* the run has printed one, so the next command starts another */
    bool has_listed_gpu;
    bool found_any;
    long line;
} file_scan;

/* A part of a line, which a function can return. */
typedef struct excerpt {
    char text[MAX_VALUE_BYTES];
} excerpt;

/* The text's first `length` bytes, without any of the `trailing` characters at their end. */
static excerpt excerpt_of(const char *text, size_t length, const char *trailing)
{
    while (length > 0 && strchr(trailing, text[length - 1]))
        length--;
    excerpt part;
    word_copy((word){text, length}, part.text, sizeof part.text);
    return part;
}

static clue make_clue(file_scan *scan, const char *value, const char *quote)
{
    name_list *texts = &scan->all->timings.texts;
    char text[MAX_VALUE_BYTES];
    snprintf(text, sizeof text, "%.700s:%ld: %.*s", scan->file, scan->line, MAX_QUOTE_BYTES,
             quote + strspn(quote, " "));
    scan->found_any = true;
    return (clue){name_list_keep(texts, value), name_list_keep(texts, text)};
}

/* Every rank repeats a line, so only the first is kept. */
static void note_once(file_scan *scan, clue_kind kind, const char *value, const char *quote)
{
    if (!scan->run->of[kind].value)
        scan->run->of[kind] = make_clue(scan, value, quote);
}

static void start_run(file_scan *scan)
{
    report *all = scan->all;
    all->runs = grow(all->runs, all->run_count, sizeof(run_clues *));
    scan->run = all->runs[all->run_count++] = allocate(1, sizeof(run_clues));
    *scan->run = scan->exported;
    scan->run->file = scan->file;
    scan->run->first_line = scan->line;
    scan->after_table = scan->has_listed_gpu = false;
}

/* Notes the value that starts at `text`. With `lasts`, it holds for the file's later runs too. */
static void note_setting(file_scan *scan, word name, const char *text, bool lasts)
{
    clue_kind kind = 0;
    while (kind < COUNT_OF(settings) && !word_is(name, settings[kind].name))
        kind++;
    if (kind == COUNT_OF(settings))
        return;
    text += strspn(text, "\"'\\");
    excerpt value = excerpt_of(text, strcspn(text, " \"'`\\"), ".,;");
    const char *const *values = settings[kind].values;
    bool counts = values[0] ? same_word(value.text, values[0]) ||
                                  (values[1] && same_word(value.text, values[1]))
                            : value.text[0];
    clue *known = &scan->run->of[kind];
    if (!counts || strchr(value.text, '$')) {
        *known = (clue){0};
    } else if (!known->value || strcmp(known->value, value.text) != 0) {
        char quote[MAX_VALUE_BYTES];
        snprintf(quote, sizeof quote, "%s=%.*s", settings[kind].name, MAX_QUOTE_BYTES, value.text);
        *known = make_clue(scan, value.text, quote);
    }
    if (lasts)
        scan->exported.of[kind] = *known;
}

static word setting_name_at(const char *text)
{
    return (word){text, strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")};
}

/* Reads each NAME=value, whether before a program, after -x or export, or in a list of JSON. */
static void read_assignments(file_scan *scan, const char *text)
{
    bool unsets = contains(text, "unset ");
    bool lasts = unsets || contains(text, "export NCCL_");
    for (const char *at = strstr(text, "NCCL_"); at; at = strstr(at + 1, "NCCL_")) {
        word name = setting_name_at(at);
        bool is_whole_name = at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        bool assigns = at[name.length] == '=';
        if (!is_whole_name || !(assigns || unsets))
            continue;
        if (scan->after_table)
            start_run(scan);
        note_setting(scan, name, assigns ? at + name.length + 1 : "", lasts);
    }
}

/* Reads "+ NET[25.0]" in GB/s, or "speed=200000" in Mb/s. Fused ports show their sum. */
static void read_nic_rate(report *all, const char *message)
{
    const char *in_graph = text_after(message, "+ NET[");
    printed_number gigabytes_per_s;
    if (in_graph && word_to_number((word){in_graph, strcspn(in_graph, "]")}, &gigabytes_per_s))
        all->nic_bits_per_s = fmax(all->nic_bits_per_s, 8e9 * gigabytes_per_s.value);
    if (starts_with(message, "NET/IB") && count_after(message, " ndevs=") <= 1)
        all->nic_bits_per_s = fmax(all->nic_bits_per_s, 1e6 * count_after(message, " speed="));
}

static void read_debug_line(file_scan *scan, const char *message)
{
    scan->found_any = scan->run->has_debug_lines = true;
    const char *value = starts_with(message, "NCCL_") ? text_after(message, " to ") : NULL;
    if (value)
        note_setting(scan, setting_name_at(message), value, false);
    for (size_t i = 0; i < COUNT_OF(debug_lines); i++)
        if (!scan->run->of[debug_lines[i].kind].value && contains(message, debug_lines[i].text) &&
            !(debug_lines[i].unless && contains(message, debug_lines[i].unless)))
            note_once(scan, debug_lines[i].kind, message, message);
    if (contains(message, "NET"))
        read_nic_rate(scan->all, message);
}

/* A device's name ends at a quote, a bracket, a comma or a table's next column. */
static excerpt device_name_at(const char *text)
{
    text += strspn(text, "\": ");
    size_t length = 0;
    while (length < MAX_QUOTE_BYTES && !strchr("\",(]|", text[length]) &&
           !starts_with(text + length, "  "))
        length++;
    return excerpt_of(text, length, " ");
}

/* A list of ranks names the GPU for sure. Other text counts if it names one of a known family. */
static void read_gpu_name(file_scan *scan, const char *text)
{
    static const char *const vendors[] = {"NVIDIA ", "Tesla ", "AMD Instinct "};
    const char *device = contains(text, "Rank ") ? text_after(text, " device ") : NULL;
    const char *listed = device ? text_after(device, "] ") : text_after(text, "\"device_info\"");
    if (listed && !scan->has_listed_gpu && !contains(listed, "NCCL ") &&
        device_name_at(listed).text[0]) {
        scan->run->of[SHOWN_GPU] = make_clue(scan, device_name_at(listed).text, "");
        scan->has_listed_gpu = true;
    }
    for (size_t i = 0; i < COUNT_OF(vendors) && !scan->run->of[SHOWN_GPU].value; i++) {
        const char *mention = strstr(text, vendors[i]);
        if (mention && family_of_gpu(device_name_at(mention).text))
            note_once(scan, SHOWN_GPU, device_name_at(mention).text, "");
    }
}

static void read_other_line(file_scan *scan, const char *text)
{
    const char *port = contains(text, "Dual-port") ? text_after(text, "Device") : NULL;
    if (scan->after_table && (port || contains(text, "nThread ") || contains(text, "_perf -") ||
                              contains(text, "test starting") || contains(text, "Using devices")))
        start_run(scan);
    /* A '#' starts a comment, or is root's prompt before the command of this log. */
    if (text[strspn(text, " ")] != '#' || (scan->has_timings && contains(text, "_perf")))
        read_assignments(scan, text);
    read_gpu_name(scan, text);
    const char *gpus = text_after(text, contains(text, "nThread ") ? " nGpus " : "\"ngpus\":");
    if (gpus)
        note_once(scan, SHOWN_THREAD_GPUS, gpus, "");
    if (port)
        note_once(scan, SHOWN_RDMA_DEVICE, device_name_at(port).text, "");
    if (contains(text, "ACSCtl:") && (contains(text, "SrcValid+") || contains(text, "ReqRedir+")))
        note_once(scan, SHOWN_ACS, "", text);
    scan->after_table |=
        contains(text, "busbw") || contains(text, "#bytes") || contains(text, "Avg bus bandwidth");
}

/* Our own reports and system files quote the logs, but are no evidence. */
static bool starts_own_output(const text_line *line)
{
    const char *text = line->text + strspn(line->text, " {");
    return line->number <= 2 &&
           (starts_with(text, "<!DOCTYPE html") || starts_with(text, "format: ") ||
            starts_with(text, "Verdict against ") || starts_with(text, "\"verdict\":"));
}

static bool read_line(const text_line *line, void *context)
{
    file_scan *scan = context;
    if (!scan->has_timings && starts_own_output(line))
        return false;
    scan->line = line->number;
    const char *message = text_after(line->text, "NCCL INFO ");
    if (message)
        read_debug_line(scan, message);
    else if (!contains(line->text, "NCCL WARN ")) /* it may suggest a setting */
        read_other_line(scan, line->text);
    return true;
}

/* Gives each of the file's timings, which are the last of the list, the run that it is in. */
static void assign_timings(report *all, size_t first_run)
{
    size_t run = all->run_count - 1;
    for (size_t i = all->timings.count; i > 0 && !all->timings.items[i - 1].clues; i--) {
        sample *item = &all->timings.items[i - 1];
        while (run > first_run && all->runs[run]->first_line > item->timing.line)
            run--;
        while (run + 1 < all->run_count && all->runs[run + 1]->first_line <= item->timing.line)
            run++;
        all->runs[run]->has_timings = true;
        item->clues = all->runs[run];
    }
}

/* Notes what a topology shows to be wrong. Files may be of several nodes, so they are not merged as
 * `calibrate topology` does: the first to show GPUs, and the first to show ports, stand for all. */
static void read_topology(file_scan *scan, const input_file *input)
{
    input_file copy = *input;
    node_facts shown = {0};
    scan->found_any |= topology_survey(&copy, &shown);
    if (copy.failed) {
        warn_user("%s; that topology is left out", copy.error.message);
        return;
    }
    model_error flaw;
    scan->line = 1;
    if (node_has_odd_port(&shown, &flaw))
        note_once(scan, SHOWN_SLOW_PORT, "", flaw.message);
    if (node_lacks_links(&shown, &flaw))
        note_once(scan, SHOWN_MISSING_LINKS, "", flaw.message);
    node_facts *node = &scan->all->node;
    if (shown.gpus.count > node->gpus.count)
        node->gpus = shown.gpus;
    if (shown.port_count > node->port_count) {
        memcpy(node->ports, shown.ports, sizeof node->ports);
        node->port_count = shown.port_count;
    }
}

static bool read_clues(input_file *input, bool has_timings, void *context)
{
    report *all = context;
    size_t first_run = all->run_count;
    file_scan scan = {all, name_list_keep(&all->timings.texts, input->name),
                      .has_timings = has_timings};
    start_run(&scan);
    read_topology(&scan, input);
    rewind(input->stream);
    read_lines(input->stream, read_line, &scan);
    assign_timings(all, first_run);
    return scan.found_any;
}

/* Whether the run's file is in the same folder as the other's, or below it. */
static bool is_under_folder_of(const run_clues *run, const run_clues *other)
{
    const char *slash = strrchr(other->file, '/');
    return strncmp(run->file, other->file, slash ? (size_t)(slash + 1 - other->file) : 0) == 0;
}

/* A run's own debug lines tell all of its settings, so it then takes only the other clues. */
static void share_clues(report *self, const run_clues *shared)
{
    bool has_neighbours = false;
    for (size_t i = 0; i < self->run_count; i++)
        has_neighbours |= self->runs[i]->has_timings && is_under_folder_of(self->runs[i], shared);
    for (size_t i = 0; i < self->run_count; i++) {
        run_clues *run = self->runs[i];
        if (!run->has_timings || (has_neighbours && !is_under_folder_of(run, shared)))
            continue;
        bool is_told = run->has_debug_lines && run->of[LOG_NETWORK].value;
        for (int kind = is_told ? SHOWN_ACS : 0; kind < CLUE_COUNT; kind++)
            if (!run->of[kind].value)
                run->of[kind] = shared->of[kind];
    }
}

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    while ((text = text_after(text, part)) != NULL)
        count++;
    return count;
}

/* Without the node's ports, only a list of whole names, which end in a number, can be counted. */
static int nics_allowed(const char *setting, const node_facts *node)
{
    int count = 0;
    for (int i = 0; i < node->port_count; i++)
        count += !node->ports[i].is_down &&
                 nccl_hca_allows(setting, node->ports[i].device, node->ports[i].number);
    if (count > 0 || setting[0] == '^' || fnmatch("*[_a-z][0-9]*", setting, 0) != 0 ||
        (starts_with(setting, "mlx") && fnmatch("mlx?_*[0-9]*", setting, 0) != 0))
        return count;
    return occurrences(setting, ",") + 1;
}

static void count_nics(run_clues *run, const node_facts *node)
{
    const char *list = run->of[LOG_NIC_LIST].value;
    if (list) {
        int infiniband = occurrences(list, "/IB") - 1; /* the line starts with NET/IB */
        int roce = occurrences(list, "/RoCE");
        run->nics = MAX(infiniband, roce);
        run->nic_kind = infiniband >= roce ? PORT_KIND_INFINIBAND : PORT_KIND_ETHERNET;
    } else if (run->of[SET_IB_HCA].value) {
        run->nics = nics_allowed(run->of[SET_IB_HCA].value, node);
    }
    if (run->of[LOG_EFA].value)
        run->nic_kind = PORT_KIND_EFA;
}

bool report_read(report *self, char *const *paths, size_t count, import_hints hints,
                 model_error *error)
{
    if (!import_with_rest(paths, count, hints, sample_list_visit, read_clues, self, error))
        return false;
    for (size_t i = 0; i < self->run_count; i++) {
        /* A run that printed no table, and that another follows in its file, has failed. */
        bool is_last = i + 1 == self->run_count || self->runs[i + 1]->file != self->runs[i]->file;
        if (!self->runs[i]->has_timings && is_last)
            share_clues(self, self->runs[i]);
    }
    for (size_t i = 0; i < self->run_count; i++)
        count_nics(self->runs[i], &self->node);
    return true;
}

void report_clear(report *self)
{
    for (size_t i = 0; i < self->run_count; i++)
        free(self->runs[i]);
    free(self->runs);
    sample_list_clear(&self->timings);
}
