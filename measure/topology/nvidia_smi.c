/* nvidia-smi topo -m. Only the GPUs' rows are needed, since the matrix is symmetric. */
#include "measure/text/line_words.h"
#include "measure/topology/node_facts.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

/* The PCIe path between two devices, farthest first. */
typedef enum pcie_path {
    NOT_A_PATH,
    PATH_SYSTEM,
    PATH_NUMA_NODE,
    PATH_HOST_BRIDGE,
    PATH_SWITCH,
    PATH_COUNT
} pcie_path;

typedef struct matrix_state {
    long header_line; /* 0 outside a matrix */
    line_prefix prefix;
    bool has_affinity;
    bool is_wrapped; /* the header lacks its last columns, and runs on into the next line */
    int nics;
    int rows;
    gpu_facts gpus;
    pcie_path nic_paths[NODE_MAX_PORTS]; /* from each NIC to its nearest GPU */
} matrix_state;

static pcie_path path_named(word cell)
{
    if (word_in(cell, "PIX PXB"))
        return PATH_SWITCH;
    if (word_in(cell, "PHB C2C"))
        return PATH_HOST_BRIDGE;
    if (word_is(cell, "NODE"))
        return PATH_NUMA_NODE;
    return word_in(cell, "SYS SOC") ? PATH_SYSTEM : NOT_A_PATH;
}

/* The 12 of "NV12" or the 3 of "GPU3"; -1 for any other word. */
static int number_after(word cell, const char *letters)
{
    size_t length = strlen(letters);
    int64_t number = 0;
    bool matches = cell.length > length && starts_with(cell.start, letters) &&
                   word_to_count((word){cell.start + length, cell.length - length}, &number);
    return matches && number <= UCHAR_MAX ? (int)number : -1;
}

/* `nvidia-smi topo -p2p` has a similar header, without the affinity column. People also trim that
 * column from a real topology, so one valid row is proof too. */
static bool is_topology(const matrix_state *matrix)
{
    return matrix->header_line > 0 && (matrix->has_affinity || matrix->rows > 0);
}

static void fail_if_cut_off(void *state, void *target)
{
    const matrix_state *matrix = state;
    node_survey *survey = target;
    if (is_topology(matrix))
        input_fail(survey->input, matrix->header_line,
                   "this matrix is cut off: it has rows for %d of its %d GPUs", matrix->rows,
                   matrix->gpus.count);
}

static bool read_header(matrix_state *matrix, const text_line *line, node_survey *survey)
{
    const char *tool_text = strstr(line->text, "GPU0 ");
    if (tool_text == NULL)
        return false;
    const char *after = tool_text + strlen("GPU0");
    bool has_affinity = contains(after, "CPU Affinity");
    if (!has_affinity && !word_is(next_word(&after), "GPU1"))
        return false;
    fail_if_cut_off(matrix, survey);
    *matrix = (matrix_state){.header_line = line->number,
                             .has_affinity = has_affinity,
                             .gpus = {.shows_links = true, .is_nvidia = true}};
    line_prefix_learn(&matrix->prefix, line->text, tool_text);
    for (word heading = next_word(&tool_text); heading.length > 0 && !word_is(heading, "CPU");
         heading = next_word(&tool_text)) {
        if (number_after(heading, "GPU") >= 0)
            matrix->gpus.count++;
        else
            matrix->nics++;
    }
    if (matrix->gpus.count > NODE_MAX_GPUS || matrix->nics > NODE_MAX_PORTS)
        input_fail(survey->input, line->number, "more than %d GPUs or %d NICs", NODE_MAX_GPUS,
                   NODE_MAX_PORTS);
    return true;
}

/* Returns whether the row is whole. A cell with NVLinks hides the pair's PCIe path, which is taken
 * to be NODE: one NUMA node. */
