#include "calibrate/scratch.h"

#include "measure/support/allocate.h"

#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *folder;
static char **texts;
static size_t text_count;

static char *keep(char *text)
{
    texts = grow(texts, text_count, sizeof *texts);
    return texts[text_count++] = text;
}

static void enter_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    folder = text_printf("%s/calibrate-test-XXXXXX", parent != NULL ? parent : "/tmp");
    ck_assert(mkdtemp(folder) != NULL && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void leave_scratch(void)
{
    ck_assert(chdir("/") == 0 && nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    while (text_count > 0)
        free(texts[--text_count]);
}

TCase *scratch_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    suite_add_tcase(suite, tests);
    return tests;
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    ck_assert(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

const char *read_text(const char *path)
{
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != NULL && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
    size_t length = (size_t)ftell(file);
    char *text = keep(allocate(length + 1, 1));
    rewind(file);
    ck_assert(fread(text, 1, length, file) == length && fclose(file) == 0);
    return text;
}

const char *fixture(const char *name)
{
    return read_text(text_printf("%s/%s", FIXTURES, name));
}

char *text_printf(const char *format, ...)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    fclose(out);
    return keep(text);
}

const char *replaced(const char *text, const char *old, const char *replacement)
{
    ASSERT_HAS(text, old);
    char *result = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&result, &length);
    for (const char *found; (found = strstr(text, old)) != NULL; text = found + strlen(old))
        fprintf(out, "%.*s%s", (int)(found - text), text, replacement);
    fputs(text, out);
    fclose(out);
    return keep(result);
}

const char *disguised(const char *text, int disguise)
{
    static const struct {
        const char *opening;
        const char *line_start;
        const char *line_end;
        const char *closing;
    } disguises[DISGUISE_COUNT] = {
        {"", "[1,0]<stdout>:", "\n", ""},
        {"", " 0: ", "\n", ""},
        {"", "0:", "\n", ""},
        {"", "(worker1, rank=1, pid=77, ip=192.0.2.7) ", "\n", ""},
        {"", "2026-03-01T10:00:07.123456Z ", "\n", ""},
        {"", "1772359207 ", "\n", ""},
        {"", "bench-1  | ", "\n", ""},
        {"", "> ", "\n", ""},
        {"", "\033[36m[pod/bench-0/main]\033[0m \033[1m", "\033[0m\033[K\n", ""},
        {"", "[4m", "[0m\n", ""},
        {"\xEF\xBB\xBF", "", "\r\n", ""},
        {"", "", "\r", ""},
        {"", "\xC2\xA0\t", "  \n\n", ""},
        {"Hi, is this normal on 2 nodes?\n2 of us think not.\n```\n", "", "\n",
         "```\nWe also tried 4 16.5\n3 runs agree\n"},
    };
    const char *start = disguises[disguise].line_start;
    const char *joint = text_printf("%s%s", disguises[disguise].line_end, start);
    const char *lines = replaced(text, "\n", joint);
    return text_printf("%s%s%.*s%s", disguises[disguise].opening, start,
                       (int)(strlen(lines) - strlen(start)), lines, disguises[disguise].closing);
}

static void become_calibrate(char *arguments, const int input_pipe[2])
{
    char *words[32] = {"calibrate"};
    size_t count = 1;
    for (char *word = strtok(arguments, " "); word != NULL && count + 1 < COUNT_OF(words);
         word = strtok(NULL, " "))
        words[count++] = word;
    if (dup2(input_pipe[0], STDIN_FILENO) >= 0 && close(input_pipe[1]) == 0 &&
        freopen(".out", "w", stdout) != NULL && freopen(".err", "w", stderr) != NULL)
        execv(CALIBRATE, words);
    _exit(127);
}

outcome run_calibrate(const char *arguments, const char *input)
{
    int input_pipe[2];
    ck_assert(pipe(input_pipe) == 0);
    pid_t child = fork();
    if (child == 0)
        become_calibrate(text_printf("%s", arguments), input_pipe);
    signal(SIGPIPE, SIG_IGN); /* it may refuse its arguments and read nothing */
    close(input_pipe[0]);
    FILE *to_child = fdopen(input_pipe[1], "w");
    fputs(input, to_child);
    fclose(to_child);
    int status = 0;
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return (outcome){WEXITSTATUS(status), read_text(".out"), read_text(".err")};
}

void assert_bad_input(const char *arguments, const char *input, const char *message)
{
    outcome result = run_calibrate(arguments, input);
    ck_assert_int_eq(result.status, 2);
    ck_assert_str_eq(result.out, "");
    ASSERT_HAS(result.err, message);
}
