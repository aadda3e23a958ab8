# Turns the header, cut after each ";" and "{", into a C program that prints its interface.
function say(format, values) { printf "    printf(\"%s\\n\"%s);\n", format, values }

BEGIN { print "#include <flitwise/model.h>\n#include <stdio.h>\nint main(void)\n{" }
/^typedef (enum|struct) .*\{$/ { kind = $2; type = $3; grows = 0; next }
kind == "enum" {
    sub(/ *\}.*/, "")
    count = split($0, names, /, */)
    for (i = 1; i <= count; i++) {
        sub(/ *=.*/, "", names[i])
        say("enum " type ": " names[i] " = %d", ", " names[i])
    }
    kind = ""
    next
}
kind == "struct" && /^\}/ {
    if (!grows)
        say("struct " type ": %zu bytes", ", sizeof(" type ")")
    kind = ""
    next
}
kind == "struct" {
    name = $0
    sub(/(\[.*)?;$/, "", name)
    sub(/.*[ *]/, "", name)
    grows = grows || name == "size"
    say("struct " type ": at %zu, " $0, ", offsetof(" type ", " name ")")
    next
}
NF { say($0, "") }
END { print "}" }