static bool read_row(matrix_state *matrix, const char *cells)
{
    gpu_facts *gpus = &matrix->gpus;
    int peers[PATH_COUNT] = {0};
    for (int peer = 0; peer < gpus->count; peer++) {
        word cell = next_word(&cells);
        int links = number_after(cell, "NV");
        gpus->links[matrix->rows][peer] = (unsigned char)MAX(links, 0);
        if (peer == matrix->rows)
            peers[word_is(cell, "X") ? PATH_SWITCH : NOT_A_PATH]++;
        else
            peers[links >= 0 ? PATH_NUMA_NODE : path_named(cell)]++;
    }
    gpus->per_pcie_switch = MAX(gpus->per_pcie_switch, peers[PATH_SWITCH]);
    gpus->per_numa_node = MAX(gpus->per_numa_node, gpus->count - peers[PATH_SYSTEM]);
    for (int nic = 0; nic < matrix->nics; nic++) {
        pcie_path path = path_named(next_word(&cells));
        peers[path]++;
        matrix->nic_paths[nic] = MAX(matrix->nic_paths[nic], path);
    }
    return peers[NOT_A_PATH] == 0;
}

/* NCCL prefers the NICs nearest to the GPUs. The rest are for storage and management. */
static void close_matrix(matrix_state *matrix, node_survey *survey)
{
    int nics[PATH_COUNT] = {0};
    pcie_path nearest = NOT_A_PATH;
    for (int nic = 0; nic < matrix->nics; nic++) {
        nics[matrix->nic_paths[nic]]++;
        nearest = MAX(nearest, matrix->nic_paths[nic]);
    }
    matrix->gpus.nearby_nics = nics[nearest];
    survey_add_gpus(survey, matrix->header_line, &matrix->gpus);
    matrix->header_line = 0;
}

/* Every heading holds a device's number or ends in "Affinity". A Markdown rule does neither. */
static bool continues_header(const char *text)
{
    return strpbrk(text, "0123456789") != NULL || contains(text, "ty");
}

/* Whether these are the first cells of GPU0 in `topo -m`, and not in `topo -p2p`. */
static bool starts_topology_row(const char *cells)
{
    bool starts_with_self = word_is(next_word(&cells), "X");
    word peer = next_word(&cells);
    return starts_with_self && (number_after(peer, "NV") > 0 || path_named(peer) != NOT_A_PATH);
}

static bool read_line(void *state, const text_line *line, void *target)
{
    matrix_state *matrix = state;
    node_survey *survey = target;
    /* NICs are named in the header or, by newer drivers, in a legend below the matrix. */
    survey->node->has_connectx |=
        (contains(line->text, "GPU0 ") || contains(line->text, "NIC0:")) &&
        contains(line->text, " mlx");
    if (read_header(matrix, line, survey))
        return true;
    const char *cursor = line_prefix_skip(&matrix->prefix, line->text);
    if (matrix->header_line == 0)
        return false;
    int gpu = number_after(next_word(&cursor), "GPU");
    if (gpu != 0 && !is_topology(matrix)) {
        matrix->is_wrapped |= continues_header(line_prefix_skip(&matrix->prefix, line->text));
        return false;
    }
    if (gpu < 0)
        return false;
    if (matrix->is_wrapped && starts_topology_row(cursor))
        return !input_fail(
            survey->input, matrix->header_line,
            "this matrix's lines are wrapped; save it with nvidia-smi topo -m > FILE");
    bool is_whole = read_row(matrix, cursor);
    if (!is_whole && !is_topology(matrix))
        matrix->header_line = 0;
    else if (!is_whole)
        input_fail(survey->input, line->number,
                   "expected the row of GPU%d, with %d cells such as X, NV4, PIX or SYS; is the "
                   "file cut off, or are its lines wrapped?",
                   matrix->rows, matrix->gpus.count + matrix->nics);
    else if (++matrix->rows == matrix->gpus.count)
        close_matrix(matrix, survey);
    return true;
}

const text_format nvidia_smi_format = {"nvidia-smi topo -m", sizeof(matrix_state), read_line,
                                       fail_if_cut_off};
