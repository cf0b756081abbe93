#!/bin/sh
# Prints the manual page, snug(1), from what the program says of itself.
set -eu
program=${1:?usage: $0 PROGRAM}

as_roff() { awk -f "$(dirname "$0")/manual.awk"; }

version=$("$program" --version)
overview=$("$program" --help)
cat <<END
.TH SNUG 1 "" "$version" "User Commands"
.nr HY 0
.nh
.ad l
.SH NAME
snug, snug-mpi \\- compute on numbers in the width they are stored in
.SH SYNOPSIS
END
printf '%s\n' "$overview" | sed -n 1p | as_roff
echo .SH DESCRIPTION
printf '%s\n' "$overview" | sed 1,2d | as_roff
echo .SH COMMANDS
for command in $(printf '%s\n' "$overview" | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p'); do
    echo ".SS $command"
    "$program" "$command" --help | as_roff
done
cat <<'END'
.SH CLUSTERS
.B mpirun \-n N snug\-mpi knn
takes the arguments of
.B snug knn
and gives its answer, with each of N ranks searching a share of the rows.
.SH "EXIT STATUS"
0 for success, with or without warnings; 1 for bad data or a failure; 2 for bad usage.
.SH "SEE ALSO"
.I command\-line.md
and the other pages in
.I share/doc/snug
under the installation's prefix.
.I devices.md
lists the environment variables.
END
