#include "question.h"

#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "traffic_matrix.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SWEEP_MIN_BYTES = 8,
    SWEEP_MAX_TOKENS = 16384,
    MAX_STEP_FACTOR = 1 << 12 /* the size after MODEL_MAX_BYTES still fits in 64 bits */
};
static const int64_t sweep_max_bytes = INT64_C(8) << 30;

/* The flags that only `predict` has, as typed; NULL where not given. */
typedef struct flag_texts {
    const char *ranks;
    option_values kernels;
    const char *min_bytes;
    const char *max_bytes;
    const char *step_factor;
    const char *mesh;
    const char *dimension;
    const char *rank_list;
    const char *traffic;
} flag_texts;

static const char description[] =
    "Predicts the time of a collective. Without --bytes, it sweeps over sizes as nccl-tests "
    "does.\n\nExamples:\n"
    "  flitwise predict --system dgx-h100 --op all_reduce --ranks 8 --bytes 1GiB --explain\n"
    "  flitwise predict --system dgx-b200 --system gb200-nvl72 --op alltoall --ranks 16,64\n"
    "  flitwise predict --system dgx-h100 --op all_gather --mesh dp=4,tp=8 --dimension dp\n"
    "  flitwise predict --system dgx-h100 --op all_reduce --ranks 8 --kernel library,pull,push\n"
    "  flitwise predict --system dgx-h100 --op dispatch --ranks 32 --kernel low_latency \\\n"
    "      --tokens 128 --hidden 7168 --experts 256 --top-k 8 --datatype fp8\n"
    "  flitwise predict --batch queries.csv --format csv";

/* Returns the options of the query, one for each of query_fields. */
static const option_spec *parse_flags(question *self, flag_texts *texts, int argc, char **argv)
{
    request *flags = &self->flags;
    const option_spec report = REPORT_OPTION(&flags->report);
    const option_spec own[] = {
        {"mesh", "LIST", "a device mesh in place of --ranks, outermost first, such as dp=4,tp=8",
         .value = &texts->mesh},
        {"dimension", "NAME",
         "the dimension of --mesh that the collective runs along, or several with commas",
         .value = &texts->dimension},
        {"rank-list", "LIST", "which accelerators are in the group, such as 0-3,8,16-64:8",
         .value = &texts->rank_list},
        {"traffic", "FILE",
         "for an uneven alltoall, a CSV matrix of how much each rank (row) sends to each other "
         "(column)",
         .value = &texts->traffic},
        {"min-bytes", "SIZE", "the smallest size of a sweep (default: 8)",
         .value = &texts->min_bytes},
        {"max-bytes", "SIZE", "the largest size of a sweep (default: 8GiB)",
         .value = &texts->max_bytes},
        {"step-factor", "N", "the factor between the sizes of a sweep (default: 2)",
         .value = &texts->step_factor},
        {"explain", "", "show each step from the link's rate to the bus bandwidth",
         .flag = &flags->explain},
    };
    request_start(flags, false, &report, 1);
    option_spec *query = request_add_fields(flags, query_fields, &self->query);
    query[QUERY_FIELD_RANKS].help =
        "how many accelerators take part; a list such as 8,16 compares them";
    query[QUERY_FIELD_RANKS].value = &texts->ranks;
    query[QUERY_FIELD_KERNEL].help = "the implementation, or a list to compare";
    query[QUERY_FIELD_KERNEL].values = &texts->kernels;
    request_add_options(flags, own, COUNT_OF(own));
    request_parse(flags, "flitwise predict --system NAME --op OP --ranks N [OPTION]...",
                  description, argc, argv);
    return query;
}

/* Reads one --kernel, which may be a list such as pull,push. */
static void read_kernels(question *self, const option_spec *option, const char *list)
{
    for (const char *item; (item = next_item(&list, ","));) {
        option_read_field(option, item);
        for (size_t i = 0; i < self->kernel_count; i++)
            if (self->kernels[i] == self->query.kernel)
                die("--kernel: %s is given twice", item);
        self->kernels[self->kernel_count++] = self->query.kernel;
    }
}

