# Reads the lines that a page shows under a command, and prints the lines of the file `output` that
# they stand for: each one itself, or else the most similar that follows. Blank lines and "..." are
# kept. A page may wrap a long sentence at 100 columns, as a terminal would.

function add_wrapped(text,    words, count, i, piece) {
    count = split(text, words, " ")
    piece = words[1]
    for (i = 2; i <= count; i++) {
        if (length(piece " " words[i]) > 100) {
            lines[++total] = piece
            piece = words[i]
        } else {
            piece = piece " " words[i]
        }
    }
    lines[++total] = piece
}

# The share of their words that two lines have in common, with all numbers taken as the same.
function similarity(a, b,    a_words, b_words, a_count, b_count, unused, common, i) {
    gsub(/[0-9][0-9.]*/, "0", a)
    gsub(/[0-9][0-9.]*/, "0", b)
    a_count = split(a, a_words, " ")
    b_count = split(b, b_words, " ")
    for (i = 1; i <= a_count; i++)
        unused[a_words[i]]++
    for (i = 1; i <= b_count; i++)
        common += (unused[b_words[i]]-- > 0)
    return 2 * common / (a_count + b_count)
}

function find(shown,    i, score, best, best_score) {
    # A table's rows keep their places, even if the ranking has changed.
    if (follows_a_line && shown ~ /^ *[0-9]+=?  / && lines[last + 1] ~ /^ *[0-9]+=?  /)
        return last + 1
    best_score = 0.4
    for (i = last + 1; i <= total; i++) {
        if (lines[i] == shown)
            return i
        score = similarity(shown, lines[i])
        if (score > best_score) {
            best = i
            best_score = score
        }
    }
    return best
}

BEGIN {
    while ((getline text <output) > 0) {
        lines[++total] = text
        if (length(text) > 100 && text !~ /  /)
            add_wrapped(text)
    }
}

$0 == "" || $0 == "..." {
    follows_a_line = 0
    print
    next
}

{
    last = find($0)
    if (!last) {
        print "Nothing in the output is like this line of the page:\n" $0 >"/dev/stderr"
        exit 1
    }
    follows_a_line = 1
    print lines[last]
}
