# Turns the text of a --help into roff. Indented lines keep their layout, and the others are filled.

function escaped(text,    result, i, letter) {
    for (i = 1; i <= length(text); i++) {
        letter = substr(text, i, 1)
        result = result (letter in escapes ? escapes[letter] : letter)
    }
    return "\\&" result
}

function keep_layout(wanted) {
    if (wanted != is_kept) print wanted ? ".EX" : ".EE"
    is_kept = wanted
}

BEGIN {
    escapes["\\"] = "\\e"; escapes["-"] = "\\-"; escapes["'"] = "\\(aq"
    escapes["^"] = "\\(ha"; escapes["~"] = "\\(ti"
    is_kept = 0
}

/^Usage: / { print ".B " escaped(substr($0, length("Usage: ") + 1)); next }
/^$/ { keep_layout(0); in_options = 0; print ".PP"; next }
/^Options:$/ { in_options = 1; next }

# An option's help follows two spaces, or has the next line to itself.
in_options {
    sub(/^ +/, ""); sub(/ +$/, "")
    if (/^-/) {
        gap = index($0 "  ", "  ")
        print ".TP\n.B " escaped(substr($0, 1, gap - 1))
        $0 = substr($0, gap); sub(/^ +/, "")
    }
    if ($0 != "") print escaped($0)
    next
}

{ keep_layout(/^ / ? 1 : 0); print escaped($0) }
END { keep_layout(0) }
