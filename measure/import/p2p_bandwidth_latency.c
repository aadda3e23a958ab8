/* Parses the output of p2pBandwidthLatencyTest, from the CUDA samples. */
#include "measure/import/plain_table.h"

/* The tool does not print its sizes. These are its defaults. */
#define BANDWIDTH_BYTES 160000000
#define LATENCY_BYTES   16

#define MAX_DEVICES (TABLE_MAX_COLUMNS - 1)

typedef struct p2p_state {
    device_matrix matrix; /* first, for matrix_close() */
    bool is_connectivity; /* the matrix shows peer access, and no timings */
    bool p2p_enabled;     /* the title says so, even for pairs without peer access */
    bool reads;           /* the row's device fetches from the column's */
    /* For each pair, MEMORY_DEVICE if it has peer access, and MEMORY_HOST if it does not. */
    unsigned char memory[MAX_DEVICES][MAX_DEVICES];
} p2p_state;

static bool read_title(p2p_state *p2p, const text_line *line, timing_log *log)
{
    const char *text = line->text;
    const char *title = strstr(text, "P2P");
    if (title == NULL || !contains(title, " Matrix") ||
        !(starts_with(title, "P2P=") || starts_with(title, "P2P Connectivity")))
        return false;
    matrix_close(&p2p->matrix, log);
    p2p->matrix = (device_matrix){.title_line = line->number, .awaits_header = true};
    p2p->is_connectivity = contains(text, "Connectivity");
    p2p->p2p_enabled = contains(text, "P2P=Enabled");
    p2p->reads = contains(text, "P2P Reads");
    if (contains(text, "Bandwidth"))
        p2p->matrix.table.shared.mode = contains(text, "Bidirectional") ? MODE_DUPLEX : MODE_STREAM;
    return true;
}

/* Latencies come as a "GPU" and a "CPU" matrix. The latter times the API call, and is skipped. */
static bool read_header(device_matrix *matrix, const text_line *line, timing_log *log)
{
    const char *corner = strstr(line->text, contains(line->text, "D\\D ") ? "D\\D " : "GPU ");
    if (corner == NULL || !matrix_open(matrix, line, corner, corner + 3, log))
        return false;
    describe_copy(&matrix->table.shared, matrix->devices, log);
    return true;
}

/* A cell is a latency in microseconds, or a bandwidth in GB/s. */
static void add_cell(const p2p_state *p2p, int row, int column, word cell, timing_log *log)
{
    measurement copy = p2p->matrix.table.shared;
    copy.query.source = p2p->reads ? column : row;
    copy.query.destination = p2p->reads ? row : column;
    copy.memory = p2p->p2p_enabled ? p2p->memory[row][column] : MEMORY_HOST;
    double directions = copy.mode == MODE_DUPLEX ? 2 : 1;
    printed_number figure;
    if (!word_to_number(cell, &figure) || figure.value == 0)
        log_leave_out_row(log, reason_cut_off);
    else if (copy.mode == MODE_SINGLE)
        log_add_row(log, &copy, LATENCY_BYTES, figure.value * 1e-6);
    else
        log_add_row(log, &copy, BANDWIDTH_BYTES,
                    directions * BANDWIDTH_BYTES / (figure.value * 1e9));
}

static bool read_row(p2p_state *p2p, const text_line *line, timing_log *log)
{
    if (!matrix_read_row(&p2p->matrix, line, log))
        return false;
    int device = (int)p2p->matrix.table.key;
    for (int peer = 0; peer < p2p->matrix.devices; peer++) {
        word cell = p2p->matrix.table.fields[peer + 1];
        if (p2p->is_connectivity)
            p2p->memory[device][peer] = word_is(cell, "1") ? MEMORY_DEVICE : MEMORY_HOST;
        else if (peer != device)
            add_cell(p2p, device, peer, cell, log);
    }
    return true;
}

static bool read_access(p2p_state *p2p, const char *text)
{
    int peer = count_after(text, "Access Peer Device=");
    int device = peer >= 0 ? count_after(text, "Device=") : -1;
    if (device < 0 || device >= MAX_DEVICES || peer >= MAX_DEVICES)
        return false;
    p2p->memory[device][peer] = contains(text, "CANNOT") ? MEMORY_HOST : MEMORY_DEVICE;
    return true;
}

static bool read_line(void *state, const text_line *line, void *log)
{
    p2p_state *p2p = state;
    device_matrix *matrix = &p2p->matrix;
    if (read_row(p2p, line, log) || (matrix->awaits_header && read_header(matrix, line, log)))
        return true;
    if (matrix->rows_left > 0 && contains(line->text, "CPU "))
        matrix_close(matrix, log);
    return read_title(p2p, line, log) || read_access(p2p, line->text);
}

const text_format p2p_bandwidth_latency_format = {"p2pBandwidthLatencyTest", sizeof(p2p_state),
                                                  read_line, matrix_close};
