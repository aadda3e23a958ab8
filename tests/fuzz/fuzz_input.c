#include "fuzz/fuzz_input.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

void require(bool holds)
{
    if (!holds)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    if (size_bytes == 0)
        return 0;
    input_file input = {.name = "input", .stream = fmemopen((void *)data, size_bytes, "rb")};
    require(input.stream != NULL);
    fuzz_input(&input, size_bytes);
    require(!input.failed || input.error.message[0] != '\0');
    fclose(input.stream);
    return 0;
}
