/* Parses the output of p2pBandwidthLatencyTest, from the CUDA samples. */
#include "measure/import/device_matrix.h"

#include <string.h>

/* The tool does not print its sizes. These are its defaults. */
#define BANDWIDTH_BYTES 160000000
#define LATENCY_BYTES   16

typedef struct p2p_state {
    device_matrix matrix; /* first, for matrix_close() */
    bool is_connectivity; /* the matrix shows peer access, and no timings */
    bool p2p_enabled;     /* the title says so, even for pairs without peer access */
    bool reads;           /* the row's device fetches from the column's */
    measurement_mode mode;
    measurement copy;
    /* For each pair, MEMORY_DEVICE if it has peer access, and MEMORY_HOST if it does not. */
    unsigned char memory[MATRIX_MAX_DEVICES][MATRIX_MAX_DEVICES];
} p2p_state;

static void read_title(p2p_state *p2p, const text_line *line, timing_log *log)
{
    const char *text = line->text;
    matrix_close(&p2p->matrix, log);
    p2p->matrix.title_line = line->number;
    p2p->matrix.awaits_header = true;
    p2p->is_connectivity = contains(text, "Connectivity");
    p2p->p2p_enabled = contains(text, "P2P=Enabled");
    p2p->reads = contains(text, "P2P Reads");
    p2p->mode = MODE_SINGLE;
    if (contains(text, "Bandwidth"))
        p2p->mode = contains(text, "Bidirectional") ? MODE_DUPLEX : MODE_STREAM;
}

/* Latencies come as a "GPU" and a "CPU" matrix. The latter times the API call, and is skipped. */
static bool read_header(p2p_state *p2p, const text_line *line, timing_log *log)
{
    const char *corner = strstr(line->text, "D\\D ");
    if (corner == NULL)
        corner = strstr(line->text, "GPU ");
    if (corner == NULL || !matrix_open(&p2p->matrix, line, corner, corner + 3, log))
        return false;
    p2p->copy = device_copy(p2p->matrix.devices, line->number, log);
    p2p->copy.mode = p2p->mode;
    p2p->copy.query.bytes = p2p->mode == MODE_SINGLE ? LATENCY_BYTES : BANDWIDTH_BYTES;
    return true;
}

static void add_cell(const p2p_state *p2p, int row, int column, word cell, long line,
                     timing_log *log)
{
    printed_number value;
    if (!word_to_number(cell, &value) || value.value == 0) {
        log_leave_out_row(log, line, reason_cut_off);
        return;
    }
    measurement copy = p2p->copy;
    copy.query.source = p2p->reads ? column : row;
    copy.query.destination = p2p->reads ? row : column;
    copy.memory = p2p->p2p_enabled ? p2p->memory[row][column] : MEMORY_HOST;
    double directions = copy.mode == MODE_DUPLEX ? 2 : 1;
    copy.time_s = copy.mode == MODE_SINGLE ? value.value * 1e-6
                                           : directions * BANDWIDTH_BYTES / (value.value * 1e9);
    log_add_row(log, line, copy);
}

static void add_row(p2p_state *p2p, const table_row *row, long line, timing_log *log)
{
    int device = (int)row->key;
    for (int peer = 0; peer < p2p->matrix.devices; peer++) {
        word cell = row->fields[peer + 1];
        if (p2p->is_connectivity)
            p2p->memory[device][peer] = word_is(cell, "1") ? MEMORY_DEVICE : MEMORY_HOST;
        else if (peer != device)
            add_cell(p2p, device, peer, cell, line, log);
    }
}

static bool read_access(p2p_state *p2p, const char *text)
{
    int peer = count_after(text, "Access Peer Device=");
    int device = peer >= 0 ? count_after(text, "Device=") : -1;
    if (device < 0 || device >= MATRIX_MAX_DEVICES || peer >= MATRIX_MAX_DEVICES)
        return false;
    p2p->memory[device][peer] = contains(text, "CANNOT") ? MEMORY_HOST : MEMORY_DEVICE;
    return true;
}

static bool read_line(void *state, const text_line *line, void *log)
{
    p2p_state *p2p = state;
    table_row row;
    if (matrix_read_row(&p2p->matrix, line, &row, log)) {
        add_row(p2p, &row, line->number, log);
        return true;
    }
    if (p2p->matrix.awaits_header && read_header(p2p, line, log))
        return true;
    if (p2p->matrix.rows_left > 0 && contains(line->text, "CPU "))
        matrix_close(&p2p->matrix, log);
    const char *title = strstr(line->text, "P2P");
    if (title != NULL && contains(title, " Matrix") &&
        (starts_with(title, "P2P=") || starts_with(title, "P2P Connectivity"))) {
        read_title(p2p, line, log);
        return true;
    }
    return read_access(p2p, line->text);
}

const text_format p2p_bandwidth_latency_format = {"p2pBandwidthLatencyTest", sizeof(p2p_state),
                                                  read_line, matrix_close};
