/* The time and memory of `calibrate import` on logs of 10 MB and 100 MB, and of `calibrate check`
 * on a usual log and on one of 100 MB of debug lines. Exits with 1 if it misses a target. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SMALL_BYTES          10000000L
#define LARGE_BYTES          100000000L
#define TARGET_S             2.0
#define TARGET_MIB           32.0
#define TARGET_GROWTH        13.0 /* for ten times the input */
#define CHECK_TARGET_S       0.5
#define CHECK_DEBUG_TARGET_S 3.0
#define REPEATS              3
#define RANKS                16
#define RANKS_PER_NODE       8

static void write_rank_list(FILE *log)
{
    fputs("# nThread 1 nGpus 1 minBytes 8 maxBytes 8589934592 step: 2(factor)\n", log);
    for (int rank = 0; rank < RANKS; rank++)
        fprintf(log, "#  Rank %2d Group  0 Pid 4242 on node%d device %2d [0x%02x] NVIDIA H100\n",
                rank, rank / RANKS_PER_NODE, rank % RANKS_PER_NODE, rank % RANKS_PER_NODE);
    fputs("#       size         count      type   redop    root     time   algbw   busbw #wrong"
          "     time   algbw   busbw #wrong\n",
          log);
}

static double time_us(long long bytes)
{
    return 25 + (double)bytes / 200e3;
}

static void write_rows(FILE *log)
{
    for (long long bytes = 8; bytes <= 1LL << 33; bytes *= 2) {
        double gb_per_s = (double)bytes / time_us(bytes) / 1e3;
        fprintf(log, "%12lld  %12lld     float     sum      -1", bytes, bytes / 4);
        for (int in_place = 0; in_place < 2; in_place++)
            fprintf(log, "  %7.1f  %6.2f  %6.2f      0", time_us(bytes), gb_per_s,
                    gb_per_s * 2 * (RANKS - 1) / RANKS);
        fputc('\n', log);
    }
}

static void write_run(FILE *log)
{
    write_rank_list(log);
    write_rows(log);
    fputs("# Out of bounds values : 0 OK\n", log);
}

static void write_debug_line(FILE *log)
{
    fputs("[1,3]<stdout>:node0:4242:4290 [3] NCCL INFO Channel 07/0 : 3[3] -> 2[2] via P2P\n", log);
}

static void write_other_line(FILE *log)
{
    fputs("2026-03-01 10:00:07 trainer: step 1200 of 90000, loss 2.3125, 4.2 samples/s\n", log);
}

static void write_osu_latency_run(FILE *log)
{
    fputs("# OSU MPI Latency Test v7.4\n# Size       Avg Latency(us)\n", log);
    for (long long bytes = 1; bytes <= 1LL << 22; bytes *= 2)
        fprintf(log, "%-10lld%18.2f\n", bytes, time_us(bytes));
}

static void write_osu_bandwidth_run(FILE *log)
{
    fputs("# OSU MPI Bandwidth Test v7.4\n# Size      Bandwidth (MB/s)\n", log);
    for (long long bytes = 1; bytes <= 1LL << 22; bytes *= 2)
        fprintf(log, "%-10lld%18.2f\n", bytes, (double)bytes / time_us(bytes));
}

typedef struct log_kind {
    const char *name;
    void (*write_start)(FILE *log);
    void (*write_more)(FILE *log);
} log_kind;

static const log_kind kinds[] = {
    {"nccl-tests, many runs", write_run, write_run},
    {"nccl-tests, one table", write_rank_list, write_rows},
    {"nccl-tests, debug output", write_run, write_debug_line},
    {"nccl-tests in other text", write_run, write_other_line},
    {"osu_latency, many runs", write_osu_latency_run, write_osu_latency_run},
    {"osu_bw, many runs", write_osu_bandwidth_run, write_osu_bandwidth_run},
};

/* The command has one thread, so this is its time on an idle machine, whatever else runs. */
static double children_cpu_s(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static double time_command_s(const char *command, FILE *log)
{
    fflush(NULL);
    double start_s = children_cpu_s();
    pid_t child = fork();
    if (child == 0) {
        if (dup2(fileno(log), STDIN_FILENO) >= 0 && lseek(STDIN_FILENO, 0, SEEK_SET) == 0 &&
            freopen("/dev/null", "w", stdout) != NULL && freopen("/dev/null", "w", stderr) != NULL)
            execl(CALIBRATE, "calibrate", command, "--nodes", "2", "-", (char *)NULL);
        _exit(127);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status) ||
        WEXITSTATUS(status) > 1) {
        fprintf(stderr, "calibrate %s failed\n", command);
        exit(2);
    }
    return children_cpu_s() - start_s;
}

static double best_time_s(const char *command, const log_kind *kind, long bytes)
{
    FILE *log = tmpfile();
    if (log == NULL) {
        perror("tmpfile");
        exit(2);
    }
    for (kind->write_start(log); ftell(log) < bytes && !ferror(log);)
        kind->write_more(log);
    double best_s = time_command_s(command, log);
    for (int repeat = 1; repeat < REPEATS; repeat++) {
        double taken_s = time_command_s(command, log);
        best_s = taken_s < best_s ? taken_s : best_s;
    }
    fclose(log);
    return best_s;
}

int main(void)
{
    bool met = true;
    printf("%-26s %9s %9s %7s\n", "log", "10 MB", "100 MB", "growth");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        double small_s = best_time_s("import", &kinds[i], SMALL_BYTES);
        double large_s = best_time_s("import", &kinds[i], LARGE_BYTES);
        printf("%-26s %7.2f s %7.2f s %7.1f\n", kinds[i].name, small_s, large_s, large_s / small_s);
        met = met && large_s <= TARGET_S && large_s / small_s <= TARGET_GROWTH;
    }
    const log_kind debug = {"check", write_run, write_debug_line};
    double usual_s = best_time_s("check", &debug, 0);
    double debug_s = best_time_s("check", &debug, LARGE_BYTES);
    printf("check: %.2f s on a usual log (target %g s), and %.2f s on 100 MB (target %g s)\n",
           usual_s, CHECK_TARGET_S, debug_s, CHECK_DEBUG_TARGET_S);
    met = met && usual_s <= CHECK_TARGET_S && debug_s <= CHECK_DEBUG_TARGET_S;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    double peak_mib = (double)usage.ru_maxrss / 1024;
    met = met && peak_mib <= TARGET_MIB;
    printf("Peak memory %.1f MiB. Targets of %g s, %g MiB and growth up to %g: %s\n", peak_mib,
           TARGET_S, TARGET_MIB, TARGET_GROWTH, met ? "met" : "MISSED");
    return met ? 0 : 1;
}
