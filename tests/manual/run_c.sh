#!/usr/bin/env bash
# Each C block of the page compiles and runs, as the body of a main() that has a system open.
source "$(dirname "$0")/reader.sh"

files=$(blocks c)
for file in $files; do
    cat >program.c <<END
#include <flitwise/model.h>
#include <stdio.h>
int main(void)
{
    model_system *system;
    model_error error = {""};
    model_system_open("dgx-h100", &system, &error);
    {
#include "$file"
    }
    return error.message[0] && puts(error.message);
}
END
    "$CC" -std=c11 -Wall -Werror -Wno-unused -I "$checkout/lib/include" program.c \
        -L build/lib -lflitwise -o program
    LD_LIBRARY_PATH=build/lib ./program
done
