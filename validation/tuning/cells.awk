# Reads a recorded search, and then times under the rules. Prints for each cell: the job, the
# collective, the size, and the times under the rules, of the default and of the best algorithm. A
# cell without a choice of algorithms was not searched, and is left out.
NR == FNR {
  cell = $1 " " $2
  if ($4 == 1) usual[cell] = $5
  if (!(cell in best) || $5 < best[cell]) best[cell] = $5
  next
}
($1 " " $2) in usual { print job, $1, $2, $3, usual[$1 " " $2], best[$1 " " $2] }
