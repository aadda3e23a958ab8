/* A libFuzzer target for all of `calibrate check`: the settings and debug lines, and the verdict.
 */
#define _GNU_SOURCE
#include "fuzz/fuzz_input.h"
#include "measure/check/check.h"

#include <sys/mman.h>
#include <unistd.h>

void fuzz_input(input_file *input, size_t size_bytes)
{
    (void)size_bytes;
    int file = memfd_create("report", 0);
    char block[4096];
    for (size_t count; (count = fread(block, 1, sizeof block, input->stream)) > 0;)
        require(write(file, block, count) == (ssize_t)count);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    check_request request = {.paths = (char *[]){path}, .path_count = 1};
    check_result result;
    model_error error = {""};
    require(check_files(&request, &result, &error) ? result.headline[0] : error.message[0]);
    check_result_free(&result);
    close(file);
}
