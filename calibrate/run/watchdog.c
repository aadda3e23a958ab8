#include "run/watchdog.h"

#include "common/messages.h"
#include "measure/support/units.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    TICKS_PER_S = 10,
    EXIT_DELAY_MS = 300,
    SET_UP_TIMEOUT_FACTOR = 4,
    BAR_COLUMNS = 20,
    STATUS_SIGNAL_BASE = 128,
    /* Rank 1 reports a signal too, since the cause may be that rank 0 has died. */
    REPORTING_RANKS = 2
};

/* Ranks other than 0 wait this much longer, so that one stall gives one message. */
static const double GRACE_S = 3;

static atomic_int caught_signal;
static atomic_int silent_ticks; /* since the last heartbeat; stands still under Ctrl-Z */
static int wake_up; /* an eventfd, by which a signal wakes the watchdog thread at once */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `state` and standard error */
static struct {
    double timeout_s;
    int rank;
    const char *rank_prefix;
    void (*abort_all_ranks)(void);
    stage_kind kind;
    double limit_s;     /* the timeout of the current stage */
    char stage[256];    /* the current activity, for messages and the progress bar */
    const char *advice; /* printed after the cause, if the run ends early */
    bool draws_bar;
    double done_fraction;
} state = {.rank_prefix = ""};

static void erase_bar(void)
{
    if (state.draws_bar)
        fputs("\r\033[K", stderr);
}

static void draw_bar(void)
{
    char bar[BAR_COLUMNS + 1] = "";
    for (int i = 0; i < BAR_COLUMNS; i++)
        bar[i] = i < state.done_fraction * BAR_COLUMNS ? '#' : '.';
    fprintf(stderr, "\r[%s] %3.0f%% %.50s\033[K", bar, 100 * state.done_fraction, state.stage);
}

static void report_end(const char *cause)
{
    erase_bar();
    state.draws_bar = false;
    complain("%s%s: %s", state.rank_prefix, state.stage, cause);
    if (state.advice)
        complain("%s", state.advice);
}

static _Noreturn void end_on_signal(int number)
{
    if (state.rank < REPORTING_RANKS)
        report_end(number == SIGINT || !state.abort_all_ranks
                       ? "interrupted; for a shorter run, lower --time-budget"
                       : "stopped by the launcher, as after Ctrl-C, at the job's time limit, or "
                         "when another rank dies; the launcher's own message names such a rank, "
                         "so check its node");
    /* Once one rank exits, mpirun may kill the rest, so give rank 0 time to print its message. */
    if (state.rank > 0)
        poll(NULL, 0, EXIT_DELAY_MS);
    _exit(STATUS_SIGNAL_BASE + number);
}

static void end_if_stalled(void)
{
    if (state.kind == STAGE_CONCLUDING ||
        ++silent_ticks < (state.limit_s + (state.rank > 0 ? GRACE_S : 0)) * TICKS_PER_S)
        return;
    model_error cause;
    error_set(&cause,
              "no answer for %s, so a peer or a device has died or hangs; check the nodes, their "
              "ports and dmesg, or raise --timeout",
              time_text(state.limit_s).text);
    report_end(cause.message);
    _exit(STATUS_RUN_FAILED);
}

static void *watch(void *unused)
{
    while (true) {
        poll(&(struct pollfd){wake_up, .events = POLLIN}, 1, 1000 / TICKS_PER_S);
        pthread_mutex_lock(&lock);
        if (caught_signal)
            end_on_signal(caught_signal);
        end_if_stalled();
        if (state.draws_bar)
            draw_bar();
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void note_signal(int number)
{
    caught_signal = number;
    eventfd_write(wake_up, 1);
}

void start_thread(pthread_t *thread, void *(*main_function)(void *), void *argument)
{
    int cause = pthread_create(thread, NULL, main_function, argument);
    if (cause != 0)
        run_fail("cannot start a thread: %s; raise `ulimit -u`", strerror(cause));
}

void watchdog_start(double timeout_s)
{
    state.timeout_s = timeout_s;
    watchdog_stage(STAGE_SETTING_UP, "starting");
    wake_up = eventfd(0, EFD_CLOEXEC);
    start_thread(&(pthread_t){0}, watch, NULL);
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* under nohup, a hang-up stays ignored */
        sigaction(SIGHUP, &action, NULL);
}

void watchdog_set_rank(int rank, const char *node, void (*abort_all_ranks)(void))
{
    pthread_mutex_lock(&lock);
    state.rank = rank;
    state.abort_all_ranks = abort_all_ranks;
    state.rank_prefix = lasting_text("rank %d on %s, ", rank, node);
    pthread_mutex_unlock(&lock);
}

void watchdog_set_advice(const char *advice)
{
    pthread_mutex_lock(&lock);
    state.advice = lasting_text("%s", advice);
    pthread_mutex_unlock(&lock);
}

void watchdog_stage(stage_kind kind, const char *format, ...)
{
    pthread_mutex_lock(&lock);
    state.kind = kind;
    state.limit_s = state.timeout_s * (kind == STAGE_SETTING_UP ? SET_UP_TIMEOUT_FACTOR : 1);
    if (kind == STAGE_CONCLUDING) {
        erase_bar();
        state.draws_bar = false;
    }
    FORMAT_INTO(state.stage, sizeof state.stage, format);
    silent_ticks = 0;
    pthread_mutex_unlock(&lock);
}

void watchdog_heartbeat(void)
{
    silent_ticks = 0;
}

void watchdog_raise_timeout(double silence_s)
{
    pthread_mutex_lock(&lock);
    state.limit_s = fmax(state.limit_s, silence_s);
    pthread_mutex_unlock(&lock);
}

bool watchdog_show_progress(double done_fraction)
{
    bool is_terminal = isatty(STDERR_FILENO);
    pthread_mutex_lock(&lock);
    state.draws_bar = is_terminal;
    state.done_fraction = done_fraction;
    pthread_mutex_unlock(&lock);
    return is_terminal;
}

void run_print(const char *format, ...)
{
    model_error line;
    FORMAT_INTO(line.message, sizeof line.message, format);
    pthread_mutex_lock(&lock);
    erase_bar();
    complain("%s", line.message);
    pthread_mutex_unlock(&lock);
}

/* The lock is never released, so if several threads fail, only one reports. */
void run_fail(const char *format, ...)
{
    const unsigned abort_timeout_s = 5;
    model_error cause;
    FORMAT_INTO(cause.message, sizeof cause.message, format);
    pthread_mutex_lock(&lock);
    report_end(cause.message);
    alarm(abort_timeout_s); /* in case MPI_Abort hangs */
    if (state.abort_all_ranks)
        state.abort_all_ranks();
    _exit(STATUS_RUN_FAILED);
}