static void read_query(question *self, const option_spec *options, const flag_texts *texts)
{
    self->group_count = read_counts(&options[QUERY_FIELD_RANKS], self->group_sizes);
    self->query.ranks = self->group_sizes[0];
    if (!request_has(&self->flags, &options[QUERY_FIELD_OP]))
        die("--op is required, such as --op all_reduce");
    bool has_source = request_has(&self->flags, &options[QUERY_FIELD_SOURCE]);
    if (has_source != request_has(&self->flags, &options[QUERY_FIELD_DESTINATION]))
        die("--source and --destination go together; give both or neither");
    if (has_source && self->query.source == self->query.destination)
        die("--source and --destination are the same rank; give two different ranks");
    for (size_t i = 0; i < texts->kernels.count; i++)
        read_kernels(self, &options[QUERY_FIELD_KERNEL], texts->kernels.items[i]);
    if (self->kernel_count == 0)
        self->kernels[self->kernel_count++] = MODEL_KERNEL_LIBRARY;
}

/* The next item of a list with commas that is not blank, without the blanks before it. */
static const char *next_mesh_item(const char **list)
{
    if (*list)
        *list += strspn(*list, ", ");
    return *list && **list ? next_item(list, ",") : NULL;
}

/* Reads --mesh dp=4,tp=8 --dimension dp into the ranks, the stride and any unset siblings. */
static void mesh_parse(const char *mesh, const char *dimensions, model_query *query)
{
    const char *names[MODEL_MAX_MESH];
    int lengths[MODEL_MAX_MESH];
    size_t count = 0;
    model_error error;
    for (const char *item; (item = next_mesh_item(&mesh)); count++) {
        if (count == MODEL_MAX_MESH)
            die("--mesh: a mesh has at most %d dimensions", MODEL_MAX_MESH);
        const char *length = item;
        names[count] = next_item(&length, "=");
        if (!length || !names[count][0])
            die("--mesh: '%.80s' is not NAME=LENGTH; write a mesh such as dp=4,tp=8", item);
        for (size_t i = 0; i < count; i++)
            if (same_word(names[count], names[i]))
                die("--mesh: '%s' is named twice", names[count]);
        if (!parse_integer(length, 1, MODEL_MAX_RANKS, &lengths[count], &error))
            die("--mesh: %s", error.message);
    }
    unsigned spanned = 0;
    int index = 0;
    for (const char *item; (item = next_mesh_item(&dimensions)); spanned |= 1U << index)
        if (!parse_choice("dimension", item, names, count, &index, &error))
            die("--dimension: %s", error.message);
    int siblings = query->siblings;
    if (model_query_span_mesh(query, lengths, count, spanned, &error) != MODEL_OK)
        die("--mesh: %s", error.message);
    if (siblings)
        query->siblings = siblings;
}

/* Reads the number that comes next, after `sign` unless that is 0. Returns `absent` if the sign is
 * not there, and -1 if no number is. */
static long read_number(const char **text, char sign, long absent)
{
    if (sign && **text != sign)
        return absent;
    *text += sign != 0;
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return -1;
    char *end = NULL;
    long number = strtol(*text, &end, 10);
    *text = end + strspn(end, " ");
    return number < INT_MAX ? number : -1;
}

/* Reads a list such as 0-3,8,16-64:8, and returns its length. */
static int rank_list_parse(const char *text, int **accelerators)
{
    static const char separators[] = ", \t\r\n[]";
    int count = 0;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        const char *start = text;
        long first = read_number(&text, 0, -1);
        long last = read_number(&text, '-', first);
        long step = read_number(&text, ':', 1);
        if (first < 0 || last < first || step < 1)
            die("--rank-list: cannot read '%.20s'; write a list such as 0-3,8,16-64:8", start);
        if ((last - first) / step >= MODEL_MAX_RANKS - count)
            die("--rank-list: more than %d ranks", MODEL_MAX_RANKS);
        for (long rank = first; rank <= last; rank += step) {
            *accelerators = grow(*accelerators, (size_t)count, sizeof **accelerators);
            (*accelerators)[count++] = (int)rank;
        }
    }
    if (count == 0)
        die("--rank-list: the list is empty; write a list such as 0-3,8,16-64:8");
    return count;
}

