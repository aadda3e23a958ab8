/* rocm-smi --showtopo: matrices of weights, hops and link types, and each GPU's NUMA node. */
#include "measure/text/line_words.h"
#include "measure/topology/node_facts.h"

#include <string.h>

/* The driver calls a path over several xGMI links XGMI too. Only its weight, a multiple of one
 * link's, gives it away. These are the weights that RCCL takes for a single link. */
#define IS_ONE_LINK(weight) ((weight) <= 15 || (weight) == 41)

#define LINKS_IN_A_PACKAGE 4 /* between the two dies of an MI250 */

typedef enum matrix_kind {
    MATRIX_NONE,
    MATRIX_WEIGHTS,
    MATRIX_HOPS,
    MATRIX_TYPES
} matrix_kind;

typedef struct rocm_state {
    long first_line; /* 0 until a title has been read */
    matrix_kind matrix;
    long title_line;
    line_prefix prefix;
    int rows_left; /* -1 above the matrix's header */
    bool has_types;
    gpu_facts gpus; /* until the end, `links` has a 1 for each XGMI, far or near */
    bool is_far[NODE_MAX_GPUS][NODE_MAX_GPUS];
    int numa_lines;
    int first_numa_node;
    int on_first_numa_node;
} rocm_state;

static bool is_gpu(word heading, int number)
{
    char name[16];
    snprintf(name, sizeof name, "GPU%d", number);
    return word_is(heading, name);
}

static const char broken_matrix[] =
    "this matrix of rocm-smi is cut off or wrapped, or its GPUs are not those of the one before";

static void report_gpus(rocm_state *rocm, node_survey *survey)
{
    gpu_facts *gpus = &rocm->gpus;
    gpus->shows_links = gpus->links_are_direct = gpus->is_amd = true;
    gpus->per_pcie_switch = 1;
    gpus->per_numa_node = rocm->numa_lines == gpus->count ? rocm->on_first_numa_node : gpus->count;
    bool has_far_peers = false;
    for (int from = 0; from < gpus->count; from++)
        for (int to = 0; to < gpus->count; to++) {
            has_far_peers |= gpus->links[from][to] && rocm->is_far[from][to];
            gpus->links[from][to] &= !rocm->is_far[from][to];
        }
    for (int die = 0; has_far_peers && die < gpus->count / 2 * 2; die++)
        gpus->links[die][die ^ 1] *= LINKS_IN_A_PACKAGE;
    if (has_far_peers)
        input_warn(survey->input, rocm->first_line,
                   "rocm-smi does not count links; took %d within each pair of GPUs, as in an "
                   "MI250, and 1 between other neighbours",
                   LINKS_IN_A_PACKAGE);
    survey_add_gpus(survey, rocm->first_line, gpus);
}

static void finish(void *state, void *target)
{
    rocm_state *rocm = state;
    node_survey *survey = target;
    if (rocm->matrix != MATRIX_NONE)
        input_fail(survey->input, rocm->title_line, "%s", broken_matrix);
    else if (rocm->has_types)
        report_gpus(rocm, survey);
    else if (rocm->first_line > 0)
        input_fail(survey->input, rocm->first_line,
                   "this output of rocm-smi has no matrix of link types; is it cut off?");
    memset(rocm, 0, sizeof *rocm);
}

static bool read_title(rocm_state *rocm, const text_line *line, node_survey *survey)
{
    static const char *const titles[] = {[MATRIX_WEIGHTS] = "Weight between two GPUs",
                                         [MATRIX_HOPS] = "Hops between two GPUs",
                                         [MATRIX_TYPES] = "Link Type between two GPUs"};
    for (matrix_kind kind = MATRIX_WEIGHTS; kind <= MATRIX_TYPES; kind++) {
        if (!contains(line->text, titles[kind]))
            continue;
        if (rocm->matrix != MATRIX_NONE || rocm->has_types)
            finish(rocm, survey);
        rocm->first_line = rocm->first_line > 0 ? rocm->first_line : line->number;
        rocm->title_line = line->number;
        rocm->matrix = kind;
        rocm->rows_left = -1;
        return true;
    }
    return false;
}

static bool read_header(rocm_state *rocm, const text_line *line, node_survey *survey)
{
    const char *text = strstr(line->text, "GPU0");
    if (text == NULL)
        return false;
    line_prefix_learn(&rocm->prefix, line->text, text);
    int count = 0;
    word heading = next_word(&text);
    for (; count < NODE_MAX_GPUS && is_gpu(heading, count); heading = next_word(&text))
        count++;
    if (count == NODE_MAX_GPUS && heading.length > 0)
        input_fail(survey->input, line->number, "more than %d GPUs", NODE_MAX_GPUS);
    if (heading.length > 0 || (rocm->gpus.count > 0 && count != rocm->gpus.count))
        input_fail(survey->input, line->number, "%s", broken_matrix);
    rocm->gpus.count = rocm->rows_left = count;
    return true;
}

static bool read_cell(rocm_state *rocm, word cell, int from, int to)
{
    int64_t number = 0;
    if (from == to)
        return word_is(cell, "0");
    if (rocm->matrix == MATRIX_TYPES) {
        rocm->gpus.links[from][to] = word_is(cell, "XGMI");
        return word_in(cell, "XGMI PCIE");
    }
    bool is_number = word_to_count(cell, &number);
    rocm->is_far[from][to] |= rocm->matrix == MATRIX_HOPS ? number > 1 : !IS_ONE_LINK(number);
    return is_number;
}

static bool read_row(rocm_state *rocm, const text_line *line, node_survey *survey)
{
    const char *text = line_prefix_skip(&rocm->prefix, line->text);
    word heading = next_word(&text);
    if (!starts_with(heading.start, "GPU"))
        return false;
    int gpu = rocm->gpus.count - rocm->rows_left;
    bool is_whole = is_gpu(heading, gpu);
    for (int peer = 0; is_whole && peer < rocm->gpus.count; peer++)
        is_whole = read_cell(rocm, next_word(&text), gpu, peer);
    if (!is_whole || next_word(&text).length > 0) {
        input_fail(survey->input, line->number, "%s", broken_matrix);
    } else if (--rocm->rows_left == 0) {
        rocm->has_types = rocm->matrix == MATRIX_TYPES;
        rocm->matrix = MATRIX_NONE;
    }
    return true;
}

static bool read_line(void *state, const text_line *line, void *survey)
{
    rocm_state *rocm = state;
    if (read_title(rocm, line, survey))
        return true;
    if (rocm->matrix != MATRIX_NONE)
        return rocm->rows_left < 0 ? read_header(rocm, line, survey) : read_row(rocm, line, survey);
    int numa_node = rocm->has_types ? count_after(line->text, "(Topology) Numa Node") : -1;
    if (numa_node < 0)
        return false;
    if (rocm->numa_lines++ == 0)
        rocm->first_numa_node = numa_node;
    rocm->on_first_numa_node += numa_node == rocm->first_numa_node;
    return true;
}

const text_format rocm_smi_format = {"rocm-smi --showtopo", sizeof(rocm_state), read_line, finish};
