# Sums up the lines of cells.awk: for each machine, and for each of the library's collectives on it.
{
  machine = $1; sub(/\/.*/, "", machine)
  is_library = $3 ~ /^(broadcast|allreduce|allgather|alltoall)$/
  if (is_library) add($1 " " $3, $2)
  add(machine, is_library ? "-" : $2)
  is_machine[machine] = 1
}

function add(row, target,  factor) {
  if (!(row in cells)) { order[++rows] = row; asked[row] = target }
  ++cells[row]
  factor = $7 == "-" ? 1e9 : $7 > $6 ? $7 / $6 : $6 / $7
  keep(row, "twin", $7 == "-" ? 1e9 : away($7 / $6))
  keep(row, "factor", factor)
  if ($8 != "-") keep(row, "ruler", away($8 / $6))
  if ($9 != "-") { keep(row, "expected", 100 * $9); within[row] += factor <= 1 + $9 }
  if ($11 != "-") keep(row, "p99", away($11))
  assumed[row] += $10 == "assumed"
}
function away(ratio) { return 100 * (ratio > 1 ? ratio - 1 : 1 - ratio) }

# Inserts in order.
function keep(row, list, value,  i) {
  for (i = ++count[row, list]; i > 1 && values[row, list, i - 1] > value; --i) values[row, list, i] = values[row, list, i - 1]
  values[row, list, i] = value
}
function median(row, list,  n) {
  n = count[row, list]
  return (values[row, list, int((n + 1) / 2)] + values[row, list, int(n / 2) + 1]) / 2
}
function shown(row, list) { return count[row, list] ? sprintf("%.1f%%", median(row, list)) : "" }

function misses(row,  text, share) {
  if (asked[row] == "factor_2") {
    if (median(row, "factor") > 2) text = text " factor"
    if (assumed[row] < cells[row]) text = text " basis"
  } else if (asked[row] != "-" && median(row, "twin") > asked[row] + 0) text = text " error"
  if (!(row in is_machine)) return text
  share = within[row] / cells[row]
  if (share < 0.7 || share > 0.9) text = text " coverage"
  if (median(row, "expected") > 30 && median(row, "expected") > 3 * median(row, "twin")) text = text " width"
  if (count[row, "ruler"] && median(row, "twin") >= median(row, "ruler")) text = text " ruler"
  return text
}

END {
  layout = "%-42s %5s %7s %7s %7s %8s %7s %9s %7s  %s\n"
  printf layout, "median errors", "cells", "twin", "ruler", "factor", "asked", "p99", "expected", "within", "missed"
  for (machines_last = 0; machines_last < 2; ++machines_last) {
    for (r = 1; r <= rows; ++r) {
      row = order[r]
      if ((row in is_machine) != machines_last) continue
      printf layout, row, cells[row], shown(row, "twin"), shown(row, "ruler"), sprintf("%.2f", median(row, "factor")), asked[row],
        shown(row, "p99"), shown(row, "expected"), sprintf("%.0f%%", 100 * within[row] / cells[row]), misses(row)
      if (misses(row) != "") status = 1
    }
  }
  exit status
}