static void agree_on_ranks(model_query *query, const char *flag, int ranks)
{
    if (query->ranks && query->ranks != ranks)
        die("%s has %d ranks, but the group has %d; make them agree", flag, ranks, query->ranks);
    query->ranks = ranks;
}

static void read_members(question *self, const flag_texts *texts)
{
    model_query *query = &self->query;
    if (self->group_count > 1 && (texts->rank_list || texts->traffic || self->flags.report))
        die("--rank-list, --traffic and --report take one count of --ranks, and not a list");
    if (!texts->mesh != !texts->dimension)
        die("--mesh and --dimension go together: --mesh dp=4,tp=8 --dimension dp");
    if (texts->mesh && (query->ranks || query->stride || texts->rank_list))
        die("--mesh gives the group, so leave out --ranks, --stride and --rank-list");
    if (texts->mesh)
        mesh_parse(texts->mesh, texts->dimension, query);
    if (texts->rank_list)
        agree_on_ranks(query, "--rank-list",
                       rank_list_parse(texts->rank_list, &self->accelerators));
    if (texts->traffic)
        agree_on_ranks(query, "--traffic", traffic_matrix_read(texts->traffic, &self->traffic));
    if (!query->ranks && query->op == MODEL_P2P)
        query->ranks = 2;
    if (!query->ranks)
        die("--ranks is required, such as --ranks 8");
    if (!self->group_count)
        self->group_sizes[self->group_count++] = query->ranks;
}

/* `token_bytes` is 0 unless the operation sends tokens. */
static void read_sweep(question *self, const flag_texts *texts, int64_t token_bytes)
{
    int64_t bytes = token_bytes ? token_bytes : SWEEP_MIN_BYTES;
    self->max_bytes = token_bytes
                          ? (int64_t)fmin((double)token_bytes * SWEEP_MAX_TOKENS, MODEL_MAX_BYTES)
                          : sweep_max_bytes;
    int factor = 2;
    model_error error;
    if (texts->min_bytes && !parse_bytes(texts->min_bytes, &bytes, &error))
        die("--min-bytes: %s", error.message);
    if (texts->max_bytes && !parse_bytes(texts->max_bytes, &self->max_bytes, &error))
        die("--max-bytes: %s", error.message);
    if (texts->step_factor &&
        !parse_integer(texts->step_factor, 2, MAX_STEP_FACTOR, &factor, &error))
        die("--step-factor: %s", error.message);
    if (bytes > self->max_bytes)
        die("--min-bytes (%s) is above --max-bytes (%s); change one of them",
            bytes_text((double)bytes).text, bytes_text((double)self->max_bytes).text);
    for (; bytes <= self->max_bytes; bytes *= factor)
        self->sizes_bytes[self->size_count++] = bytes;
}

static void read_sizes(question *self, const flag_texts *texts)
{
    model_query *query = &self->query;
    model_query one_token = *query;
    one_token.tokens = 1;
    int64_t token_bytes = model_query_bytes(&one_token);
    if (routes_tokens(query->op) ? !token_bytes : query->tokens)
        return; /* the library will say what is missing, or out of place */
    if (query->tokens && query->bytes)
        die("--tokens and --bytes both give the size; leave one out");
    if (query->tokens && !(query->bytes = model_query_bytes(query)))
        die("--tokens: that many make more than 2^50 bytes; give fewer");
    const char *flag = token_bytes && (query->tokens || !query->bytes) ? "--tokens" : "--bytes";
    if (!query->bytes && self->flags.explain)
        die("--explain needs one size; give %s", flag);
    if (query->bytes && (texts->min_bytes || texts->max_bytes || texts->step_factor))
        die("%s asks for one size; leave it out for a sweep", flag);
    if (query->bytes)
        self->sizes_bytes[self->size_count++] = self->max_bytes = query->bytes;
    else
        read_sweep(self, texts, token_bytes);
}

void question_parse(question *self, int argc, char **argv)
{
    *self = (question){.query = MODEL_QUERY_INIT};
    flag_texts texts = {0};
    const option_spec *options = parse_flags(self, &texts, argc, argv);
    if (self->flags.batch)
        return;
    read_query(self, options, &texts);
    read_members(self, &texts);
    read_sizes(self, &texts);
}
